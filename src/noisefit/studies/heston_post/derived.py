"""What the text quotes, derived from the saved tables."""

from typing import NamedTuple

import pandas as pd

from noisefit.evaluation.uncertainty import Measured, mean_of_known

WORST_R_HAT = 1.1


class Mixed(NamedTuple):
    """Of the published MCLMC's `runs`, how many are `stuck`, and two measures without those."""

    runs: int
    stuck: int
    xi: Measured
    hybrid_error: Measured  # the hybrid's RMSE over MCLMC's


def without_stuck_chains(scores: pd.DataFrame) -> Mixed:
    scores = scores.reindex(columns=["method", "repeat", "r_hat", "xi_mean", "rmse"])
    chains, hybrid = (
        scores[scores["method"] == method].set_index("repeat")
        for method in ("mclmc-post", "npe-post")
    )
    mixed = chains[chains["r_hat"] <= WORST_R_HAT]
    ratios = hybrid["rmse"].reindex(mixed.index) / mixed["rmse"]
    counts = len(chains), len(chains) - len(mixed)
    return Mixed(*counts, mean_of_known(mixed["xi_mean"]), mean_of_known(ratios))
