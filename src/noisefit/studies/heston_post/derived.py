"""What the report shows, derived from the saved tables."""

from typing import NamedTuple

import pandas as pd

from noisefit.evaluation.uncertainty import Measured, mean_of_known

WORST_R_HAT = 1.1
_PUBLISHED = "mclmc-post"


class Mixed(NamedTuple):
    """Of the published MCLMC's `runs`, how many are `stuck`, and measures without those."""

    runs: int
    stuck: int
    xi: Measured
    hybrid_error: Measured  # the hybrid's RMSE over MCLMC's
    from_grid: Measured  # MCLMC's xi less the grid's under the same kernel, in posterior sds
    band_coverage: Measured


def without_stuck_chains(scores: pd.DataFrame) -> Mixed:
    chains = _of(scores, _PUBLISHED)
    mixed = chains[chains["r_hat"] <= WORST_R_HAT]
    measures = (
        mixed["xi_mean"],
        _of(scores, "npe-post")["rmse"] / mixed["rmse"],
        _sds_from(_of(scores, "grid-killed"), mixed),
        mixed["band_coverage"],
    )
    return Mixed(len(chains), len(chains) - len(mixed), *map(mean_of_known, measures))


def comparable_methods(scores: pd.DataFrame) -> list[str]:
    """Those whose means can stand side by side. A few series are not like the average one."""
    counts = scores.groupby("method", sort=False).size()
    return [str(m) for m, count in counts.items() if 2 * count >= counts.max() or m == _PUBLISHED]


def largest_gap_from_grid(scores: pd.DataFrame, methods: list[str]) -> float:
    """In the mean of xi, over all converged runs of these methods, in posterior sds."""
    gaps = (_sds_from(_of(scores, "grid"), _of(scores, method)).abs().max() for method in methods)
    return pd.Series(gaps, dtype=float).max()


def _of(scores: pd.DataFrame, method: str) -> pd.DataFrame:
    own = scores[scores["method"] == method].set_index("repeat")
    return own.reindex(columns=["r_hat", "xi_mean", "xi_sd", "rmse", "band_coverage"])


def _sds_from(reference: pd.DataFrame, fits: pd.DataFrame) -> pd.Series:
    return (fits["xi_mean"] - reference["xi_mean"]) / reference["xi_sd"]
