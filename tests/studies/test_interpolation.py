import numpy as np
import pandas as pd
import pytest
import yaml

from noisefit.evaluation.trials import Trial, joined
from noisefit.evaluation.verdicts import judge_claims
from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.studies.dbpt_comparison import BASELINES
from noisefit.studies.interpolation.claims import (
    NO_CONVERGENCE,
    NO_VARIANTS,
    interpolation_evidence,
)
from noisefit.studies.interpolation.derived import synthetic_rows
from noisefit.studies.interpolation.series import (
    BINARY,
    SCORES,
    SMOOTH,
    finance_ranks,
    interpolate,
    series_scores,
    summarise_series,
)
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.registry import make_model

WALK = pd.Series(np.random.default_rng(0).normal(size=300).cumsum())
NO_TIMES = pd.DataFrame(columns=["dataset", "model", "seconds"])


def run(models, series, by_rows=()):
    made = {name: make_model(name) for name in models}
    return interpolate(made, series, by_rows, False, points=100, repeats=3, paths=50, seed=1)


def verdicts(scores, are_the_texts):
    evidence = interpolation_evidence(
        scores,
        NO_VARIANTS,
        NO_TIMES,
        NO_CONVERGENCE,
        ["a", "b"],
        are_the_texts,
        paths=10_000,
        caveat="",
    )
    claims = yaml.safe_load((REPORT_SOURCES / "interpolation/claims.yaml").read_bytes())
    return judge_claims(claims, [evidence]).set_index("id")


def invented_scores(order):
    """Each model is worse than the last in every score."""
    rng = np.random.default_rng(0)
    rows = [
        (dataset, model, repeat, *rng.normal(place, 0.01, len(SCORES)))
        for dataset in ("a", "b", SMOOTH, BINARY)
        for place, model in enumerate(order, start=1)
        for repeat in range(10)
    ]
    return pd.DataFrame(rows, columns=["dataset", "model", "repeat", *SCORES])


def test_scores_of_a_uniform_forecast_have_their_closed_forms():
    truth = np.r_[0, 10, np.full(8, 5.0)][:, None]
    trial = Trial(truth, Observations.series(truth).only(np.arange(10) < 2), 0)
    samples = np.linspace(3, 8, 20_001)[:, None, None] + np.zeros((10, 1))
    scores = series_scores(samples, trial)
    assert scores["nll"] == pytest.approx(np.log(0.5), abs=0.01)
    assert scores["summed_nll"] == pytest.approx(-8 * np.log(0.04), abs=0.05)
    assert scores["summed_error"] == pytest.approx(8 * 0.05**2)
    assert scores["crps"] == pytest.approx((2**3 + 3**3) / (3 * 5**2) / truth.std(), rel=1e-3)


def test_results_do_not_depend_on_how_jobs_are_divided():
    together = run(["gp", "linear"], {"a": WALK, "b": -WALK}).scores
    apart = [run([m], {"b": -WALK}).scores for m in ("linear", "biharmonic", "gp")]
    pd.testing.assert_frame_equal(
        joined(apart, ["gp", "linear"]), together.query("dataset == 'b'").reset_index(drop=True)
    )


def test_all_models_see_the_same_tenth_and_an_interpolator_has_no_coverage():
    scores, bands, _ = run(["gp", "linear"], {"a": WALK})
    seen = bands.pivot(index="time", columns="model", values="seen")
    assert seen["gp"].equals(seen["linear"])
    assert seen["gp"].sum() == 10
    assert bands["truth"].iloc[-1] == WALK.iloc[-1]
    listed = summarise_series(scores, []).groupby("model")["score"].agg(set)
    assert listed["gp"] - listed["linear"] == {"cover80", "cover95", "nll", "summed_nll"}


def test_a_series_keeps_its_times_unless_it_counts_rows():
    times = np.random.default_rng(0).exponential(size=100).cumsum()
    line = {"a": pd.Series(times, times)}
    for by_rows, expected in (((), times), (["a"], np.arange(100))):
        drawn = run(["linear"], line, by_rows).bands["time"]
        np.testing.assert_allclose(drawn, (expected - expected[0]) / np.ptp(expected))


@pytest.mark.parametrize(("series", "cause"), [(WALK[:9], "needs 30"), (0 * WALK, "all the same")])
def test_an_unusable_series_gets_a_row_that_says_why(series, cause):
    scores = run(["gp"], {"bad": series, "good": WALK}).scores
    assert cause in scores["refusal"][0]
    assert set(summarise_series(scores, [])["dataset"]) == {"good"}


def test_differences_are_paired_and_ranks_follow_the_scores():
    scores = invented_scores(["gp", "dbpt_pointwise", "cnp"])
    scores["crps"] += 100 * scores["repeat"]
    row = summarise_series(scores, []).query("dataset == 'a' and score == 'crps'").iloc[0]
    assert -1.02 < row["difference_low"] < -0.99
    assert -1.01 < row["difference_high"] < -0.98
    ranks = finance_ranks(scores, ["a", "b"]).set_index("model")["rank"]
    assert ranks.to_dict() == {"gp": 1, "dbpt_pointwise": 2, "cnp": 3}


def test_verdicts_follow_the_scores_but_only_on_the_texts_stocks():
    others = [model for model in BASELINES if model != "warped_gp"]
    scores = invented_scores(["dbpt", "warped_gp", "dbpt_pointwise", *others])
    found = verdicts(scores, are_the_texts=True)
    assert found["verdict"]["dbpt_pointwise_finance_place"] == "reproduced"
    assert found["measured"]["dbpt_pointwise_finance_place"] == 2  # the dense variant is not ranked
    assert found["verdict"]["gp_suits_gp_data"] == "reproduced"
    assert found["verdict"]["markov_suits_markov_data"] == "not reproduced"
    assert "DBPT paper's two stocks" in verdicts(scores, False)["rule"]["dbpt_nll_below_cnp"]


def test_a_claim_about_a_model_that_was_not_run_is_undecided():
    assert set(verdicts(invented_scores(["gp"]), True)["verdict"]) == {
        "inconclusive",
        "not testable",
    }


def test_no_price_is_among_the_synthetic_bands_which_are_published():
    prices = {"synthetic": pd.Series(100 + np.random.default_rng(0).normal(size=60).cumsum())}
    bands = interpolate({"gp": make_model("gp")}, prices, [], True, 60, 1, 20, seed=0).bands
    rows = synthetic_rows(bands)
    assert (bands["dataset"].nunique(), rows["dataset"].nunique()) == (5, 4)
    assert rows["simulated"].max() < 10
