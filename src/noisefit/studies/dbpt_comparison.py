"""What the three studies of DBPT share: its baselines, and paired comparisons with them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from noisefit.evaluation.failures import mean_unless_failed
from noisefit.evaluation.scores import average_ranks
from noisefit.evaluation.uncertainty import Measured, mean_interval, paired_difference

PUBLISHED = "dbpt_pointwise"  # DBPT as its paper describes it, which all claims are judged on
BASELINES = ["gp", "warped_gp", "markov", "dkl", "sde_matching", "cnp"]  # the DBPT paper's
FEWEST_REPEATS = 5  # to decide a claim
SUMMARY = ["dataset", "model", "score", "repeats", "sd", "mean", "low", "high"]
SUMMARY += ["difference", "difference_low", "difference_high", "failed", "reference"]
# Optimisers that are no models. Each has a space, which no model's id has.
RANDOM, OPTUNA = "random search", "Optuna's GPSampler"


def summarise(
    scores: pd.DataFrame, columns: Sequence[str], reference: str = PUBLISHED
) -> pd.DataFrame:
    """Each score's mean over repeats, and its paired difference from the `reference` model's.

    `failed` counts the repeats that have a `failure`. Such a model keeps its rows but has no
    means: those of the repeats that survived would flatter it.
    """
    rows = []
    for dataset, group in scores.groupby("dataset", sort=False):
        failures = group.reindex(columns=["model", "repeat", "failure"]).dropna()
        failed = failures.groupby("model")["repeat"].nunique()
        for column in columns:
            table = by_repeat(group, column, reference)
            for model in group["model"].unique():
                if (values := table[model]).notna().all() or model in failed.index:
                    difference = paired_difference(values, table[reference])
                    facts = (dataset, model, column, len(values), values.std(skipna=False))
                    rows.append(
                        (
                            *facts,
                            *mean_interval(values),
                            *difference,
                            failed.get(model, 0),
                            reference,
                        )
                    )
    return pd.DataFrame(rows, columns=SUMMARY)


def by_repeat(scores: pd.DataFrame, column: str, *more: str) -> pd.DataFrame:
    """One score with repeats in rows and models in columns, averaged over data sets.

    The published models, and any `more`, always have a column: NaN if one failed or was not run.
    """
    table = (
        scores.groupby(["repeat", "model"])[column].agg(mean_unless_failed).unstack().astype(float)
    )
    models = dict.fromkeys([*table, *BASELINES, PUBLISHED, *more])
    return table.reindex(index=table.index if len(table) else [0], columns=list(models))


def ranks_of(scores: pd.DataFrame, columns: list[str], sign: int = 1) -> pd.DataFrame:
    """Average ranks over data sets and `columns`, among the models that have every score."""
    means = scores.groupby(["model", "dataset"])[columns].agg(mean_unless_failed).unstack()
    return average_ranks(sign * means.dropna()).rename("rank").reset_index()


def lead_over_baselines(table: pd.DataFrame, model: str, baselines: Sequence[str]) -> Measured:
    """How far the model's score lies below that of the baseline whose mean is lowest."""
    means = table[list(baselines)].mean(skipna=False)
    best = means.index[np.argmin(means.to_numpy())]  # one without a mean, if any: no verdict
    return paired_difference(table[best], table[model])


def too_few(repeats: int) -> str:
    return f"fewer than {FEWEST_REPEATS} repeats were run" if repeats < FEWEST_REPEATS else ""


def linear_beside(value: float, unit: str = "") -> str:
    """For the ledger: what a method reaches that learns nothing."""
    return f"Linear interpolation has {value:.3g}{unit}." if np.isfinite(value) else ""
