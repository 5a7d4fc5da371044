import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from noisefit import InputError, fgn, fit_heston, fit_volatility, load_fit, plot, save_fit
from noisefit.volatility.market import read_market

QUICK = {"ess": 30, "seed": 0}
OHLC = ["Open", "High", "Low", "Close"]


def priced(returns, index=None):
    return pd.DataFrame(100 * np.exp(np.cumsum(returns, axis=0)), index).squeeze()


@pytest.mark.parametrize("hurst", [0.1, 0.5])
def test_h_is_found_through_averaging_and_measurement_error(hurst):
    """Log variance is exact fBm at 78 points a day, and each point gives one return."""
    days, rng = 1500, np.random.default_rng(0)
    logs = np.ravel(fgn(78 * days, hurst, seed=rng)).cumsum()
    logs *= (0.5 if hurst < 0.3 else 0.12) / np.diff(logs[::78]).std()
    moves = (0.001 * np.exp((logs - logs.mean()) / 2) * rng.normal(size=len(logs))).reshape(-1, 78)
    found = fit_volatility(priced(moves.sum(axis=1)), realized=(moves**2).sum(axis=1), **QUICK)
    assert found.parameters.loc["H", "mean"] == pytest.approx(hurst, abs=0.06)
    assert ("Volatility is rough" in str(found)) == (hurst < 0.3)


@pytest.mark.parametrize("model", ["pool", "egarch-skew-t"])
def test_rows_before_the_fitted_window_start_from_their_own_volatility(model):
    sds = np.full(2900, 0.01)
    sds[370:460] = 0.05  # where the last 2,520 returns begin
    prices = priced(np.random.default_rng(0).normal(0, sds))
    first = fit_volatility(prices, model=model, **QUICK).volatility["expected"].iloc[:20]
    assert first.mean() < 1.3 * 0.01 * np.sqrt(252)


def test_ranges_sharpen_the_volatility_and_are_named(fit, bars):
    ranged = fit_volatility(bars[OHLC], **QUICK)
    truth = np.log(bars["measured"].shift(-1) * 252) / 2
    errors = [(np.log(one.volatility["median"]) - truth).std() for one in (ranged, fit)]
    assert errors[0] < 0.9 * errors[1]
    assert 'The range of each bar, from "Open", "High", "Low" and "Close"' in str(ranged)
    measures = ranged.market.history.measures
    assert 0.65 < np.mean(measures / bars["measured"][1:]) < 1  # 26 prices miss the extremes


def test_the_day_after_a_break_the_risk_is_high(bars):
    returns = np.r_[np.diff(np.log(bars["Close"][:601])) / 15, -0.15]
    before = fit_volatility(priced(returns[:-1]), **QUICK)
    for after in (
        fit_volatility(priced(returns), **QUICK),
        before.update(priced(returns).iloc[-1]),
    ):
        assert after.forecast(1).value_at_risk() > 0.03
        assert after.diagnostics["cautions"][0].startswith("The last move, -13.9% at 600")
    assert before.forecast(1).value_at_risk() < 0.004


def test_a_split_is_named_behind_a_larger_move(bars):
    prices = bars["Close"] * np.select(
        [np.arange(900) >= 500, np.arange(900) >= 495], [0.3, 0.45], 1
    )
    (caution,) = read_market(prices, outliers="keep").cautions
    assert str(prices.index[495].date()) in caution
    assert f"{prices.index[500].date()} (like a 3-for-2 split)" in caution


def test_an_update_is_the_filter_moved_on(bars, tmp_path):
    table = bars[OHLC][:320]
    old = fit_volatility(table[:300], **QUICK)
    save_fit(old, tmp_path / "fit.safetensors")
    by_day = load_fit(tmp_path / "fit.safetensors")
    for time in table.index[300:303]:
        by_day = by_day.update(table.loc[time])
    at_once = old.update(table[290:303][::-1])
    pd.testing.assert_frame_equal(by_day.volatility, at_once.volatility, check_freq=False)
    np.testing.assert_array_equal(by_day.forecast(2).prices, at_once.forecast(2).prices)
    assert by_day.parameters.equals(old.parameters)
    np.testing.assert_allclose(at_once.volatility[:300], old.volatility)
    assert (old.today.name, at_once.today.name) == tuple(table.index[[299, 302]])
    assert old.update({"Close": table["Close"].iloc[300]}).today.name == table.index[300]
    for rows, message in ((table[["High", "Low"]], 'need "Close"'), ([-1.0], "positive")):
        with pytest.raises(InputError, match=message):
            old.update(rows)


