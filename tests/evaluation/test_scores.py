import numpy as np
import pandas as pd
import pytest
import scoringrules
from scipy import stats

from noisefit.evaluation import scores


def test_crps_is_unbiased_for_few_samples_at_any_level():
    samples = 1e12 + np.random.default_rng(0).normal(size=(5, 40_000))
    at_centre = (np.sqrt(2) - 1) / np.sqrt(np.pi)
    assert scores.crps(samples, np.full(40_000, 1e12)).mean() == pytest.approx(at_centre, rel=0.02)
    assert scores.crps(np.full((1, 1), 3.0), np.ones(1)) == 2


def test_coverage_is_nominal_for_calibrated_samples_even_if_they_are_binary():
    draws = np.random.default_rng(1).normal(size=(40, 20_000))
    assert scores.covered(draws[1:], draws[0], 0.8).mean() == pytest.approx(0.8, abs=0.01)
    binary = (draws > 0.5).astype(float)
    assert scores.covered(binary[1:], binary[0], 0.8).mean() > 0.95
    assert scores.covered_share(binary[1:], binary[0], 0.8).mean() == pytest.approx(0.8, abs=0.01)
    assert scores.covered_share(draws[1:] / 2, draws[0], 0.8).mean() < 0.55


def test_histogram_nll_counts_the_bin_of_the_truth():
    samples = np.array([[0.1, 0.1], [0.4, 0.2], [0.6, 0.3], [0.9, 0.4]])
    found = scores.histogram_nll(samples, np.array([0.7, 0.7]), width=0.5)
    np.testing.assert_allclose(found, [np.log(2), -np.log(1e-12)])


def test_ranks_are_averaged_over_scores():
    table = pd.DataFrame({"a": [1, 2, 3], "b": [5, 1, 5]})
    assert scores.average_ranks(table).tolist() == [1.75, 1.5, 2.75]


def test_crps_matches_scoringrules():
    samples, truth = np.split(np.random.default_rng(3).standard_t(4, (30, 4, 2)), [29])
    expected = scoringrules.crps_ensemble(
        truth[0], samples, m_axis=0, estimator="fair", backend="numpy"
    )
    np.testing.assert_allclose(scores.crps(samples, truth[0]), expected)


@pytest.mark.parametrize(
    ("forecast", "actual", "tolerance"),
    [
        (stats.norm(), stats.norm(), 0.015),
        (stats.t(3), stats.t(3), 0.015),
        (stats.laplace(), stats.laplace(), 0.015),
        (stats.skewnorm(4), stats.skewnorm(4), 0.03),
        (stats.dgamma(4), stats.dgamma(4), 0.05),  # two humps
        (stats.norm(), stats.t(3), 0.02),
        (stats.norm(0, 3), stats.norm(), 0.015),
        (stats.norm(0, 0.3), stats.norm(), 0.08),
    ],
)
def test_the_log_score_matches_closed_forms_whatever_the_shape(forecast, actual, tolerance):
    rng = np.random.default_rng(4)
    truth = actual.ppf((np.arange(500) + 0.5) / 500)
    found = scores.log_score(forecast.rvs((1000, 500), random_state=rng), truth)
    exact = -np.log(forecast.pdf(truth) + scores.DENSITY_FLOOR)
    assert found.mean() == pytest.approx(exact.mean(), abs=tolerance)


def test_the_log_score_is_free_of_units_and_finite_without_spread():
    samples, truth = np.random.default_rng(5).normal(size=(200, 3)), np.array([0.0, 2.0, 50.0])
    found = scores.log_score(samples, truth)
    np.testing.assert_allclose(scores.log_score(7e6 + 30 * samples, 7e6 + 30 * truth, 30), found)
    assert found[2] == pytest.approx(-np.log(scores.DENSITY_FLOOR), abs=0.01)
    assert np.isfinite(scores.log_score(np.zeros((200, 3)), truth)).all()
