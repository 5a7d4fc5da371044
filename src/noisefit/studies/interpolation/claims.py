"""Evidence on what DBPT's paper says of series."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd
from scipy import stats

from noisefit.core.arrays import Floats
from noisefit.evaluation.uncertainty import (
    UNMEASURED,
    Measured,
    bootstrapped,
    exactly,
    mean_interval,
    mean_of_known,
    paired_difference,
    paired_ratio,
)
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.dbpt_comparison import BASELINES, PUBLISHED, by_repeat, linear_beside, too_few
from noisefit.studies.interpolation.series import BINARY, SMOOTH

VARIANT_SCORES = ["mse", "seen_mse", "reach", "jaggedness", "crps", "cover80", "cover95"]
NO_VARIANTS = pd.DataFrame(columns=["dataset", "model", "repeat", *VARIANT_SCORES, "failure"])
NO_CONVERGENCE = pd.DataFrame(
    columns=["repeat", "steps", "nll", "nll_at_twice_the_steps"], dtype=float
)
_VARIANTS = ["dbpt", "grid400", "grid800", "mlp", "transformer"]
_PUBLISHED_PATHS = 10_000


def interpolation_evidence(
    scores: pd.DataFrame,
    variants: pd.DataFrame,
    timing: pd.DataFrame,
    convergence: pd.DataFrame,
    stocks: Sequence[str],
    are_the_texts: bool,
    paths: int,
    caveat: str,
) -> pd.DataFrame:
    """The data sets `stocks` stand for the DBPT paper's two: Baiyun Airport, then SPD Bank."""
    caveat = caveat or too_few(scores["repeat"].nunique())
    other_data = "" if are_the_texts else "this run's data are not the DBPT paper's two stocks"
    few_paths = (
        f"the DBPT paper draws {_PUBLISHED_PATHS:,} paths" if paths < _PUBLISHED_PATHS else ""
    )
    places = zip_longest(("bia", "pdb"), stocks)
    each = {name: scores[scores["dataset"] == key] for name, key in places}
    table = {
        f"dbpt_{name}_{score}": mean_interval(by_repeat(rows, column)[PUBLISHED])
        for name, rows in each.items()
        for score, column in {"nll": "summed_nll", "mse": "summed_error"}.items()
    }
    dbpt, sde, linear = _seconds(timing)
    times = {"dbpt_time_synthetic": exactly(dbpt), "sde_matching_time": exactly(sde / dbpt)}
    change = (convergence["nll"] - convergence["nll_at_twice_the_steps"]).abs()
    nggp = {"nggp_does_not_converge": mean_of_known(change)}
    return pd.concat(
        [
            evidence_table(_synthetic(scores) | _variants(variants) | nggp, caveat),
            evidence_table(times, caveat, {"dbpt_time_synthetic": linear_beside(linear, " s")}),
            evidence_table(_finance(list(each.values())), caveat or other_data or few_paths),
            evidence_table(table, caveat or other_data),
        ]
    )


def _synthetic(scores: pd.DataFrame) -> dict[str, Measured]:
    smooth, binary = (by_repeat(scores[scores["dataset"] == d], "crps") for d in (SMOOTH, BINARY))
    cover = by_repeat(scores[scores["dataset"].isin([SMOOTH, BINARY])], "cover95")
    mismatched = smooth["markov"] + binary["gp"]
    return {
        "gp_suits_gp_data": paired_ratio(smooth["gp"], smooth["markov"]),
        "markov_suits_markov_data": paired_ratio(binary["markov"], binary["gp"]),
        "cnp_miscalibrated": mean_interval(cover["cnp"]),
        "dbpt_pointwise_adapts": paired_ratio(smooth[PUBLISHED] + binary[PUBLISHED], mismatched),
        "dbpt_pointwise_calibrated": mean_interval(cover[PUBLISHED]),
    }


def _finance(stocks: Sequence[pd.DataFrame]) -> dict[str, Measured]:
    nll, error = (by_repeat(pd.concat(stocks), column) for column in ("nll", "summed_error"))
    cnps = nll.filter(["cnp", "cnp_early"]).mean(skipna=False)
    best_cnp = cnps.index[np.argmin(cnps.to_numpy())]  # one without a mean, if any: no verdict
    return {
        "dbpt_pointwise_finance_place": _place(stocks, PUBLISHED),
        "warped_gp_finance_place": _place(stocks, "warped_gp"),
        "sde_matching_finance_place": _place(stocks, "sde_matching"),
        "gp_finance_error": paired_ratio(error["gp"], error[PUBLISHED]),
        "dbpt_nll_below_markov": paired_difference(nll[PUBLISHED], nll["markov"]),
        "dbpt_nll_below_cnp": paired_difference(nll[PUBLISHED], nll[best_cnp]),
    }


def _place(stocks: Sequence[pd.DataFrame], model: str) -> Measured:
    """The model's place among the DBPT paper's seven by average rank, resampling the splits."""
    models = [*BASELINES, PUBLISHED]
    tables = [by_repeat(s, c)[models] for s in stocks for c in ("summed_nll", "summed_error")]
    if any(table.isna().any(axis=None) for table in tables):
        return UNMEASURED
    values = np.array(tables)

    def place(repeats: Floats, axis: int) -> Floats:
        means = values[:, repeats.astype(int)].mean(axis=-2)
        ranks = stats.rankdata(means, axis=-1).mean(axis=0)
        return stats.rankdata(ranks, axis=-1)[..., models.index(model)]

    return bootstrapped(place, np.arange(values.shape[1]))


def _variants(variants: pd.DataFrame) -> dict[str, Measured]:
    error, jagged, cover, reach = (
        by_repeat(variants, column).reindex(columns=_VARIANTS)
        for column in ("mse", "jaggedness", "cover95", "reach")
    )
    miss = (cover - 0.95).abs()
    found = {
        "finer_grid_jagged": paired_ratio(jagged["grid800"], jagged["dbpt"]),
        "finer_grid_no_closer": paired_ratio(error["grid800"], error["grid400"]),
        "finer_grid_miscalibrated": paired_difference(miss["grid800"], miss["dbpt"]),
    }
    for decoder in ("mlp", "transformer"):
        found[f"{decoder}_decoder_worse"] = paired_ratio(error[decoder], error["dbpt"])
        found[f"{decoder}_decoder_collapses"] = mean_interval(reach[decoder])
    return found


def _seconds(timing: pd.DataFrame) -> pd.Series:
    seconds = timing[timing["dataset"] == SMOOTH].set_index("model")["seconds"]
    return seconds.reindex([PUBLISHED, "sde_matching", "linear"])
