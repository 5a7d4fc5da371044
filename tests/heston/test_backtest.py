import numpy as np
import pandas as pd
import pytest
from arch import arch_model
from arch.data import sp500
from scipy import stats

from noisefit.heston.backtest import Backtest, backtest
from noisefit.heston.coverage import christoffersen, kupiec, standard_error
from noisefit.heston.forecasters import RIVALS, forecaster
from noisefit.heston.model import DAY
from noisefit.heston.prices import to_steps


def test_kupiec_is_the_g_test_and_christoffersen_adds_that_of_independence():
    breaches = np.random.default_rng(0).random(1000) < 0.07
    g_test = {"lambda_": "log-likelihood"}
    rate = stats.power_divergence([breaches.sum(), (~breaches).sum()], [50, 950], **g_test)
    pairs = pd.crosstab(breaches[:-1], breaches[1:])
    independence = stats.chi2_contingency(pairs, correction=False, **g_test)
    assert kupiec(breaches, 0.95) == pytest.approx(rate.pvalue)
    joint = stats.chi2.sf(rate.statistic + independence.statistic, 2)
    assert christoffersen(breaches, 0.95) == pytest.approx(joint)


def test_clustered_breaches_fail_christoffersen_alone_and_none_at_all_is_defined():
    clustered = np.arange(1000) % 200 < 10
    assert kupiec(clustered, 0.95) > 0.99
    assert christoffersen(clustered, 0.95) < 1e-6
    assert christoffersen(np.zeros(250, bool), 0.99) == pytest.approx(0.99**250)


def test_the_standard_error_allows_for_dependence():
    noise = np.random.default_rng(0).standard_normal(50_001)
    assert standard_error(noise[1:] + noise[:-1]) == pytest.approx(2 / 50_000**0.5, rel=0.05)


@pytest.mark.parametrize("model", ["elastic-skew-t", *RIVALS])
def test_score_quantile_and_shortfall_describe_one_distribution(model, oracle_returns):
    past = oracle_returns[:120]

    def forecast(r):
        return forecaster(model, DAY)(past, np.array([r])).iloc[0]

    quantile = forecast(0.0)["quantile_95"]
    left, right = forecast(quantile - 1e-5), forecast(quantile + 1e-5)
    assert (left["pit"] + right["pit"]) / 2 == pytest.approx(0.05, abs=1e-5)
    slope = (right["pit"] - left["pit"]) / 2e-5
    assert np.log(slope) == pytest.approx(left["log_score"], abs=0.01)
    between = (0.05 * left["tail_95"] - 0.01 * left["tail_99"]) / 0.04
    assert left["tail_99"] < left["quantile_99"] < between < left["quantile_95"]


def test_the_garch_recursion_continues_that_of_arch(oracle_returns):
    returns = oracle_returns[:600]
    unit = returns[:500].std()
    fit = arch_model(returns / unit, o=1, dist="t").fit(last_obs=500, disp="off")
    sd = np.sqrt(fit.forecast(start=499).variance.to_numpy()[:-1, 0])
    quantile = fit.params["mu"] + sd * fit.model.distribution.ppf(0.01, [fit.params["nu"]])
    found = forecaster("gjr-t", DAY)(returns[:500], returns[500:])
    np.testing.assert_allclose(found["quantile_99"], unit * quantile, rtol=1e-3)


@pytest.mark.parametrize(
    ("breaches", "words"),
    [(10, "10, with 10 due, which passes"), (25, "understates"), (2, "overstates")],
)
def test_the_verdict_says_which_way_a_forecast_errs(breaches, words):
    returns = np.zeros(1000)
    returns[np.linspace(0, 999, breaches).astype(int)] = -2
    risks = {f"{name}_{level}": -1.0 for name in ("quantile", "tail") for level in (95, 99)}
    table = {"model": "heston", "time": range(1000), "return": returns, "log_score": 0.0, **risks}
    assert words in Backtest(pd.DataFrame(table)).verdict()[2]


def test_no_forecast_sees_its_future(oracle_prices):
    prices = oracle_prices[:201].copy()
    prices[150:155] = np.nan
    changed = prices * np.where(np.arange(201) >= 190, 0.7, 1.0)
    options = {"models": ["elastic", *RIVALS], "scored": 80, "refit_every": 40}
    first, second = (backtest(to_steps(p), **options).forecasts for p in (prices, changed))
    assert first.notna().all(axis=None)
    assert 155 not in first["time"].to_numpy()
    known = first["time"] <= 190
    np.testing.assert_allclose(first["quantile_99"][known], second["quantile_99"][known], rtol=1e-4)
    assert (first["quantile_99"][~known] != second["quantile_99"][~known]).all()


def test_on_the_sp500_after_2008_the_default_scores_best_and_keeps_both_levels():
    steps = to_steps(sp500.load()["Adj Close"])
    scored = len(steps.single_steps()["2009":])
    summary = backtest(steps, scored=scored, refit_every=1260).summary
    assert summary["log_score"].idxmax() == "elastic-skew-t"
    assert not summary.loc["elastic-skew-t", ["rejected_95", "rejected_99"]].any()
    assert summary.loc["garch-t", "rejected_99"]
