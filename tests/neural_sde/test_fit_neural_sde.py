import numpy as np
import pandas as pd
import pytest
from interruptions import StoppedError, Stopping

from noisefit.core.errors import InputError
from noisefit.fractional.covariance import fbm_covariance
from noisefit.fractional.hurst_shapes import SIGMOIDS
from noisefit.fractional.simulate import fbm, mbm
from noisefit.neural_sde.fit import fit_neural_sde
from noisefit.neural_sde.observed_paths import checked_paths
from noisefit.reporting.plot import plot
from noisefit.storage.fits import load_fit, save_fit
from noisefit.studies.latent_sde.recovery import exact_paths

WALK = fbm(40, 0.5, seed=0)[0]


def rmse(fit, truth):
    return np.sqrt(np.mean((fit.hurst["hurst"] - truth) ** 2))


def test_the_linear_equation_gives_its_hurst_function_coefficients_and_law():
    fit = fit_neural_sde(1000 * exact_paths("falling", 64, 40, seed=0), horizon=2, seed=0)
    assert rmse(fit, SIGMOIDS["falling"](fit.hurst.index)) < 0.03
    assert fit.diffusion([1000, 3000]) == pytest.approx([500, 1500], rel=0.15)
    assert fit.drift(2000) == pytest.approx(1000, rel=0.3)
    drawn, exact = np.log(fit.sample(2000) / 1000), np.log(exact_paths("falling", 64, 2000, seed=1))
    assert drawn[:, 1:].std(axis=0) == pytest.approx(exact[:, 1:].std(axis=0), rel=0.2)
    assert np.diff(drawn).std(axis=0) == pytest.approx(np.diff(exact).std(axis=0), rel=0.2)
    assert np.isnan(fit.drift(-5000))


def test_a_double_well_is_seen_through_observation_noise():
    x, rng = mbm(100, 0.7, horizon=4, paths=20, seed=0) / 2, np.random.default_rng(0)
    shocks, x[:, 0] = np.diff(x), np.linspace(-1.6, 1.6, 20)
    for step in range(100):
        x[:, step + 1] = x[:, step] + 0.04 * 2 * (x[:, step] - x[:, step] ** 3) + shocks[:, step]
    fit = fit_neural_sde(x + rng.normal(0, 0.04, x.shape), horizon=4, hurst="constant", seed=0)
    at = np.array([-1.3, -0.5, 0.5, 1.3])
    assert fit.drift(at) == pytest.approx(2 * (at - at**3), abs=0.45)
    assert fit.diffusion([-1, 0, 1]) == pytest.approx(0.5, rel=0.2)
    assert fit.observation_noise == pytest.approx(0.04, rel=0.25)
    assert fit.hurst["low"].iloc[0] < 0.7 < fit.hurst["high"].iloc[0]


def test_changing_volatility_does_not_pass_for_changing_h():
    changes = np.diff(fbm(64, 0.5, paths=20, seed=0)) * np.geomspace(1, 8, 64)
    fit = fit_neural_sde(changes.cumsum(axis=1), seed=0)
    assert fit.scale == "varying"
    assert rmse(fit, 0.5) < 0.06


def test_with_a_varying_scale_the_unit_of_time_hardly_matters():
    path = mbm(100, lambda t: 0.3 + 0.4 * t, seed=0)
    fits = [fit_neural_sde(path, horizon=t, scale="varying", steps=20, seed=0) for t in (1, 100)]
    assert rmse(fits[0], fits[1].hurst["hurst"].to_numpy()) < 0.02


def test_samples_from_one_trending_path_are_as_volatile_as_it_is():
    # As with stocks, it is calm above its trend and volatile below.
    rng, offsets = np.random.default_rng(0), [0.0]
    for _ in range(120):
        offsets.append(0.8 * offsets[-1] + np.exp(-offsets[-1] / 2).clip(0.2, 3) * rng.normal())
    path = np.arange(121) / 4 + offsets
    fit = fit_neural_sde(path, scale="varying", steps=20, seed=0)
    assert np.diff(fit.sample(200)).std() == pytest.approx(np.diff(path).std(), rel=0.25)


def test_units_and_containers_do_not_matter():
    plain = fit_neural_sde(list(WALK), steps=8, seed=0)
    dated = pd.Series(1e-9 * WALK + 1e-4, pd.bdate_range("2024-01-01", periods=41))
    other = fit_neural_sde(dated, steps=8, seed=0)
    np.testing.assert_allclose(other.hurst, plain.hurst, atol=1e-3)
    np.testing.assert_allclose((other.sample(3) - 1e-4) / 1e-9, plain.sample(3), atol=1e-2)


def test_uneven_times_and_unequal_lengths_give_h_and_the_diffusion():
    rng = np.random.default_rng(0)
    times = [5 + np.sort(rng.uniform(0, count / 20, count)) for count in (100, 100, 80, 60, 40, 9)]
    paths = [3 * rng.multivariate_normal(0 * t, fbm_covariance(t - 4.99, 0.75)) for t in times]
    fit = fit_neural_sde(
        paths, times=times, hurst="constant", diffusion="constant", steps=30, seed=0
    )
    assert (
        fit.hurst["low"].iloc[0] < 0.75 < fit.hurst["high"].iloc[0] < fit.hurst["low"].iloc[0] + 0.2
    )
    assert fit.hurst.index[[0, -1]].tolist() == pytest.approx([5, 10], abs=0.1)
    assert np.diff(fit.sample(200, latent=True)).std() == pytest.approx(
        3 * np.diff(fit.hurst.index[:2])[0] ** 0.75, rel=0.2
    )


