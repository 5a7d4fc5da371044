import numpy as np
import pandas as pd
import pytest
from arch.data import sp500
from scipy import stats

from noisefit import Backtest, InputError, fit_volatility
from noisefit.volatility import coverage
from noisefit.volatility.backtest import backtest
from noisefit.volatility.market import read_market


def test_kupiec_is_the_g_test_and_christoffersen_adds_that_of_independence():
    breaches = np.random.default_rng(0).random(1000) < 0.07
    g_test = {"lambda_": "log-likelihood"}
    rate = stats.power_divergence([breaches.sum(), (~breaches).sum()], [50, 950], **g_test)
    pairs = pd.crosstab(breaches[:-1], breaches[1:])
    independence = stats.chi2_contingency(pairs, correction=False, **g_test)
    assert coverage.kupiec(breaches, 0.95) == pytest.approx(rate.pvalue)
    joint = stats.chi2.sf(rate.statistic + independence.statistic, 2)
    assert coverage.christoffersen(breaches, 0.95) == pytest.approx(joint)


def test_clustered_breaches_fail_though_their_number_is_right():
    clustered = np.arange(1000) % 200 < 10
    assert coverage.kupiec(clustered, 0.95) > 0.99
    assert coverage.coverage_test(clustered, 0.95) < 1e-6
    assert coverage.christoffersen(np.zeros(250, bool), 0.99) == pytest.approx(0.99**250)
    assert coverage.coverage_test(np.ones(250, bool), 0.99) < 1e-6


@pytest.mark.parametrize(("days", "level"), [(500, 0.95), (750, 0.99)])
def test_both_tests_reject_a_true_model_one_time_in_twenty(days, level):
    chances = np.random.default_rng(0).random((1000, days))
    counts = [coverage.coverage_test(row < 1 - level, level) < 0.05 for row in chances]
    depths = [coverage.shortfall_test(row, level) < 0.05 for row in chances]
    np.testing.assert_allclose([np.mean(counts), np.mean(depths)], 0.05, atol=0.018)


def test_the_shortfall_test_sees_deep_breaches_whose_number_is_right():
    chances = (np.random.default_rng(0).permutation(2000) + 0.5) / 2000
    deep = np.where(chances < 0.025, chances / 50, chances)
    assert coverage.shortfall_test(chances, 0.975) > 0.5
    assert coverage.shortfall_test(deep, 0.975) < 0.001


def test_the_traffic_light_has_basels_zones():
    zones = [coverage.traffic_light(np.arange(600)[::-1] < k) for k in (4, 5, 9, 10)]
    assert zones == ["green", "yellow", "yellow", "red"]
    assert coverage.traffic_light(np.arange(600) < 300) == "green"


def test_the_standard_error_allows_for_dependence():
    noise = np.random.default_rng(0).standard_normal(50_001)
    found = coverage.standard_error(noise[1:] + noise[:-1])
    assert found == pytest.approx(2 / 50_000**0.5, rel=0.05)


@pytest.mark.parametrize(
    ("breaches", "words"),
    [(10, "10, with 10 due, which passes"), (25, "understates"), (2, "overstates")],
)
def test_the_verdict_says_which_way_a_forecast_errs(breaches, words):
    returns = np.zeros(1000)
    returns[np.linspace(0, 999, breaches).astype(int)] = -2
    risks = {f"{name}_{level}": -1.0 for name in ("quantile", "tail") for level in (95, 99)}
    table = {"model": "heston", "time": range(1000), "return": returns, "pit": 0.5, **risks}
    assert words in Backtest(pd.DataFrame(table)).verdict()[2]


@pytest.mark.parametrize("days", [1, 3])
def test_no_forecast_sees_its_future(bars, days):
    table = bars[["Close", "measured"]][:241].reset_index(drop=True)
    table.loc[150:154] = np.nan
    changed = table * np.where(np.arange(241) >= 220, 0.7, 1.0)[:, None]
    options = {"days": days, "scored": 100, "refit_every": 60}
    markets = (read_market(t, realized="measured", outliers="keep") for t in (table, changed))
    first, second = (backtest(m, ["pool", "log-har"], **options).forecasts for m in markets)
    assert first.notna().all(axis=None)
    assert not first["time"].between(150, 154 + days).any()
    known = first["time"] < 220 + days
    for name in ("quantile_99", "realized_forecast"):
        np.testing.assert_allclose(first[name][known], second[name][known], rtol=1e-9)
        assert (first[name][~known] != second[name][~known]).all()


@pytest.mark.parametrize("side", ["long", "short"])
def test_at_a_constant_volatility_both_horizons_give_the_normal_figures(side):
    returns = np.random.default_rng(1).normal(0, 0.01, 1500)
    market, sign = read_market(returns, kind="log-returns"), -1 if side == "long" else 1
    for days in (1, 5):
        test = backtest(market, ["garch-t"], days=days, levels=[0.975], side=side)
        means, sd = test.forecasts.mean(numeric_only=True), 0.01 * days**0.5
        assert means["quantile_97.5"] == pytest.approx(sign * 1.96 * sd, rel=0.06)
        assert means["tail_97.5"] == pytest.approx(sign * 2.338 * sd, rel=0.08)
        assert means["variance"] == pytest.approx(sd**2, rel=0.1)
        assert test.forecasts["return"].sum() == pytest.approx(returns[750:].sum())
        assert not test.summary["rejected_97.5"].item()


def test_on_the_sp500_after_2008_the_default_scores_best_and_ranges_help():
    bars, scores = sp500.load(), {}
    for name, data in {"closes": bars["Close"], "ranges": bars}.items():
        models = ["pool", "gjr-skew-t", "egarch-skew-t", "garch-t"]
        summary = backtest(read_market(data), models, scored=2500, refit_every=1250).summary
        assert summary["log_score"].idxmax() == "pool"
        assert not summary.loc["pool", "rejected_99"]
        assert summary.loc["garch-t", "rejected_99"]
        scores[name] = summary.loc["pool", "log_score"]
    assert scores["ranges"] > scores["closes"] + 0.005


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 100}, "20 separate spans"),
        ({"scored": 890}, "`scored`"),
        ({"levels": [99]}, "`level`"),
        ({"side": "both"}, "`side`"),
        ({"models": []}, "`models`"),
        ({"models": ["gjr-t", "har"]}, "har needs"),
        ({"window": 10}, "`window`"),
    ],
)
def test_unusable_requests_are_refused(fit, options, message):
    with pytest.raises(InputError, match=message):
        fit.backtest(**options)


def test_ranges_that_start_late_cost_only_the_rivals_that_need_them(bars):
    table = bars[["High", "Low", "Close"]].copy()
    table.iloc[:700, :2] = np.nan
    test = fit_volatility(table, ess=20, seed=0).backtest(models=["pool", "har", "gjr-t"])
    assert list(test.summary.index) == ["pool", "gjr-t"]
    assert "HAR is left out" in str(test)


def test_basels_light_counts_the_breaches_at_99_per_cent_whatever_the_level(fit):
    options = {"models": ["garch-t"], "scored": 250}
    count = fit.backtest(levels=[0.99], **options).summary["breaches_99"].iloc[0]
    assert count > 0
    assert f"had {count} beyond the 99%" in str(fit.backtest(levels=[0.975], **options))
