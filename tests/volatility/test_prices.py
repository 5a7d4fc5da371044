import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noisefit.core.errors import InputError
from noisefit.volatility.market import read_market
from noisefit.volatility.prices import MOST_STEPS


def to_steps(prices, **options):
    return read_market(prices, **options).steps


def walk(times):
    moves = np.random.default_rng(0).normal(0, 0.01, len(times))
    return pd.Series(100 * np.exp(np.cumsum(moves)), index=times)


WEEKDAYS = pd.bdate_range("2020-01-06", periods=400)
HOLIDAYS = WEEKDAYS[[20, 74, 75, 130, 200, 260, 261, 330]]
CLEAN = walk(WEEKDAYS.difference(HOLIDAYS))
SESSIONS = pd.DatetimeIndex(
    [d + pd.Timedelta(hours=h) for d in WEEKDAYS[:40] for h in range(9, 16)]
)


@pytest.mark.parametrize(
    ("times", "periods"),
    [
        (CLEAN.index, 252),
        (pd.bdate_range("2020", periods=300, freq="C", weekmask="Sun Mon Tue Wed Thu"), 252),
        (pd.date_range("2020", periods=300, tz="Europe/London"), 365),
        (pd.date_range("2020", periods=100, freq="W-FRI"), 52),
        (pd.date_range("2020", periods=60, freq="BME"), 12),
        (pd.period_range("2020", periods=60, freq="M"), 12),
        (pd.date_range("2020", periods=60, freq="10D"), 36.5),
        (pd.date_range("2020", periods=900, freq="h"), 24 * 365),
        (SESSIONS, 7 * 252),
        (pd.RangeIndex(100), 252),
    ],
)
def test_periods_per_year_come_from_the_dates(times, periods):
    steps = to_steps(walk(times))
    assert steps.periods_per_year == periods
    assert f"{periods:,g} periods" in steps.notes[0]
    np.testing.assert_allclose(steps.returns, np.diff(np.log(walk(times))))


def test_periods_per_year_can_be_set():
    assert to_steps(CLEAN, periods_per_year=260).dt == 1 / 260


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.reindex(WEEKDAYS),
        CLEAN.reindex(WEEKDAYS).ffill(),
        CLEAN.asfreq("D"),
        CLEAN.asfreq("D").ffill(),
        CLEAN.iloc[::-1],
        CLEAN.to_frame(),
        CLEAN.astype("Float64").reindex(WEEKDAYS),
        CLEAN.set_axis(CLEAN.index.date),
        CLEAN.set_axis(CLEAN.index.strftime("%Y-%m-%d")).iloc[::-1],
        pd.concat([CLEAN.iloc[:200], CLEAN.iloc[150:]]),
        CLEAN.to_list(),
    ],
)
def test_however_it_was_saved_a_series_gives_the_same_steps(saved):
    steps = to_steps(saved)
    assert steps.periods_per_year == 252
    np.testing.assert_array_equal(steps.returns, np.diff(np.log(CLEAN)))


def test_a_missing_month_is_not_one_huge_day():
    prices = walk(WEEKDAYS)
    steps = to_steps(prices.drop(WEEKDAYS[100:124]))
    assert np.flatnonzero(np.isnan(steps.returns)).tolist() == list(range(99, 123))
    assert steps.returns[123] == pytest.approx(np.log(prices.iloc[124] / prices.iloc[99]) / 5)
    assert WEEKDAYS[124] not in steps.single_steps().index


@settings(max_examples=20)
@given(st.integers(0, 1000), st.floats(0.0, 0.5), st.booleans())
def test_missing_rows_leave_the_annual_variance_alone(seed, share, dated):
    prices = walk(pd.bdate_range("2000", periods=4000))
    prices[np.random.default_rng(seed).random(4000) < share] = np.nan
    steps = to_steps(prices.dropna() if dated else prices.to_numpy())
    assert np.nanmean(steps.returns**2) / steps.dt == pytest.approx(252e-4, rel=0.13)


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        (CLEAN.mask(CLEAN.index == "2020-04-21", -37.63), "on 2020-04-21 is -37.63"),
        (CLEAN.mask(CLEAN.index == "2020-04-21", 0.0), "on 2020-04-21 is 0"),
        ([1.0, 2.0, np.inf] * 20, "at 2 is inf"),
        (CLEAN.iloc[:30], "at least 30 price changes; these 30 rows have 29"),
        ([5.0] * 100, "have 0"),
        ([], "0 full rows"),
        (np.ones((50, 2)), "one column"),
        (["a"] * 50, "numbers"),
        (pd.concat([CLEAN, 2 * CLEAN]), "first 2020-01-06, so this may be several"),
        (CLEAN.set_axis(CLEAN.index.strftime("01/%m/%Y")), "does not give their order"),
        (
            CLEAN.set_axis(CLEAN.index.where(CLEAN.index != "2020-01-08")),
            "Row 3 has a value and no time",
        ),
        (walk(range(MOST_STEPS + 2)), "at most 30,000"),
    ],
)
def test_unusable_prices_are_refused_with_the_cause(prices, message):
    with pytest.raises(InputError, match=message):
        to_steps(prices)


