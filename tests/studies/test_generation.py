import numpy as np
import pandas as pd
import pytest
import yaml
from projects import CHECKOUT

from noisefit.core.errors import DivergedError, InputError
from noisefit.data.images import ImageSet
from noisefit.evaluation.verdicts import judge_claims
from noisefit.neural_sde.score.schedules import Schedule
from noisefit.studies.generation.columns import COLUMNS
from noisefit.studies.generation.scoring import (
    histogram_bits,
    nearest_neighbour_accuracy,
    score_models,
)
from noisefit.studies.generation.summary import (
    curve_table,
    gap_table,
    generation_evidence,
    summary_table,
    training_table,
)
from noisefit.studies.generation.theory import CAPTIONS, gaussian_bits, slip_table
from noisefit.studies.generation.trainings import split_images, trained

CLAIMS = yaml.safe_load((CHECKOUT / "report/generation/claims.yaml").read_bytes())
LIMITS = {claim["id"]: claim.get("at_most") for claim in CLAIMS}
OTHER_SCHEDULES = CAPTIONS | {"decreasing": (0.6, 0.4)}
TRAINING = ["dataset", "form", "schedule", "repeat"]
NUMBERED = np.arange(40, dtype=np.uint8).reshape(-1, 1, 1, 1).repeat(4, 1).repeat(4, 2)


def invented(seeds, luck=0.0):
    """The appendix's decreasing schedule gains 0.1 bits, and the exact one loses as much.

    `luck` moves each schedule's gain up on half of the images and down on the rest.
    """
    gains = {("both", "brownian"): 0, ("appendix", "decreasing"): -0.1}
    gains |= {("appendix", "increasing"): -0.3, ("exact", "decreasing"): 0.1}
    rows = [
        ("d", *variant, seed, image, 2 + seed + gain * (1 + seed / 50 + luck * (-1) ** image))
        for seed in range(seeds)
        for variant, gain in gains.items()
        for image in range(4)
    ]
    table = pd.DataFrame(rows, columns=[*TRAINING, "image", "bits"])
    return table.assign(step=2000)


def trainings_of(bits, **changes):
    facts = {"steps": 2000, "told_apart": 0.6, "solver_error": 0.001, "failure": None}
    facts |= {"parameters": 5000, "training_images": 16_000}
    facts |= {"samples": 500, "histogram_bits": 99.0} | changes
    return training_table(bits[TRAINING].drop_duplicates().assign(**facts), bits)


def verdicts(bits, schedules=CAPTIONS, mixture=0, **facts):
    places, trainings = {"mnist": "d", "fashion": None}, trainings_of(bits, **facts)
    evidence = generation_evidence(trainings, bits, places, schedules, 28, mixture, 32, LIMITS)
    return judge_claims(CLAIMS, [evidence]).set_index("id")


def test_claims_are_judged_on_the_appendixs_form_with_seeds_paired():
    bits = invented(3)
    judged = verdicts(bits)
    assert judged.loc["score_decreasing_mnist", "measured"] == pytest.approx(-0.102)
    assert judged.loc["score_decreasing_mnist", "verdict"] == "reproduced"
    assert judged.loc["score_backward_decreasing_mnist", "verdict"] == "reproduced"
    assert judged.loc["score_beats_increasing_mnist", "verdict"] == "not reproduced"
    assert "no Fashion-MNIST" in judged.loc["score_decreasing_fashion", "rule"]
    summary = summary_table(trainings_of(bits), bits).set_index(["form", "schedule"])
    assert summary["difference"]["exact", "decreasing"] == pytest.approx(0.102)


@pytest.mark.parametrize(
    ("bits", "changes", "claim", "reason"),
    [
        (invented(2), {}, "decreasing", "fewer than 3 seeds"),
        (invented(3), {"steps": 50}, "decreasing", "under 1,000 steps"),
        (invented(3), {"failure": "NaN"}, "decreasing", "failed"),
        (invented(3).query("form != 'appendix'"), {}, "decreasing", "leaves out"),
        (invented(3), {"schedules": OTHER_SCHEDULES}, "decreasing", "not the appendix's"),
        (invented(3), {"solver_error": -0.08}, "decreasing", "ode_steps"),
        (invented(20, luck=2.0), {}, "decreasing", "interval spans"),
        (invented(3), {"histogram_bits": -99.0}, "decreasing", "no better than a histogram"),
        (invented(3), {"mixture": 64}, "decreasing", "head start"),
        (invented(3), {"mixture": 64}, "backward_decreasing", "mixture"),
        (invented(3), {"samples": 100}, "backward_decreasing", "too few samples"),
    ],
)
def test_a_run_that_cannot_decide_says_why(bits, changes, claim, reason):
    judged = verdicts(bits, **changes).loc[f"score_{claim}_mnist"]
    assert judged["verdict"] == "inconclusive"
    assert reason in judged["rule"]


def test_poor_samples_refute_a_claim_only_at_the_authors_budget():
    claim = "score_backward_decreasing_mnist"
    brief = verdicts(invented(3), told_apart=0.9).loc[claim]
    assert brief["verdict"] == "inconclusive"
    assert "5,000 weights took 4 epochs" in brief["rule"]
    whole = verdicts(invented(3), told_apart=0.9, steps=50_000).loc[claim]
    assert whole["verdict"] == "not reproduced"
    assert "epochs" not in whole["rule"]


