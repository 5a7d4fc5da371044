"""From each image's bits to tables over seeds, and to evidence on the appendix's claims."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from noisefit.evaluation.scores import mean_interval
from noisefit.evaluation.uncertainty import Measured, exactly
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.generation.columns import KEYS
from noisefit.studies.generation.theory import CAPTIONS, kernel_evidence

FEWEST_SEEDS, FEWEST_STEPS, TEXTS_SIDE = 3, 1000, 28
_TRAINING = ["dataset", *KEYS]
_SETS = {"mnist": "MNIST", "fashion": "Fashion-MNIST"}
# For each claim: the set, the column of `training_table`, the schedule and what it is set against.
_CLAIMS = {
    "score_decreasing_mnist": ("mnist", "bits", "decreasing", "brownian"),
    "score_beats_increasing_mnist": ("mnist", "bits", "decreasing", "increasing"),
    "score_decreasing_fashion": ("fashion", "bits", "decreasing", "brownian"),
    "score_during_training_fashion": ("fashion", "bits_on_the_way", "decreasing", "brownian"),
    "score_backward_decreasing_mnist": ("mnist", "told_apart", "decreasing", None),
    "score_backward_increasing_mnist": ("mnist", "told_apart", "increasing", None),
    "score_backward_decreasing_fashion": ("fashion", "told_apart", "decreasing", None),
}


def curve_table(bits: pd.DataFrame) -> pd.DataFrame:
    """Each snapshot's mean, over the images on which all of a training's snapshots were scored."""
    counts = bits.groupby([*_TRAINING, "step"])["image"].transform("size")
    common = bits[bits["image"] < counts.groupby([bits[key] for key in _TRAINING]).transform("min")]
    snapshots = common.groupby([*_TRAINING, "step"], sort=False, as_index=False)
    return snapshots.agg(images=("bits", "size"), bits=("bits", "mean"))


def training_table(facts: pd.DataFrame, bits: pd.DataFrame) -> pd.DataFrame:
    """A row for each training: its final bits, and their mean over its snapshots."""
    last = bits[bits["step"] == bits.groupby(_TRAINING)["step"].transform("max")]
    final = last.groupby(_TRAINING)["bits"].agg(scored_images="size", bits="mean")
    on_the_way = curve_table(bits).groupby(_TRAINING)["bits"].mean().rename("bits_on_the_way")
    scores = (
        final.join(on_the_way).reset_index().astype({key: facts[key].dtype for key in _TRAINING})
    )
    return facts.merge(scores, "left", _TRAINING)


def summary_table(trainings: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds that finished, and the paired difference from H = 1/2."""
    rows = []
    for (key, form, schedule), runs in trainings.groupby(_TRAINING[:-1], sort=False):
        bits = _by_seed(trainings[trainings["dataset"] == key], form, "bits")
        difference = _over_seeds(bits[schedule] - bits["brownian"])
        finished, means = runs["bits"].count(), runs[["bits", "told_apart"]].astype(float).mean()
        spread = runs["bits"].astype(float).std()
        rows.append(
            (key, form, schedule, finished, len(runs) - finished, *means, spread, *difference)
        )
    measures = ["seeds", "failed", "bits", "told_apart", "bits_sd", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=[*_TRAINING[:-1], *measures])


def generation_evidence(
    trainings: pd.DataFrame,
    places: Mapping[str, str | None],
    schedules: Mapping[str, Sequence[float]],
    longest_side: int,
) -> pd.DataFrame:
    """`places` names the run's data set for "mnist" and for "fashion", if it has one."""
    tables = [evidence_table(kernel_evidence())]
    for claim, (place, column, schedule, rival) in _CLAIMS.items():
        runs = trainings[
            (trainings["dataset"] == places[place])
            & trainings["form"].isin(["appendix", "both"])
            & trainings["schedule"].isin([schedule, rival])
        ]
        values = _by_seed(runs, "appendix", column)
        paired = values[schedule] - (values[rival] if rival else 0)
        as_captioned = all(
            tuple(schedules[name]) == CAPTIONS[name]
            for name in CAPTIONS
            if name in (schedule, rival)
        )
        reasons = {
            f"this run has no {_SETS[place]}": places[place] is None,
            "this run leaves out the appendix's form": "appendix" not in set(runs["form"]),
            "a training failed": runs["failure"].notna().any(),
            "the schedules are not the appendix's": not as_captioned,
            "the images were shrunk": longest_side < TEXTS_SIDE,
            f"fewer than {FEWEST_SEEDS} seeds were trained": paired.count() < FEWEST_SEEDS,
            f"training took under {FEWEST_STEPS:,} steps": (runs["steps"] < FEWEST_STEPS).any(),
        }
        caveat = next((reason for reason, applies in reasons.items() if applies), "")
        tables.append(evidence_table({claim: _over_seeds(paired)}, caveat))
    return pd.concat(tables)


def _by_seed(trainings: pd.DataFrame, form: str, column: str) -> pd.DataFrame:
    rows = trainings[trainings["form"].isin([form, "both"])]
    table = rows.pivot(index="repeat", columns="schedule", values=column)
    return table.reindex(columns=["brownian", *CAPTIONS]).astype(float)


def _over_seeds(values: pd.Series) -> Measured:
    return mean_interval(values.dropna()) if values.count() else exactly(np.nan)