def test_a_drift_that_reverts_within_the_gaps_is_not_underestimated():
    """Taking each gap as one long Euler step would give a slope of about -0.16."""
    rng, x = np.random.default_rng(0), np.zeros((80, 65))
    for step in range(64):
        x[:, step + 1] = 0.7 * x[:, step] + rng.standard_normal(80)
    x[1:][rng.random((79, 65)) < 0.6] = np.nan
    fit = fit_neural_sde(x, horizon=64, hurst="brownian", diffusion="constant", steps=30, seed=0)
    assert np.diff(fit.drift([-1.5, 1.5]))[0] / 3 == pytest.approx(-0.3, abs=0.07)
    assert fit.diffusion(0) == pytest.approx(1, abs=0.12)


def test_every_way_to_write_a_gap_is_the_same_input():
    walk, kept = 100 + fbm(59, 0.5, seed=0)[0], np.r_[:20, 27:60]
    days, gap = pd.bdate_range("2024-01-01", periods=60), ~np.isin(np.arange(60), kept)
    plain = checked_paths(np.where(gap, np.nan, walk))
    for other in (
        checked_paths(np.where(gap, -9999, walk)),
        checked_paths(np.ma.array(walk, mask=gap)),
        checked_paths(walk[kept][::-1], times=(kept / 30).round(3)[::-1]),
        checked_paths(walk[kept], times=days[kept]),
        checked_paths(pd.Series(walk, days).iloc[kept]),
        checked_paths(pd.concat({"a": pd.Series(walk[kept], kept / 10)})),
    ):
        np.testing.assert_array_equal(other.position, kept)
        np.testing.assert_array_equal(other.values, plain.values)


def test_a_fit_prints_plots_and_is_stored_whole(tmp_path):
    fit = fit_neural_sde(np.where(np.arange(41) == 7, -9999, 50 + WALK), steps=4, seed=0)
    save_fit(fit, tmp_path / "fit")
    loaded = load_fit(tmp_path / "fit")
    assert repr(loaded) == repr(fit)
    assert f"{fit.hurst['hurst'].iloc[-1]:.3f}" in repr(fit)
    assert "9999" in repr(fit)
    np.testing.assert_array_equal(loaded.sample(3, seed=1), fit.sample(3, seed=1))
    np.testing.assert_array_equal(plot(loaded).axes[0].lines[0].get_ydata(), fit.hurst["hurst"])


def test_a_resumed_fit_is_the_same():
    checkpoint = Stopping(at=7)
    with pytest.raises(StoppedError):
        fit_neural_sde(WALK, steps=6, seed=0, checkpoint=checkpoint)
    resumed = fit_neural_sde(WALK, steps=6, seed=0, checkpoint=checkpoint)
    assert len(checkpoint.saves) == len(resumed.curve)
    pd.testing.assert_frame_equal(resumed.hurst, fit_neural_sde(WALK, steps=6, seed=0).hurst)


@pytest.mark.parametrize(
    ("paths", "options", "message"),
    [
        (np.where(np.arange(41) == 7, np.inf, WALK), {}, "Value 8 of path 1"),
        ([WALK, np.ones(41)], {}, "Path 2 is constant"),
        (np.zeros(50), {}, "constant"),
        (np.linspace(3, 4, 50), {}, "straight line"),
        (np.arange(60) // 20, {}, "few values"),
        (np.diff(fbm(200, 0.5, seed=0)), {}, "noise, not paths"),
        (np.sin(np.linspace(0, 6, 50)), {}, "smooth"),
        (np.tile(WALK, (5, 1)).T, {}, "Transpose"),
        (np.zeros(10_002), {}, "up to 10,001"),
        ([[1, 2], [3]], {}, "at least 32"),
        (["a", "b"], {}, "real numbers"),
        (np.full(50, np.nan), {}, "which has 0"),
        (WALK, {"times": np.arange(40)}, "one time for each value"),
        (WALK, {"times": np.arange(41) // 2}, "differ within a path"),
        (WALK, {"times": np.r_[:40, 1e7]}, "longest gaps"),
        (WALK, {"horizon": 0}, "horizon"),
        (WALK, {"seed": -1}, "seed"),
        (WALK, {"device": "abacus"}, "device"),
    ],
)
def test_refusals(paths, options, message):
    with pytest.raises(InputError, match=message):
        fit_neural_sde(paths, **{"seed": 0} | options)


def test_an_outlier_is_named_and_once_dropped_is_a_gap():
    paths = np.random.default_rng(0).normal(size=(2, 100)).cumsum(axis=1)
    spoilt, gapped = paths.copy(), paths.copy()
    spoilt[1, 40], gapped[1, 40] = 50, np.nan
    with pytest.raises(InputError, match="both sides: 50 in path 2"):
        fit_neural_sde(spoilt)
    dropped = checked_paths(spoilt, outliers="drop")
    np.testing.assert_array_equal(dropped.values, checked_paths(gapped).values)
    assert dropped.notes == ("Outliers (1) were left out: 50 in path 2.",)
    assert checked_paths(spoilt, outliers="keep").is_complete