def test_a_bad_tick_is_asked_about_and_a_crash_is_not():
    tick = CLEAN.copy()
    tick.iloc[100] /= 10
    with pytest.raises(InputError, match=f"{tick.index[100].date()}.*`outliers`"):
        to_steps(tick)
    assert to_steps(tick, outliers="drop").prices.equals(CLEAN.drop(CLEAN.index[100]))
    assert np.nanmin(to_steps(tick, outliers="keep").returns) < -2
    crash = CLEAN * np.where(np.arange(len(CLEAN)) < 100, 1, 0.7)
    assert len(to_steps(crash).prices) == len(CLEAN)


def test_compact_integer_dates_give_the_order():
    compact = CLEAN.set_axis(CLEAN.index.strftime("%Y%m%d").astype(int))[::-1]
    assert np.array_equal(to_steps(compact).returns, to_steps(CLEAN).returns)


def test_a_peg_that_breaks_is_one_move_and_a_halt_is_spread_out():
    halted = CLEAN.copy()
    halted.iloc[100:130] = halted.iloc[99]
    assert np.nanmax(np.abs(to_steps(halted).returns)) < 0.04
    pegged = read_market(CLEAN.where(np.arange(len(CLEAN)) >= 300, 1.2 * CLEAN.iloc[300]))
    assert np.nanmin(pegged.steps.returns) == pytest.approx(-np.log(1.2))
    assert "-16.7%" in pegged.cautions[0]
    assert "frozen from 2020-01-06" in pegged.cautions[1]


SIMPLE, LOGS = CLEAN.pct_change(), np.log(CLEAN).diff()


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (SIMPLE, {}),
        (100 * SIMPLE.dropna(), {}),
        (SIMPLE.dropna().to_numpy(), {"kind": "returns"}),
        (LOGS.rename("log return"), {}),
        (100 * LOGS[::-1], {"kind": "log-returns"}),
        ((100 * SIMPLE).rename("return (%)"), {}),
        (SIMPLE.rename("pct_change"), {}),
        ((100 * SIMPLE).rename("pct_change"), {}),
    ],
)
def test_returns_in_any_form_give_the_steps_of_their_prices(values, options):
    market = read_market(values, **{"kind": None} | options)
    np.testing.assert_allclose(market.steps.returns, LOGS.dropna(), atol=1e-12)
    assert "The values are read as" in market.described()[-1]


def test_a_missing_return_does_not_shrink_the_next():
    returns = to_steps(LOGS.drop(LOGS.index[100:110]), kind="log-returns").returns
    np.testing.assert_allclose(returns[~np.isnan(returns)], LOGS.drop(LOGS.index[100:110])[1:])


PAIR = pd.DataFrame({"A": CLEAN, "B": CLEAN[::-1].to_numpy(), "cash": 1.0})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (15 * SIMPLE, {}, "Set `units`"),
        (SIMPLE.rename("Change %"), {}, "Set `units`"),  # a spreadsheet's cells in per cent
        (SIMPLE.mask(SIMPLE.max() == SIMPLE, 9.0), {"kind": "returns"}, "Set `units`"),
        (1 + SIMPLE, {}, "gross returns"),
        (PAIR.assign(B=PAIR["B"][:-30]), {"weights": "A=0.5,B=0.5"}, '"B" has no value after'),
        (SIMPLE.mask(SIMPLE.min() == SIMPLE, -0.4), {}, "how they compound"),
        (
            SIMPLE.mask(SIMPLE.min() == SIMPLE, -1),
            {"kind": "returns", "units": "shares"},
            "everything",
        ),
        (SIMPLE, {"kind": "prices"}, "look like returns"),
        (CLEAN, {"units": "percent"}, "Set `kind`"),
        (CLEAN, {"periods_per_year": 1e300}, "`periods_per_year`"),
        (CLEAN, {"realized": np.ones(5)}, "a value for each"),
        (CLEAN, {"realized": np.log(CLEAN / 1000)}, "negative"),
        (PAIR, {}, "`weights`"),
        (PAIR, {"realized": "rv"}, "none of"),
        (PAIR, {"weights": "A=1,Z=1"}, '"Z", which is none of'),
        (PAIR, {"weights": "A=0,5"}, "names and numbers"),
        (PAIR, {"weights": "A=1,a=1"}, "twice"),
        (PAIR, {"weights": {"A": 60, "B": 40}}, "shares of the capital"),
        (PAIR, {"weights": [0.5, 0.5]}, "by name"),
        (PAIR, {"weights": "A=0.5,cash=0.5"}, "hardly ever moves"),
    ],
)
def test_what_is_unclear_is_asked(data, options, message):
    with pytest.raises(InputError, match=message):
        read_market(data, **{"kind": None} | options)


