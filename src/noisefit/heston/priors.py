"""Priors: normal on z = (mu, log kappa, log theta, log xi, atanh rho) and log v0."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from noisefit.core.arrays import Floats, Seed
from noisefit.core.errors import InputError
from noisefit.heston.model import DAY, NAMES, Parameters, log_normal_density

Ranges = Mapping[str, tuple[float, float]]
NAMED_PRIORS = ("scaled", "equity-index")
_THETA, _XI = NAMES.index("theta"), NAMES.index("xi")
_Z95 = float(ndtri(0.975))
# For each quantity that users may bound: its map to the real line, and its domain in words.
_SCALES: dict[str, tuple[Any, str]] = {
    "mu": (np.asarray, "finite"),
    "kappa": (np.log, "positive"),
    "theta": (np.log, "positive"),
    "xi": (np.log, "positive"),
    "rho": (np.arctanh, "strictly between -1 and 1"),
    "v0": (np.log, "positive"),
}


@dataclass(frozen=True)
class Prior:
    """Means and standard deviations of z, and of the log of the first variance. Hashable.

    They are independent, but for one more normal shift with the sd `scale_sd`. It changes the size
    of the returns alone, by moving log theta and log v0 in full and log xi by half.
    """

    mean: tuple[float, ...]
    sd: tuple[float, ...]
    log_v0_mean: float
    log_v0_sd: float = 1.0
    name: str = "custom"
    scale_sd: float = 0.0

    def __post_init__(self) -> None:
        means, sds = (*self.mean, self.log_v0_mean), (*self.sd, self.log_v0_sd)
        if len(self.mean) != len(NAMES) or len(self.sd) != len(NAMES):
            raise InputError(f"A `prior` needs a mean and an sd for each of {', '.join(NAMES)}.")
        if not np.isfinite([*means, *sds, self.scale_sd]).all() or min(sds) <= 0:
            raise InputError("A `prior` needs finite means and positive, finite sds.")

    def log_density(self, z: Any, xp: Any = np) -> Any:
        """The density of z itself (last axis), so no Jacobian is due."""
        mean, sd = xp.asarray(self.mean), xp.asarray(self.sd)
        independent = log_normal_density(z, mean, sd**2, xp).sum(axis=-1)
        if not self.scale_sd:
            return independent
        shift, variance = self._shift(z[..., _THETA], z[..., _XI])
        return independent + (shift**2 / variance + math.log(variance / self.scale_sd**2)) / 2

    def log_initial_density(self, v0: Any, xp: Any = np, given: Any = None) -> Any:
        """The log-normal density of the first variance, with respect to v0."""
        log_v0 = xp.log(v0)
        return log_normal_density(log_v0, *self._log_v0_moments(given, xp), xp) - log_v0

    def sample(self, n: int, seed: Seed = None) -> Floats:
        """`(n, 5)` draws of z."""
        rng = np.random.default_rng(seed)
        z = rng.normal(self.mean, self.sd, (n, len(NAMES)))
        if self.scale_sd:
            z[:, [_THETA, _XI]] += self.scale_sd * rng.standard_normal((n, 1)) * [1, 0.5]
        return z

    def sample_initial(self, n: int, seed: Seed = None, given: Any = None) -> Floats:
        mean, variance = self._log_v0_moments(given, np)
        return np.random.default_rng(seed).lognormal(mean, math.sqrt(variance), n)

    def at_its_centre(self) -> "Prior":
        """This prior without the shift of scale."""
        return replace(self, scale_sd=0.0)

    def _shift(self, log_theta: Any, log_xi: Any) -> tuple[Any, float]:
        """The mean and variance of the shift of scale, given z."""
        by_theta, by_xi = self.sd[_THETA] ** -2, (2 * self.sd[_XI]) ** -2
        variance = self.scale_sd**2 / (1 + self.scale_sd**2 * (by_theta + by_xi))
        pull = by_theta * (log_theta - self.mean[_THETA]) + 2 * by_xi * (log_xi - self.mean[_XI])
        return variance * pull, variance

    def _log_v0_moments(self, given: Parameters | None, xp: Any) -> tuple[Any, float]:
        shift, variance = 0.0, self.scale_sd**2
        if given is not None and self.scale_sd:
            shift, variance = self._shift(xp.log(given.theta), xp.log(given.xi))
        return self.log_v0_mean + shift, self.log_v0_sd**2 + variance

    def with_ranges(self, ranges: Ranges) -> "Prior":
        """This prior with the central 95% interval of some quantities replaced."""
        means, sds = [*self.mean, self.log_v0_mean], [*self.sd, self.log_v0_sd]
        for name, bounds in ranges.items():
            low, high = _on_real_line(name, bounds)
            position = list(_SCALES).index(name)
            means[position], sds[position] = (low + high) / 2, (high - low) / (2 * _Z95)
        scale_sd = 0.0 if ranges.keys() & {"theta", "xi", "v0"} else self.scale_sd
        return Prior(tuple(means[:-1]), tuple(sds[:-1]), means[-1], sds[-1], scale_sd=scale_sd)


def _on_real_line(name: str, bounds: tuple[float, float]) -> tuple[float, float]:
    if name not in _SCALES:
        raise InputError(f"The prior names {name!r}; it can bound {', '.join(_SCALES)}.")
    transform, domain = _SCALES[name]
    try:
        with np.errstate(all="ignore"):
            low, high = (float(transform(float(bound))) for bound in bounds)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(
            f"The prior's range for {name} must be a low and a higher number, "
            f"both {domain}; got {bounds!r}."
        )
    return low, high


EQUITY_INDEX = Prior(
    mean=(0.0, math.log(2), math.log(0.04), math.log(0.5), math.atanh(-0.7)),
    sd=(0.2, 0.6, 0.7, 0.6, 0.6),
    log_v0_mean=math.log(0.04),
    name="equity-index",
)


def scaled_prior(variance: float, dt: float = DAY) -> Prior:
    """A wide prior for a series of about this annual variance, with no sign for rho.

    Multiplying returns by c multiplies mu and xi by c and the variances by c^2, and so does this
    prior. Its centre has a Feller ratio of 1.3 at every scale.
    """
    volatility = math.sqrt(variance)
    # Monthly prices cannot follow the daily prior's kappa, and an Euler step would overshoot.
    kappa = min(4.0, 0.125 / dt)
    xi = 1.25 * math.sqrt(kappa) * volatility
    return Prior(
        mean=(0.0, math.log(kappa), math.log(variance), math.log(xi), 0.0),
        sd=(volatility, 1.0, 1.25, 0.8, 0.7),
        log_v0_mean=math.log(variance),
        name="scaled",
        # Centring on the series would use it twice. Far below Feller's bound a year's variance can
        # be a hundredth of theta, so the scale is left all but free.
        scale_sd=3.0,
    )


def resolve_prior(prior: str | Prior | Ranges, returns: Floats, dt: float) -> Prior:
    """The prior that a user asked for: a name, a `Prior`, or 95% ranges over the scaled one."""
    if isinstance(prior, Prior):
        return prior
    scaled = scaled_prior(float(np.nanmean(returns**2)) / dt, dt)
    if isinstance(prior, Mapping):
        return scaled.with_ranges(prior)
    if prior not in NAMED_PRIORS:
        raise InputError(
            f"`prior` must be {' or '.join(NAMED_PRIORS)}, or ranges for parameters; got {prior!r}."
        )
    return scaled if prior == "scaled" else EQUITY_INDEX
