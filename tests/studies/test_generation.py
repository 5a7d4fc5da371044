import numpy as np
import pandas as pd
import pytest
import yaml
from projects import CHECKOUT

from noisefit.data.images import ImageSet
from noisefit.errors import DivergedError, InputError
from noisefit.evaluation.verdicts import judge_claims
from noisefit.neural_sde.score.schedules import Schedule
from noisefit.studies.generation.scoring import score_models, told_apart
from noisefit.studies.generation.summary import (
    curve_table,
    generation_evidence,
    summary_table,
    training_table,
)
from noisefit.studies.generation.theory import CAPTIONS, gaussian_bits, slip_table
from noisefit.studies.generation.trainings import split_images, trained

CLAIMS = yaml.safe_load((CHECKOUT / "report/claims/generation.yaml").read_bytes())
NUMBERED = np.arange(40, dtype=np.uint8).reshape(-1, 1, 1, 1).repeat(4, 1).repeat(4, 2)


def verdicts(trainings, schedules=CAPTIONS):
    evidence = generation_evidence(trainings, {"mnist": "d", "fashion": None}, schedules, 28)
    return judge_claims(CLAIMS, [evidence]).set_index("id")


def invented(seeds):
    """The appendix's decreasing schedule gains 0.1 bits, and the exact one loses as much."""
    gains = {("both", "brownian"): 0, ("appendix", "decreasing"): -0.1}
    gains |= {("appendix", "increasing"): -0.3, ("exact", "decreasing"): 0.1}
    rows = [
        ("d", *variant, seed, 2 + seed + gain * (1 + seed / 50))
        for seed in range(seeds)
        for variant, gain in gains.items()
    ]
    table = pd.DataFrame(rows, columns=["dataset", "form", "schedule", "repeat", "bits"])
    return table.assign(steps=2000, told_apart=0.6, bits_on_the_way=3.0, failure=None)


def test_claims_are_judged_on_the_appendixs_form_with_seeds_paired():
    judged = verdicts(invented(3))
    assert judged.loc["score_decreasing_mnist", "measured"] == pytest.approx(-0.102)
    assert judged.loc["score_decreasing_mnist", "verdict"] == "reproduced"
    assert judged.loc["score_beats_increasing_mnist", "verdict"] == "not reproduced"
    assert "no Fashion-MNIST" in judged.loc["score_decreasing_fashion", "rule"]
    differences = summary_table(invented(3)).set_index(["form", "schedule"])["difference"]
    assert differences["exact", "decreasing"] == pytest.approx(0.102)


@pytest.mark.parametrize(
    ("trainings", "schedules", "reason"),
    [
        (invented(2), CAPTIONS, "fewer than 3 seeds"),
        (invented(3).assign(steps=50), CAPTIONS, "under 1,000 steps"),
        (invented(3).assign(failure="NaN"), CAPTIONS, "failed"),
        (invented(3).query("form != 'appendix'"), CAPTIONS, "leaves out"),
        (invented(3), CAPTIONS | {"decreasing": (0.6, 0.4)}, "not the appendix's"),
    ],
)
def test_a_run_that_cannot_decide_says_why(trainings, schedules, reason):
    claim = verdicts(trainings, schedules).loc["score_decreasing_mnist"]
    assert claim["verdict"] == "inconclusive"
    assert reason in claim["rule"]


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
    first, second = np.random.default_rng(0).normal(size=(2, 300, 5))
    assert told_apart(first, second) == pytest.approx(0.5, abs=0.07)
    assert told_apart(first, 0.1 * second) > 0.9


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
    assert summary_table(table)[["seeds", "failed"]].values.tolist() == [
        [2 - len(failing), len(failing)]
    ]
    assert table["failure"][0] == "Training diverged."
    if "b" not in failing:
        assert table["bits"][1] == pytest.approx(bits.query("step == 4")["bits"].mean())
        assert curve_table(bits)[["step", "images"]].values.tolist() == [[2, 2], [4, 2]]
        assert set(found["pictures"]["repeat"]) == {2}
