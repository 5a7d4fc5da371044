"""The law of a return's surprise given the variance: normal, or with heavier tails.

Every law is a finite mixture of normals with mean zero, so the filter, value at risk and expected
shortfall need one formula each. The law changes g(r | v) alone. The variance still answers the
whole surprise through rho, so a downward jump lifts it too.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from noisefit.arrays import Floats
from noisefit.errors import InputError
from noisefit.heston.model import Parameters, return_moments


class Mixture(NamedTuple):
    """With s = sqrt(v dt), each component is N(shift s + jump, (scale s)^2 + width^2)."""

    probability: Floats
    shift: Floats
    scale: Floats
    jump: Floats
    width: Floats

    def return_moments(self, p: Parameters, v: Floats, dt: float) -> tuple[Floats, Floats]:
        """Mean and variance of the log return at each `v`, with components on a new last axis."""
        drift, variance = return_moments(p, v[..., None], dt)
        mean = drift + self.shift * np.sqrt(variance) + self.jump
        return mean, self.scale**2 * variance + self.width**2


NORMAL = Mixture(np.ones(1), np.zeros(1), np.ones(1), np.zeros(1), np.zeros(1))


@dataclass(frozen=True)
class ShockLaw:
    """A family of mixtures, with independent normal priors on its free coordinates.

    Attributes
    ----------
    mixture
        Takes the coordinates and the series' typical return, which is the unit of jumps.
    natural
        Maps coordinates on the last axis to the quantities in `names`.
    """

    names: tuple[str, ...]
    prior_mean: tuple[float, ...]
    prior_sd: tuple[float, ...]
    mixture: Callable[[Floats, float], Mixture]
    natural: Callable[[Floats], Floats]


def _standardised(probability: Floats, shift: Floats, scale: Floats) -> Mixture:
    shift = shift - probability @ shift
    sd = math.sqrt(probability @ (shift**2 + scale**2))
    return Mixture(probability, shift / sd, scale / sd, 0 * shift, 0 * shift)


def _noncentral_t(log_excess_dof: float, skew: float) -> Mixture:
    """sqrt(W) (Z + skew) for an inverse-gamma W, by the trapezoid rule on a stretched log W."""
    half = 1 + math.exp(log_excess_dof) / 2
    x = np.linspace(-3.0, 5.4, 8)
    log_w = 6 * np.sinh(x / 6) / math.sqrt(half)
    probability = softmax(-half * (log_w + np.exp(-log_w)) + np.log(np.cosh(x / 6)))
    root = np.exp(log_w / 2)
    return _standardised(probability, skew * root, root)


def _jumps(x: Floats, unit: float) -> Mixture:
    chance = expit(x[0])
    jump = (np.array([0.0, 1.0]) - chance) * x[1] * unit
    width = np.array([0.0, math.exp(x[2]) * unit])
    return Mixture(np.array([1 - chance, chance]), np.zeros(2), np.ones(2), jump, width)


def _scaled_jumps(x: Floats, unit: float) -> Mixture:
    jumps = _jumps(x, 1.0)
    return _standardised(jumps.probability, jumps.jump, np.hypot(1, jumps.width))


def _t_natural(x: Floats) -> Floats:
    return np.concatenate([2 + np.exp(x[..., :1]), x[..., 1:]], axis=-1)


def _jump_natural(x: Floats) -> Floats:
    return np.stack([expit(x[..., 0]), x[..., 1], np.exp(x[..., 2])], axis=-1)


_JUMP_PRIOR = ("jump_chance", "jump_mean", "jump_sd"), (-3.5, 0.0, 0.4), (1.0, 1.0, 0.6)
SHOCKS = {
    "normal": ShockLaw((), (), (), lambda x, unit: NORMAL, np.asarray),
    "t": ShockLaw(("dof",), (2.0,), (1.0,), lambda x, unit: _noncentral_t(x[0], 0.0), _t_natural),
    "skew-t": ShockLaw(
        ("dof", "skew"), (2.0, 0.0), (1.0, 1.0), lambda x, unit: _noncentral_t(*x), _t_natural
    ),
    "jumps": ShockLaw(*_JUMP_PRIOR, _jumps, _jump_natural),
    "scaled-jumps": ShockLaw(*_JUMP_PRIOR, _scaled_jumps, _jump_natural),
}


def shock_law(name: str) -> ShockLaw:
    if name not in SHOCKS:
        raise InputError(f"`shocks` must be one of {', '.join(SHOCKS)}; got {name!r}.")
    return SHOCKS[name]
