"""From each image's bits to tables over seeds, and to evidence on the appendix's claims."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from noisefit.evaluation.uncertainty import Measured, mean_of_known
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.generation.columns import KEYS
from noisefit.studies.generation.theory import CAPTIONS, kernel_evidence

FEWEST_SEEDS, FEWEST_STEPS, PUBLISHED_SIDE, PUBLISHED_EPOCHS = 3, 1000, 28, 100
FEWEST_SAMPLES = 500  # with 256, the nearest neighbour takes scribbles for digits
_SOLVER_MARGIN = 2  # a difference must be this many times the solver's error
_TRAINING = ["dataset", *KEYS]
_SETS = {"mnist": "MNIST", "fashion": "Fashion-MNIST"}
# For each claim: the set, the measure, the schedule and what it is set against.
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
    snapshots = _on_the_way(bits).groupby([*_TRAINING, "step"], sort=False, as_index=False)
    return snapshots.agg(images=("bits", "size"), bits=("bits", "mean"))


def training_table(facts: pd.DataFrame, bits: pd.DataFrame) -> pd.DataFrame:
    """A row for each training: its final bits, and their mean over its snapshots."""
    final = _at_the_end(bits).groupby(_TRAINING)["bits"].agg(scored_images="size", bits="mean")
    on_the_way = curve_table(bits).groupby(_TRAINING)["bits"].mean().rename("bits_on_the_way")
    scores = (
        final.join(on_the_way).reset_index().astype({key: facts[key].dtype for key in _TRAINING})
    )
    return facts.merge(scores, "left", _TRAINING)


def summary_table(trainings: pd.DataFrame, bits: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds that finished, and the paired difference from H = 1/2."""
    rows = []
    for (key, form, schedule), runs in trainings.groupby(_TRAINING[:-1], sort=False):
        final = _at_the_end(_of(bits, key, form))
        difference = _over_seeds_and_images(_differences(final, schedule, "brownian"))
        finished, means = runs["bits"].count(), runs[["bits", "told_apart"]].astype(float).mean()
        spread = runs["bits"].astype(float).std()
        rows.append(
            (key, form, schedule, finished, len(runs) - finished, *means, spread, *difference)
        )
    measures = ["seeds", "failed", "bits", "told_apart", "bits_sd", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=[*_TRAINING[:-1], *measures])


def gap_table(bits: pd.DataFrame) -> pd.DataFrame:
    """At each budget, each schedule's paired difference from H = 1/2 and from balanced levels."""
    rows = []
    variants = bits[bits["form"] != "both"].groupby(
        ["dataset", "form", "schedule", "step"], sort=False
    )
    for key, form, schedule, step in variants.groups:
        scores = _of(bits[bits["step"] == step], key, form)
        for rival in ("brownian", "balanced"):
            gap = _over_seeds_and_images(_differences(scores, schedule, rival))
            rows.append((key, form, schedule, step, rival, *gap))
    columns = ["dataset", "form", "schedule", "step", "rival", "difference", "low", "high"]
    return pd.DataFrame(rows, columns=columns).sort_values("step", kind="stable")


def generation_evidence(
    trainings: pd.DataFrame,
    bits: pd.DataFrame,
    places: Mapping[str, str | None],
    schedules: Mapping[str, Sequence[float]],
    longest_side: int,
    mixture: int,
    batch: int,
    limits: Mapping[str, float],
) -> pd.DataFrame:
    """`places` names the run's data set for "mnist" and for "fashion", if it has one.

    Samples that meet their claim's `limits` show it at any budget. Poor ones after a shorter
    training than the authors' measure only ours.
    """
    tables = [evidence_table(kernel_evidence())]
    for claim, (place, column, schedule, rival) in _CLAIMS.items():
        runs, scores = (_of(table, places[place], "appendix") for table in (trainings, bits))
        runs = runs[runs["schedule"].isin([schedule, rival])]
        epochs = (runs["steps"] * batch / runs["training_images"]).astype(float).min()
        if rival:
            scores = _at_the_end(scores) if column == "bits" else _on_the_way(scores)
            paired = _differences(scores, schedule, rival)
            measured, seeds = _over_seeds_and_images(paired), len(paired)
            error = _SOLVER_MARGIN * runs["solver_error"].astype(float).abs().max()
            best = runs.groupby("schedule")[["bits", "histogram_bits"]].mean().astype(float).min()
            doubt = {
                "the networks are no better than a histogram of pixels": best["bits"]
                >= best["histogram_bits"],
                "the likelihood needs more ode_steps": abs(measured.value) < error,
            }
        else:
            measured, seeds = mean_of_known(runs[column].astype(float)), runs[column].count()
            doubt = {
                "too few samples were drawn": (runs["samples"] < FEWEST_SAMPLES).any(),
                "only the published size, which needs a GPU, could refute it": epochs
                < PUBLISHED_EPOCHS
                and measured.high > limits[claim],
            }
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
            "the images were shrunk": longest_side < PUBLISHED_SIDE,
            f"fewer than {FEWEST_SEEDS} seeds were trained": seeds < FEWEST_SEEDS,
            f"training took under {FEWEST_STEPS:,} steps": (runs["steps"] < FEWEST_STEPS).any(),
            "a Gaussian mixture gave the networks a head start": mixture > 0,
            **doubt,
        }
        caveat = next((reason for reason, applies in reasons.items() if applies), "")
        size = (
            f"Networks of {runs['parameters'].astype(float).max():,.0f} weights took {epochs:.2g} "
            f"epochs, where the authors' code takes {PUBLISHED_EPOCHS}."
        )
        beside = {claim: size} if epochs < PUBLISHED_EPOCHS else None
        tables.append(evidence_table({claim: measured}, caveat, beside))
    return pd.concat(tables)


def _of(table: pd.DataFrame, dataset: str | None, form: str) -> pd.DataFrame:
    return table[(table["dataset"] == dataset) & table["form"].isin([form, "both"])]


def _at_the_end(bits: pd.DataFrame) -> pd.DataFrame:
    return bits[bits["step"] == bits.groupby(_TRAINING)["step"].transform("max")]


def _on_the_way(bits: pd.DataFrame) -> pd.DataFrame:
    counts = bits.groupby([*_TRAINING, "step"])["image"].transform("size")
    return bits[bits["image"] < counts.groupby([bits[key] for key in _TRAINING]).transform("min")]


def _differences(bits: pd.DataFrame, schedule: str, rival: str) -> pd.DataFrame:
    """A row for each seed under which both finished, and a column for each image."""
    ours, theirs = (
        bits[bits["schedule"] == name].pivot_table("bits", "repeat", "image")
        for name in (schedule, rival)
    )
    return (ours - theirs).dropna(how="all").astype(float)


def _over_seeds_and_images(differences: pd.DataFrame) -> Measured:
    """All seeds meet the same images, so more seeds do not average the images' luck away."""
    seeds, images = (mean_of_known(differences.mean(axis=axis)) for axis in ("columns", "index"))
    half = float(np.hypot(seeds.high - seeds.value, images.high - images.value))
    return Measured(seeds.value, seeds.value - half, seeds.value + half)