@pytest.mark.parametrize("kind", ["heston", "volatility", "portfolio"])
def test_fits_print_plot_and_come_back_from_a_file(bars, kind, tmp_path):
    prices = bars["Close"][:80]
    if kind == "heston":
        fit = fit_heston(prices, prior={"rho": (-0.9, -0.3)}, paths=32, **QUICK)
    elif kind == "volatility":
        fit = fit_volatility(prices.to_numpy(), model="rough", **QUICK)
    else:
        fit = fit_volatility(bars[:80], weights={"Open": 1, "Close": -0.5}, **QUICK)
    save_fit(fit, tmp_path / "fit")
    again = load_fit(tmp_path / "fit")
    assert repr(again) == repr(fit)
    assert "% a year" in repr(fit)
    assert len(repr(fit)) < 2500
    forecasts = [one.forecast(2, paths=1000) for one in (fit, again)]
    np.testing.assert_array_equal(forecasts[0].prices, forecasts[1].prices)
    assert "99% value at risk" in repr(forecasts[0])
    assert isinstance(plot(again), Figure)


def test_a_portfolios_risk_and_shares_follow_a_change_of_correlation():
    rng, weights, sds = np.random.default_rng(0), np.array([0.6, 0.4, -0.3]), [0.01, 0.02, 0.01]
    correlation = np.array([[1, 0.85, 0.5], [0.85, 1, 0.4], [0.5, 0.4, 1]])
    late = rng.multivariate_normal(np.zeros(3), correlation, 400)
    prices = priced(np.vstack([rng.normal(size=(500, 3)), late]) * sds).set_axis([*"ABC"], axis=1)
    fit = fit_volatility(prices, weights="a=0.6, B=40%, C=-0.3", **QUICK)
    covariance = correlation * np.outer(sds, sds)
    parts = weights * (covariance @ weights)
    forecast = fit.forecast(1)
    assert forecast.value_at_risk(0.975) == pytest.approx(1.96 * parts.sum() ** 0.5, rel=0.15)
    np.testing.assert_allclose(fit.positions["share"], parts / parts.sum(), atol=0.08)
    np.testing.assert_allclose(fit.correlation, correlation, atol=0.2)
    total = forecast.contributions(0.975).sum()
    assert total["expected_shortfall"] == pytest.approx(forecast.expected_shortfall(0.975))
    scored = fit.backtest(models=["pool", "dcc"], scored=300).forecasts
    np.testing.assert_allclose(scored.groupby("model")["variance"].mean(), parts.sum(), rtol=0.15)

    long = prices.stack().swaplevel().sort_index()
    same = read_market(long, weights=fit.positions["weight"]).history
    np.testing.assert_array_equal(same.holdings, fit.market.history.holdings)


def test_one_asset_at_full_weight_and_a_near_hedge(fit, bars):
    noise = np.exp(np.random.default_rng(0).normal(0, 0.0005, 900).cumsum())
    twins = pd.DataFrame({"A": bars["Close"], "B": bars["Close"] * noise})
    alone, hedged = (fit_volatility(twins, weights=w, **QUICK) for w in ("A=1", "A=1,B=-1"))
    assert alone.today["expected"] == pytest.approx(fit.today["expected"], rel=0.05)
    assert hedged.today["expected"] == pytest.approx(0.0005 * 252**0.5, rel=0.2)


