"""The parts of the default for long series, against dense algebra and known truths."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag, toeplitz
from scipy.signal import lfilter

from noisefit.surrogates.imputation.analogues import departures
from noisefit.surrogates.imputation.autoregression import Autoregression, Conditional
from noisefit.surrogates.imputation.censoring import LEVELS, amounts
from noisefit.surrogates.imputation.masks import Runs, like_own_gaps
from noisefit.surrogates.imputation.network import Inputs, Networks
from noisefit.surrogates.imputation.seasons import distinct_cycles, find_seasons
from noisefit.surrogates.imputation.warps import Warp


def one_column(rng, rows):
    lags = np.arange(rows)
    covariance = 0.95**lags + 0.5 * np.cos(lags / 2) * 0.99**lags + 0.2 * (lags == 0)
    return Autoregression.of_autocovariance(covariance), toeplitz(covariance)


def three_columns(rng, rows):
    filters = np.r_[np.eye(3)[None], np.zeros((2, 3, 3))] + 0.15 * rng.normal(size=(3, 3, 3))
    root = np.eye(6) + 0.2 * rng.normal(size=(6, 6))
    whitening = sum(np.kron(np.eye(rows, k=-lag), filters[lag]) for lag in range(3))
    whitening[:6] = block_diag(root, np.zeros((0, 3 * rows - 6)))
    return Autoregression(filters, root.T @ root), np.linalg.inv(whitening.T @ whitening)


@pytest.mark.parametrize("example", [one_column, three_columns])
def test_means_variances_and_draws_are_those_of_dense_kriging(example):
    rng = np.random.default_rng(0)
    process, covariance = example(rng, 150)
    x = rng.normal(size=(150, len(covariance) // 150))
    missing = rng.random(x.shape) < 0.4
    missing[:2] = missing[-9:] = missing[60:90] = True
    m = missing.ravel()
    gain = covariance[m][:, ~m] @ np.linalg.inv(covariance[~m][:, ~m])
    expected = covariance[m][:, m] - gain @ covariance[~m][:, m]
    law = Conditional(process, missing)
    np.testing.assert_allclose(law.completed(x)[missing], gain @ x[~missing], atol=1e-6)
    np.testing.assert_allclose(law.sd**2, expected.diagonal(), rtol=1e-6)
    assert law.deviations(4000, rng).sum(axis=0).var() == pytest.approx(expected.sum(), rel=0.08)


@settings(max_examples=30)
@given(st.floats(0.05, 3), st.booleans(), st.sampled_from([np.inf, 1.0, 1.3]))
def test_a_warp_returns_its_data_and_nothing_beyond_the_bounds(spread, zeros, room):
    y = np.exp(
        spread * np.sin(np.arange(200) / 5) + 0.1 * np.random.default_rng(0).normal(size=200)
    )
    y = (y - np.median(y)).clip(0) if zeros else y
    warp = Warp.fit(y, 0, high := room * y.max())
    np.testing.assert_allclose(warp.values(warp.latent(y)), y, atol=1e-9 * y.max())
    values = warp.values(np.linspace(-30, 30, 999))
    assert 0 <= values[0] <= values[-1] <= high
    assert np.all(np.diff(values) >= -1e-12)
    assert np.isfinite(warp.censoring[0]) == zeros


def test_the_networks_recover_a_latent_law_from_censored_values():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (6000, 1)).astype(np.float32)
    location, log_scale = 2 * x[:, 0] ** 2 - 1, 0.5 * x[:, 0] - 1
    y = (location + np.exp(log_scale) * rng.logistic(size=6000)).clip(-0.7)
    sizes = {"width": 24, "steps": 800, "decay": 0.1}
    inputs = Inputs(x, np.ones_like(x))
    networks = Networks.fit(inputs, y, -1.0 * (y == -0.7), np.arange(6000) % 4, rng, **sizes)
    assert np.abs(networks.predict(inputs) - [location, log_scale]).mean(axis=1).max() < 0.08


def test_noise_has_no_seasons_and_a_day_is_not_taken_for_a_week():
    rng, day, false = np.random.default_rng(0), np.sin(np.arange(1000) * np.pi / 12), 0
    for persistence in (0, 0.9, 1):
        for _ in range(8):
            noise = lfilter([1], [1, -persistence], rng.normal(size=1000))
            false += len(find_seasons(noise, [24, 168], ()))
            periods = [season.period for season in find_seasons(noise + 6 * day, [24, 168], ())]
            assert periods[0] == 24
            false += len(periods) - 1
    assert false <= 2


@pytest.mark.parametrize("period", [7, 12, 24, 34, 56, 85, 168])
@pytest.mark.parametrize("noise", [0.003, 0.3])
def test_a_square_wave_has_its_own_cycle_and_no_other(period, noise):
    rows = np.arange(1200)
    x = (rows % period < 0.3 * period) + np.random.default_rng(0).normal(0, noise, 1200)
    x[rows % 97 >= 85] = np.nan
    held = [season.period for season in find_seasons(x, [24, 168], ())]
    assert distinct_cycles(x, held) == pytest.approx([period], rel=0.003)


def test_amounts_keep_their_mean_and_reach_beyond_the_record():
    y = np.random.default_rng(0).pareto(3, 400)
    found = amounts(y, 0)
    assert np.trapezoid(found, LEVELS) == pytest.approx(y.mean(), rel=0.1)
    assert found[-1] > 1.5 * y.max()


def test_analogues_find_how_stations_part_by_the_hour_when_the_level_is_high():
    rng, day = np.random.default_rng(0), np.sin(np.arange(3000) * np.pi / 12)
    level = lfilter([0.25], [1, -0.97], rng.normal(size=3000))
    truth = np.outer(day * level, np.linspace(-0.4, 0.4, 5))
    missing = rng.random(truth.shape) < 0.2
    table = level[:, None] + np.where(missing, 0, truth + rng.normal(0, 0.1, truth.shape))
    found = departures(table, missing, 24)
    assert np.std((found - truth)[missing]) < 0.6 * truth.std()


def test_hidden_cells_copy_the_gaps_and_the_columns_that_fail_together():
    missing = np.zeros((3000, 3), dtype=bool)
    missing[100:120, :2] = True
    for hidden in islice(like_own_gaps(missing, missing.any(axis=0), np.random.default_rng(0)), 3):
        assert np.median(Runs.of(hidden).length) == 20
        assert np.array_equal(hidden[:, 0], hidden[:, 1])
        assert not hidden[:, 2].any()
        assert not (hidden & missing).any()
        assert 0.1 < hidden[:, 0].mean() < 0.2
