import numpy as np
import pandas as pd
import pytest
from scipy import stats

from noisefit.studies.contamination.tracks import andi_errors
from noisefit.studies.contamination.volatility import real_roughness
from noisefit.studies.estimators.noise import garch_returns, known_noise
from noisefit.studies.estimators.scores import score_estimates
from noisefit.studies.hurst_function.recovery import score_curves
from noisefit.studies.roughness.estimates import measure_roughness
from noisefit.studies.samplers.errors import authors_path_error, eigenvalue_decay, eigenvalues


def test_a_case_draws_the_same_noise_whatever_else_is_listed():
    alone, among = (known_noise(40, hurst, 2, seed=1) for hurst in ([0.7], [0.3, 0.7]))
    assert np.array_equal(*(np.stack(t.query("hurst == 0.7")["values"]) for t in (alone, among)))


def test_garch_returns_are_uncorrelated_heavy_tailed_and_clustered():
    returns = garch_returns(500, 200, seed=0)
    earlier, later = returns[:, :-1].ravel(), returns[:, 1:].ravel()
    assert abs(stats.spearmanr(earlier, later).statistic) < 0.015
    assert stats.spearmanr(earlier**2, later**2).statistic > 0.1
    assert stats.kurtosis(earlier) > 6


def test_a_refusal_counts_against_coverage_and_not_in_the_error():
    estimates = pd.DataFrame({"estimate": [0.6, 0.4, np.nan], "low": [0.55, 0.3, np.nan]})
    estimates = estimates.assign(high=0.7, process="fgn", n=64, hurst=0.5, method="dfa")
    scores = score_estimates(estimates).loc[0, ["rmse", "coverage", "refused"]]
    assert list(scores) == pytest.approx([0.1, 1 / 3, 1 / 3])


def test_curves_are_scored_per_fit():
    curves = pd.DataFrame({"repeat": [0, 0, 1, 1], "hurst": [0.5, 0.5, 0.7, 0.5]})
    curves = curves.assign(
        low=curves["hurst"] - 0.1, high=1, truth=0.5, method="m", paths=1, shape="s"
    )
    assert list(score_curves(curves).loc[0, ["rmse", "coverage"]]) == pytest.approx([0.1, 0.75])


def test_eigenvalues_follow_the_power_law_of_theory():
    slopes = eigenvalue_decay(eigenvalues(200)).query("of == 'path'")["slope"]
    assert list(slopes[:3]) == pytest.approx([-1.6, -2.0, -2.6], abs=0.12)


def test_a_series_without_an_h_is_a_finding():
    found = measure_roughness(pd.Series(np.ones(100)))
    assert "constant" in found.summary["refusal"]
    assert found.estimates["hurst"].isna().all()


def test_the_andi_protocol_has_the_default_beat_the_msd():
    errors = andi_errors([100], 39, seed=0).set_index("method")
    assert errors["error"]["robust"] < 0.2 < errors["error"]["msd"]
    assert errors["coverage"]["bayes"] < 0.8 < errors["coverage"]["robust"]


def test_a_real_measure_without_an_h_is_a_row_that_says_why():
    table = real_roughness({"flat": pd.Series(np.ones(100))}, [])
    assert table["refusal"].str.contains("constant").all()


def test_the_authors_noise_is_near_brownian_motion_at_one_half_and_far_from_rough_noise():
    assert authors_path_error(0.5) < 0.03
    assert authors_path_error(0.3) > 5
