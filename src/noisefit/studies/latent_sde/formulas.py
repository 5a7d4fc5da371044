"""The appendix's formulas as printed, and its Theorem 1, against exact covariances."""

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz
from scipy.special import gamma

from noisefit.core.arrays import Floats
from noisefit.evaluation.uncertainty import exactly
from noisefit.evaluation.verdicts import evidence_table
from noisefit.fractional.covariance import (
    fbm_covariance,
    fgn_autocovariance,
    harmonisable_mbm_covariance,
    increment_covariance,
    riemann_liouville_covariance,
)
from noisefit.fractional.hurst_shapes import HORIZON, SIGMOIDS
from noisefit.fractional.samplers.sparse_gp import SparseGP

_TIMES = np.linspace(0, HORIZON, 201)[1:]
_NUDGE, _BLOCK, _FAR_LAG = 1e-6, 16, 1000
# The proof needs H > 1/3. At 1/2 the approximation is exact.
_THEOREM_HURSTS, _THEOREM_INDUCING = (0.35, 0.4, 0.6, 0.7, 0.8, 0.9), (5, 10, 20, 40, 70, 120, 190)
_DIFFUSION, _START_VARIANCE = 0.5, 0.125


def formula_evidence() -> pd.DataFrame:
    """Each measure is the largest relative error."""
    constant, falling = np.full(len(_TIMES), 0.7), SIGMOIDS["falling"](_TIMES)
    step_variances = increment_covariance(harmonisable_mbm_covariance(_TIMES, falling)).diagonal()
    ratios = {
        "mbm_covariance_extends_fbm": _eq_16(constant) / fbm_covariance(_TIMES, 0.7),
        "mbm_variance_derivative": _variance_derivative_ratio(),
        "mbm_increment_moments": step_variances / _TIMES[0] ** (2 * falling),
        "fgn_self_similar": [_block_ratio(hurst) for hurst in (0.3, 0.8)],
        "fgn_long_memory": [_tail_ratio(hurst) for hurst in (0.6, 0.9)],
    }
    return evidence_table({k: exactly(np.abs(np.subtract(v, 1)).max()) for k, v in ratios.items()})


def theorem_table() -> pd.DataFrame:
    """Both sides of Theorem 1 for dX = (1 - X) dt + dB / 2, whose solutions are normal.

    `kl_noise` is the largest KL(B̂_t || B_t) over time, and `kl_solution` that of X_t. `increments`
    is the largest variance of an increment of B̂ over that of B, which the theorem's discussion
    takes to be below 1.
    """
    count, step = len(_TIMES), _TIMES[0]
    decays = (1 - step) ** np.arange(count + 1)
    response = _DIFFUSION * np.tril(toeplitz(decays[:-1]))

    def variances(covariance: Floats) -> tuple[Floats, Floats, Floats]:
        noise = covariance.diagonal()
        solution = np.vecdot(response @ increment_covariance(covariance), response)
        increments = (noise[:, None] + noise - 2 * covariance)[np.triu_indices(count, 1)]
        return noise, solution + _START_VARIANCE * decays[1:] ** 2, increments

    rows = []
    for hurst in _THEOREM_HURSTS:
        exact = variances(riemann_liouville_covariance(_TIMES, hurst))
        for inducing in _THEOREM_INDUCING:
            sampler = SparseGP(np.full(count, hurst), step, inducing)
            factor = sampler.transform(np.eye(sampler.normals))
            *ratios, increments = map(np.divide, variances(factor.T @ factor), exact)
            divergences = [(ratio - 1 - np.log(ratio)).max() / 2 for ratio in ratios]
            rows.append((hurst, inducing, *divergences, increments.max()))
    return pd.DataFrame(
        rows, columns=["hurst", "inducing", "kl_noise", "kl_solution", "increments"]
    )


def theorem_evidence(table: pd.DataFrame) -> pd.DataFrame:
    """The bound's constant is unstated, so what can fail is the power, for the worst H."""
    slopes = [
        np.polyfit(np.log(rows["kl_noise"]), np.log(rows["kl_solution"]), 1)[0]
        for _, rows in table.groupby("hurst")
    ]
    return evidence_table({"theorem_1_bound": exactly(min(slopes))})


def _eq_16(hurst: Floats) -> Floats:
    def c(x: Floats) -> Floats:
        return np.sqrt(2 * np.pi / (gamma(2 * x + 1) * np.sin(np.pi * x)))

    t, h = _TIMES[:, None], hurst[:, None]
    both = h + h.T
    return c(both / 2) ** 2 / (c(h) * c(h.T)) * (t**both + t.T**both - np.abs(t - t.T) ** both)


def _variance_derivative_ratio() -> Floats:
    shape, t = SIGMOIDS["rising"], _TIMES
    later, earlier = (
        harmonisable_mbm_covariance(at, shape(at)).diagonal() for at in (t + _NUDGE, t - _NUDGE)
    )
    slope = (shape(t + _NUDGE) - shape(t - _NUDGE)) / (2 * _NUDGE)
    printed = 2 * t ** (2 * shape(t) - 1) * (slope * t * np.log(t) + shape(t))
    return printed * 2 * _NUDGE / (later - earlier)


def _block_ratio(hurst: float, blocks: int = 5) -> Floats:
    covariance = toeplitz(fgn_autocovariance(blocks * _BLOCK, hurst))
    of_sums = covariance[:_BLOCK].reshape(_BLOCK, blocks, _BLOCK).sum(axis=(0, 2))
    return of_sums / (_BLOCK ** (2 * hurst) * fgn_autocovariance(blocks, hurst))


def _tail_ratio(hurst: float) -> float:
    printed = hurst * (2 * hurst - 1) * _FAR_LAG ** (2 * hurst - 2)
    ends = fbm_covariance([1, _FAR_LAG, _FAR_LAG + 1], hurst)[0]
    return printed / (ends[2] - ends[1])