def test_realised_volatility_is_not_taken_for_variance(bars):
    with pytest.raises(InputError, match="Give its square"):
        read_market(bars["Close"], realized=100 * bars["measured"] ** 0.5)


def test_tomorrows_realised_variance_is_refused_and_yesterdays_is_not(bars):
    measured = np.log(bars["High"] / bars["Low"]) ** 2
    assert read_market(bars["Close"], realized=measured.shift(1)).history.has_measures
    with pytest.raises(InputError, match="see the future"):
        read_market(bars["Close"], realized=measured.shift(-1))


def test_bars_use_the_adjusted_close_and_skip_impossible_ranges(bars):
    table = bars.assign(**{"Adj Close": bars["Close"] * np.linspace(0.9, 1, len(bars))})
    table.iloc[10, :3], table.iloc[20, 1] = 0.0, 1.0
    history = read_market(table).history
    np.testing.assert_allclose(history.returns, np.diff(np.log(table["Adj Close"])))
    assert np.flatnonzero(np.isnan(history.measures)).tolist() == [9, 19]


@pytest.mark.parametrize("kind", ["prices", "returns"])
def test_todays_crash_counts_while_one_asset_is_on_holiday(kind):
    table = PAIR[["A", "B"]].assign(B=PAIR["B"][:-3])
    table.iloc[-1, 0] *= 0.9
    data = table if kind == "prices" else table.pct_change(fill_method=None)
    market = read_market(data, kind=kind, weights="A=0.5,B=-0.5")
    assert market.steps.prices.index[-1] == table.index[-1]
    move = table["A"].iloc[-1] / table["A"].iloc[-4] - 1
    assert np.expm1(market.history.returns[-1]) == pytest.approx(0.5 * move)
    assert market.cautions[0].startswith(f'"B" has no value after {PAIR.index[-4].date()}')


def test_returns_across_holidays_halts_and_a_late_start_are_those_of_the_prices():
    table = PAIR[["A", "B"]].copy()
    table.iloc[260:, 0] *= 0.9
    table.iloc[[*range(200), 260, *range(300, 320)], 1] = np.nan
    returns = table.apply(lambda prices: prices.dropna().pct_change())
    priced, given = (
        read_market(data, kind=None, weights="A=0.9,B=-0.4") for data in (table, returns)
    )
    assert np.nanmin(given.history.returns) < -0.07
    np.testing.assert_allclose(given.history.returns, priced.history.returns)
    np.testing.assert_allclose(given.history.holdings, priced.history.holdings)
    assert priced.cautions[0].startswith('"B" starts late, so only the 192 rows')


def test_a_weekend_price_of_one_asset_leaves_the_calendar_of_the_others():
    table = pd.DataFrame({"A": walk(pd.date_range(CLEAN.index[0], "2021-07-18")), "B": CLEAN})
    steps = to_steps(table, weights="A=0.5,B=0.5")
    assert (steps.periods_per_year, steps.prices.index[-1].day_name()) == (252, "Sunday")
    assert np.isfinite(steps.returns).all()


def test_new_rows_may_come_asset_by_asset_and_must_be_like_the_prices():
    table, last = PAIR[["A", "B"]], PAIR[["A", "B"]][-1:]
    old = read_market(table[:-1], weights="A=0.5,B=0.5")
    both = old.appended(last.assign(B=np.nan)).appended(last["B"])
    np.testing.assert_array_equal(both.history.returns, old.appended(last).history.returns)
    with pytest.raises(InputError, match="times the price before"):
        old.appended({"A": 0.01, "B": 0.02})
    with pytest.raises(InputError, match="no price"):
        old.appended(last.set_axis([pd.Timestamp("2001-01-02")]))


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_realised_variance_stamped_at_the_close_joins_that_days_price(bars, zone):
    stamped = bars["measured"].shift(16, freq="h").tz_localize(zone)
    found = read_market(bars["Close"], realized=stamped).history.measures
    np.testing.assert_array_equal(found, bars["measured"].iloc[1:])