def test_the_night_and_the_pattern_of_the_day_are_allowed_for():
    days = pd.bdate_range("2024-01-08", periods=160)
    times = pd.DatetimeIndex([day + pd.Timedelta(hours=h) for day in days for h in range(10, 17)])
    sizes = np.array([5, 2, 1, 0.7, 0.7, 1, 1.5]) / 1000
    prices = priced(np.random.default_rng(0).normal(0, np.tile(sizes, 160)), times)
    at_the_close = fit_volatility(prices, **QUICK)
    moves = np.diff(np.log(at_the_close.forecast(7, paths=20_000).prices), axis=1)
    np.testing.assert_allclose(moves.std(axis=0), sizes, rtol=0.25)
    assert at_the_close.today["expected"] == pytest.approx((252 * sizes @ sizes) ** 0.5, rel=0.15)
    assert at_the_close.diagnostics["cautions"] == []
    scored = at_the_close.backtest(models="pool", refit_every=600).forecasts
    nights = scored[scored["time"].dt.hour == 10]
    assert np.mean(nights["return"] < nights["quantile_95"]) < 0.13


def test_coarse_ticks_do_not_inflate_the_volatility():
    truth = 0.08 * np.exp(np.random.default_rng(3).normal(0, 0.02, 1000).cumsum())
    quoted = pd.Series(truth.round(2), pd.bdate_range("2020-01-06", periods=1000))
    fit = fit_volatility(quoted, **QUICK)
    assert np.diff(np.log(quoted)).std() > 0.035
    assert fit.diagnostics["periods_per_year"] == 252
    assert fit.volatility["expected"].median() == pytest.approx(0.02 * 252**0.5, rel=0.25)
    prices = fit.forecast(10, paths=1000).prices
    np.testing.assert_allclose(prices, prices.round(2), atol=1e-12)
    with pytest.raises(InputError, match="ticks"):
        fit.backtest()


@pytest.mark.parametrize("lag", [0, 1])
def test_ten_days_risk_allows_for_a_market_that_closes_a_day_behind(lag):
    rng = np.random.default_rng(0)
    news = rng.normal(size=2001)
    common = np.column_stack([news[1:], news[1 - lag : 2001 - lag]])
    prices = priced(0.01 * (0.8 * common + 0.6 * rng.normal(size=(2000, 2))))
    found = fit_volatility(prices, weights={0: 0.5, 1: 0.5}, model="dcc", **QUICK)
    sd = 0.01 * np.sqrt(10 * 0.5 + (10 - lag) * 0.32)
    assert found.forecast(10, paths=20_000).value_at_risk() == pytest.approx(2.3 * sd, rel=0.1)
    tested = found.backtest(10, models=["dcc"], refit_every=500).forecasts
    assert tested["variance"].mean() ** 0.5 == pytest.approx(sd, rel=0.1)
    assert ("different hours" in str(found)) == bool(lag)


def test_a_fund_with_smoothed_returns_has_the_ten_day_risk_of_its_true_law():
    returns = lfilter([0.005], [1, -0.4], np.random.default_rng(0).normal(size=2500))
    fit = fit_volatility(np.exp(returns.cumsum()), model="garch-t", ess=20, seed=0)
    sd = 0.005 * np.sqrt(np.sum(toeplitz(0.4 ** np.arange(10))) / (1 - 0.4**2))
    assert fit.forecast(10).value_at_risk(0.99) == pytest.approx(2.326 * sd, rel=0.12)
    assert "widened" in " ".join(fit.diagnostics["cautions"])


def test_widening_leaves_a_fund_s_drift_as_it_is():
    returns = 0.001 + lfilter([0.001], [1, -0.6], np.random.default_rng(0).normal(size=1500))
    fit = fit_volatility(np.exp(returns.cumsum()), model="garch-t", drift=True, ess=20, seed=0)
    prices = fit.forecast(10, paths=5000).prices
    assert np.log(prices[:, -1] / prices[:, 0]).mean() == pytest.approx(0.01, rel=0.15)
    tested = fit.backtest(10, models=["garch-t"], refit_every=1000).forecasts
    assert tested["pit"].mean() == pytest.approx(0.5, abs=0.12)
