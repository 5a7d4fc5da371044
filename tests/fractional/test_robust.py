"""The default model: its likelihood against dense algebra, and its answers on impure series."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from scipy.stats import norm

from noisefit import InputError, estimate_hurst, fbm, fgn, plot
from noisefit.fractional.covariance import fbm_covariance, fgn_autocovariance
from noisefit.fractional.hurst.contrasts import Contrasts, Reference, cut
from noisefit.fractional.hurst.families import BLURRED, NOISE, PATH, Family, LogLogistic
from noisefit.fractional.hurst.posterior import integrate
from noisefit.studies.contamination.series import CASES, default_interval, scored
from noisefit.studies.contamination.volatility import realised_variance

WHITE = np.random.default_rng(3).standard_normal((3, 1000))
WALK = WHITE[0].cumsum()
TIMES = {
    "even": np.arange(150.0),
    "gaps": np.flatnonzero(WHITE[0, :60] > -0.5).astype(float),
    "uneven": np.abs(WHITE[0, :40]).cumsum(),
}


def band_variances(contrasts, covariance):
    basis = contrasts.of(np.eye(len(covariance)))
    return contrasts.sums(np.diag(basis.T @ covariance @ basis)) / contrasts.counts


@pytest.mark.parametrize("hurst", [0.04, 0.37, 0.93])
@pytest.mark.parametrize("spacing", TIMES)
def test_contrasts_have_the_variances_of_the_dense_covariance(spacing, hurst):
    times = TIMES[spacing]
    contrasts = Contrasts(times, [slice(0, len(times))], Reference(0.7, 0.5), slopes=True)
    expected = {PATH: fbm_covariance(times + 1, hurst)}
    if spacing != "uneven":
        rows = times.astype(int)
        expected[NOISE] = toeplitz(fgn_autocovariance(200, hurst))[np.ix_(rows, rows)]
    for shape, covariance in expected.items():
        found = contrasts.variances(shape, np.array([hurst]))[0]
        assert found == pytest.approx(band_variances(contrasts, covariance), rel=0.01)
    assert contrasts.white == pytest.approx(band_variances(contrasts, np.eye(len(times))))


def test_blur_is_the_limit_of_averaging_finer_steps():
    fine = fbm_covariance(np.arange(1, 12 * 80 + 1) / 80, 0.6).reshape(12, 80, 12, 80)
    contrasts = Contrasts(np.arange(12.0), [slice(0, 12)])
    expected = band_variances(contrasts, fine.mean(axis=(1, 3)))
    assert contrasts.variances(BLURRED, np.array([0.6]))[0] == pytest.approx(expected, rel=3e-3)


@pytest.mark.parametrize("spacing", TIMES)
def test_contrasts_see_no_line_and_transpose_exactly(spacing):
    times = TIMES[spacing]
    contrasts = Contrasts(times, [slice(0, len(times))])
    assert np.abs(contrasts.of(3 + 2 * times[None])).max() < 1e-9
    values, weights = WHITE[1, : len(times)], WHITE[2, : len(times) - 2]
    assert contrasts.of(values[None])[0] @ weights == pytest.approx(
        values @ contrasts.transposed(weights)
    )


def test_one_gap_leaves_two_long_stretches():
    times = np.delete(np.arange(3000.0), 1000)
    assert cut(times, [slice(0, 2999)], 128) == [slice(0, 1000), slice(1000, 2999)]


@pytest.mark.parametrize("sd", [0.05, 0.0005])
def test_the_integral_matches_a_closed_form_on_a_thin_ridge(sd):
    """H is normal given log noise, which is normal and much wider: the evidence is known."""
    prior = LogLogistic(1.0, 1.0)

    def log_likelihood(models):
        log_noise = np.log(models.noise)
        along = norm.logpdf(log_noise, 0, 2 * sd)
        return along + norm.logpdf(models.hurst, 0.5 + log_noise / 2, sd / 10)

    posterior = integrate([Family(1.0, PATH, prior)], log_likelihood)
    reach = 1.96 * sd * np.sqrt(1.01)
    expected = (0.5, 0.5 - reach, 0.5 + reach)
    assert posterior.interval(posterior.models.hurst) == pytest.approx(expected, abs=0.1 * sd)
    assert posterior.log_evidence == pytest.approx(np.log(0.25), abs=0.05)


def test_intervals_cover_where_the_pure_model_fails():
    rng, coverage = np.random.default_rng(0), {"robust": [], "pure": []}
    for _, kind, hurst, draw in CASES[6:]:
        series = [draw(500, hurst, rng) for _ in range(12)]
        for model, shares in coverage.items():

            def estimate(values, model=model, kind=kind):
                return default_interval(values, kind=kind, model=model)

            shares.append(scored(estimate, series, hurst)["coverage"])
    assert np.mean(coverage["robust"]) > 0.89
    assert min(coverage["robust"]) > 0.7
    assert np.mean(coverage["pure"]) < 0.15


def test_noise_is_measured_in_the_values_unit_and_the_pure_figure_is_shown():
    found = estimate_hurst(7 * (WALK + WHITE[1]))
    assert found.low < 0.5 < found.high
    assert found.noise == pytest.approx(7, rel=0.15)
    assert found.pure.high < 0.35
    assert f"{found.pure.hurst:.3f}" in str(found)
    assert "Measurement noise, with" in str(found)
    spectrum = found.spectrum
    assert np.average(spectrum["observed"] / spectrum["fitted"], weights=spectrum["dof"]) == (
        pytest.approx(1, abs=0.03)
    )
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    ("values", "kind", "words"),
    [
        (WALK, "path", "No (clear )?measurement noise"),
        (3 * (WALK / 3).round(), "path", "Rounding to 3 alone gives 0.87"),
        (WHITE.ravel().cumsum().reshape(-1, 3).mean(axis=1), "path", "Blur"),
        (lfilter([1], [1, -0.6], WHITE[0]), "noise", "coefficient of 0.[56]"),
        (lfilter([1], [1, -0.8], WHITE[0]), "path", "Mean reversion"),
        (
            WHITE[0] + 2 * (np.arange(1000) >= 300),
            "noise",
            r"shift in level, by \+[12].* (29|30)\d",
        ),
        (WALK + 9 * (np.arange(1000) >= 300), "path", r"jump, by \+.* at 300"),
        (WHITE[0] + np.linspace(0, 5, 1000), "noise", r"A trend, of \+[45]"),
        (WALK + np.maximum(np.arange(1000) - 600, 0), "path", "trend that bends"),
    ],
)
def test_it_says_what_it_found_and_still_finds_a_half(values, kind, words):
    found = estimate_hurst(values, kind=kind)
    assert pd.Series(found.findings).str.findall(words).any()
    assert found.low < 0.5 < found.high


def test_a_strong_season_with_harmonics_is_removed_across_gaps():
    noise = pd.Series(fgn(1500, 0.7, seed=0)[0], pd.date_range("2024", periods=1500, freq="h"))
    noise = noise.drop(noise.index[700:730])
    found = estimate_hurst(noise + 40 * np.maximum(np.sin(noise.index.hour * np.pi / 12), 0))
    assert found.seasons == pytest.approx([24])
    assert "a day (24 steps)" in str(found)
    assert found.hurst == pytest.approx(estimate_hurst(noise, kind="noise").hurst, abs=0.04)


def test_a_season_a_thousand_times_the_noise_and_of_no_whole_period_leaves_nothing_behind():
    angles = 2 * np.pi * np.arange(1000) / 37.3
    found = estimate_hurst(WHITE[1] + 1000 * np.sin(angles) + 300 * np.cos(2 * angles))
    assert found.seasons == pytest.approx([37.3], abs=1e-3)
    assert found.hurst == pytest.approx(estimate_hurst(WHITE[1]).hurst, abs=0.02)


def test_a_spectrum_that_no_model_has_is_flagged():
    found = estimate_hurst(lfilter([1], [1, 0, 0.6], WHITE[0]), kind="noise")
    assert found.fits_model is False
    assert "No model" in found.notes[-1]


@pytest.mark.parametrize("model", ["robust", "pure"])
def test_uneven_times_are_taken_exactly_where_rows_would_mislead(model):
    rng = np.random.default_rng(0)
    rows = np.sort(rng.choice(40_000, 500, replace=False))
    series = pd.Series(fbm(40_000, 0.85, seed=0)[0][rows], rows / 7)
    found = estimate_hurst(series, model=model, over_time=model == "pure")
    assert found.low < 0.85 < found.high < found.low + 0.15
    assert "uneven" in found.notes[-1]
    assert estimate_hurst(series, model="pure", spacing="rows").high < 0.85
    assert found.analysed.index.equals(series.index)
    with pytest.raises(InputError, match="evenly spaced"):
        estimate_hurst(series, method="dfa")


def test_white_noise_at_uneven_times_stays_white():
    found = estimate_hurst(pd.Series(WHITE[1, :400], np.abs(WHITE[0, :400]).cumsum()))
    assert found.kind == "noise"
    assert found.low < 0.5 < found.high


@pytest.mark.parametrize("hurst", [0.1, 0.5])
def test_realised_variance_has_its_true_roughness(hurst):
    rng = np.random.default_rng(0)
    found = [estimate_hurst(realised_variance(1500, hurst, rng), kind="variance") for _ in range(8)]
    assert np.mean([each.hurst for each in found]) == pytest.approx(hurst, abs=0.05)
    assert abs(np.mean([each.pure.hurst for each in found]) - hurst) > 0.08
    if hurst == 0.5:
        assert np.mean([each.noise for each in found]) == pytest.approx((2 / 78) ** 0.5, rel=0.1)


def test_a_positive_series_is_not_thereby_a_price():
    position = estimate_hurst(pd.Series(400 + WALK[:200], name="POSITION_X"))
    assert (position.kind, position.logarithms) == ("path", False)
    flow = np.exp(3 + 0.3 * lfilter([1], [1, -0.92], WHITE.ravel()))
    river = estimate_hurst(flow)
    assert river.kind != "prices"
    assert "analysed in logarithms" in str(river)
    assert "price" not in str(river)
    assert river.analysed.iloc[:, 0].to_numpy() == pytest.approx(np.log(flow))
    assert "`logarithms`" in estimate_hurst(flow, kind="noise").notes[-1]
    in_logs = estimate_hurst(flow, kind="noise", logarithms=True)
    assert in_logs.low < 0.5 < in_logs.high
    assert estimate_hurst(pd.Series(400 + WALK[:200], name="Adj Close")).kind == "prices"
    assert estimate_hurst(pd.Series(flow, name="rv5")).kind == "variance"


@pytest.mark.parametrize("n", [32, 33, 129, 130])
@pytest.mark.parametrize("kind", ["noise", "path"])
def test_the_shortest_series_get_wide_intervals(n, kind):
    found = estimate_hurst((WHITE[1] if kind == "noise" else WALK)[:n], kind=kind)
    assert found.low < 0.5 < found.high
    assert found.high - found.low > 2 / n**0.5


@pytest.mark.parametrize("options", [{}, {"method": "whittle"}, {"model": "pure", "compare": True}])
def test_the_plot_shows_the_logarithms_and_the_evidence(options):
    figure = plot(estimate_hurst(np.exp(0.02 * WALK[:300]), kind="prices", **options))
    series, spectrum = figure.axes[:2]
    assert series.lines[0].get_ydata() == pytest.approx(0.02 * WALK[:300])
    assert "Pure fractional noise" in spectrum.get_legend_handles_labels()[1]


def test_index_volatility_is_rough_with_its_error_allowed_for(reference_data):
    variance = pd.read_csv(reference_data / "real" / "spx_realized_variance.csv").iloc[:, 1]
    found = estimate_hurst(variance, kind="variance")
    assert 0.03 < found.low < found.high < 0.25
    assert found.noise > 0.2


def test_squared_returns_are_not_detected_as_a_rough_path():
    from arch.data import sp500

    squares = np.diff(np.log(sp500.load()["Close"].to_numpy())) ** 2
    with pytest.raises(InputError, match="persistent noise or a rough path"):
        estimate_hurst(squares, outliers="keep")


def test_a_stale_walk_that_starts_below_zero_has_no_stray_zeros():
    walk = np.r_[-0.5, np.abs(np.random.default_rng(0).normal(size=300).cumsum())]
    assert estimate_hurst(walk.repeat(3), model="pure", outliers="keep").kind == "path"