def test_the_gap_is_paired_at_each_budget_with_each_rival():
    late = invented(3)
    balanced = late.query("schedule == 'brownian'").assign(schedule="balanced")
    late = pd.concat([late, balanced.assign(bits=balanced["bits"] - 0.5)])
    bits = pd.concat([late, late.assign(step=1000, bits=2 * late["bits"])], ignore_index=True)
    gaps = gap_table(bits).query("form == 'appendix' and schedule == 'decreasing'")
    assert gaps["difference"].tolist() == pytest.approx([-0.204, 0.796, -0.102, 0.398])


def test_a_run_without_images_still_judges_the_kernels():
    facts, bits = (pd.DataFrame(columns=[*TRAINING, *COLUMNS[name]]) for name in ("facts", "bits"))
    trainings, places = training_table(facts, bits), {"mnist": None, "fashion": None}
    evidence = generation_evidence(trainings, bits, places, CAPTIONS, 28, 0, 32, LIMITS)
    evidence = evidence.set_index("id")
    assert summary_table(trainings, bits).empty
    assert gap_table(bits).empty
    assert evidence["caveat"]["score_decreasing_mnist"] == "this run has no MNIST"
    assert evidence["measured"]["score_ends_gaussian"] < 1e-6


@pytest.mark.parametrize("hurst", [(0.5, 0.5), *CAPTIONS.values()])
def test_eulers_steps_reach_the_gaussian_entropy_only_with_g_squared(hurst):
    assert gaussian_bits(Schedule(hurst), 2, steps=20_000) == pytest.approx(1.0471, abs=0.005)
    assert gaussian_bits(Schedule(hurst), 1, steps=20_000) > 5


def test_the_slip_alone_gives_the_published_ranking():
    ranked = slip_table().query("source == 'code'").sort_values("with_g")
    assert ranked["schedule"].tolist() == ["decreasing", "brownian", "increasing"]


@pytest.mark.parametrize("is_test", [None, np.arange(40) >= 30])
def test_no_held_out_image_is_trained_on(is_test):
    split = split_images(ImageSet(NUMBERED, is_test=is_test), 2, seed=0)
    training, held_out = (set(part[:, 0, 0, 0].tolist()) for part in split)
    assert split.training.shape[1:] == (2, 2, 1)
    assert training ^ held_out == set(range(40))
    assert len(held_out) == 4 if is_test is None else held_out == set(range(30, 40))


def test_too_few_images_are_refused():
    with pytest.raises(InputError, match="needs 20 images"):
        split_images(ImageSet(NUMBERED[:5]), 8, seed=0)


def test_the_nearest_neighbour_tells_only_different_sources_apart():
    first, second = np.random.default_rng(0).normal(size=(2, 300, 100))
    assert nearest_neighbour_accuracy(first, second) == pytest.approx(0.5, abs=0.1)
    assert (
        nearest_neighbour_accuracy(first, 0.5 * second) > 0.9
    )  # as if blurred: nearest to both sets


def test_the_histogram_costs_each_places_entropy():
    """One pixel has 4 shades and the other 64, which is 2 and 6 bits."""
    images = np.random.default_rng(0).integers([4, 64], size=(50_000, 2), dtype=np.uint8)
    assert histogram_bits(images[500:], images[:500]) == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("failing", [{"a"}, {"a", "b"}])
def test_a_diverged_training_is_a_row_and_spares_the_rest(failing):
    images = ImageSet(NUMBERED)
    brownian = {"form": "both", "schedule": "brownian", "hurst": [0.5, 0.5]}
    trainings = {"a": brownian | {"repeat": 1}, "b": brownian | {"repeat": 2}}
    sizes = {"steps": 1, "epochs": 1, "batch": 9, "widths": [4], "snapshots": 2, "mixture": 0}

    def load(name):
        if name in failing:
            raise DivergedError("Training diverged.")
        return trained(images, trainings[name], longest_side=8, seed=0, device="cpu", **sizes)

    scoring = {"scored_images": 3, "curve_images": 2, "ode_steps": 1, "samples": 4}
    found = score_models(
        images, trainings, load, longest_side=8, sampler_steps=4, seed=0, **scoring
    )
    facts, bits = (found[name].assign(dataset="d") for name in ("facts", "bits"))
    table = training_table(facts, bits)
    assert summary_table(table, bits)[["seeds", "failed"]].values.tolist() == [
        [2 - len(failing), len(failing)]
    ]
    places = {"mnist": "d", "fashion": "d"}
    evidence = generation_evidence(table, bits, places, CAPTIONS, 28, 0, 9, LIMITS)
    assert evidence.set_index("id")["caveat"]["score_during_training_fashion"]
    assert table["failure"][0] == "Training diverged."
    if "b" not in failing:
        assert table["bits"][1] == pytest.approx(bits.query("step == 4")["bits"].mean())
        assert curve_table(bits)[["step", "images"]].values.tolist() == [[2, 2], [4, 2]]
        assert set(found["pictures"]["repeat"]) == {2}
