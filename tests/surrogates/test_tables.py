"""`fill_gaps` on long series and tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from noisefit import InputError, fill_gaps, load_fit, plot, save_fit

ROWS = np.arange(1200)
HIDDEN = (ROWS % 97 >= 85) & (ROWS < 1180)
DAY = np.sin(2 * np.pi * ROWS / 24)


def noise(seed, persistence=0.9):
    steps = np.random.default_rng(seed).normal(0, np.sqrt(1 - persistence**2), len(ROWS))
    return lfilter([1], [1, -persistence], steps)


def hourly(values):
    kind = pd.DataFrame if isinstance(values, dict) else pd.Series
    return kind(values, pd.date_range("2024-01-01", periods=len(ROWS), freq="h"))


def rmse(filled, truth):
    return np.sqrt(np.mean((filled.table["mean"] - truth)[HIDDEN] ** 2))


@pytest.fixture(scope="module")
def table():
    truth = hourly({"a": noise(0) + DAY, "b": noise(0) + 0.2 * noise(1, 0), "dead": np.nan})
    hidden = np.c_[HIDDEN, np.roll(HIDDEN, 40), HIDDEN]
    return truth, fill_gaps(truth.mask(hidden), seed=0, check=True)


def test_columns_fill_each_other_with_honest_intervals(table):
    truth, filled = table
    mean, low, high, flags = (filled.table[name] for name in ("mean", "low", "high", "filled"))
    assert mean.columns.equals(truth.columns)
    assert np.sqrt(np.mean((mean - truth)["a"][HIDDEN] ** 2)) < 0.3  # alone it would be 0.65
    assert 0.9 < ((low <= truth) & (truth <= high)).to_numpy()[flags].mean() < 0.99
    assert mean["dead"].isna().all()
    paths = filled.sample(500)
    assert paths.shape == (500, *truth.shape)
    np.testing.assert_allclose(
        paths[:, HIDDEN, 0].std(axis=0), filled.table["sd"]["a"][HIDDEN], rtol=0.3
    )
    check = filled.checks["a"]["gaps"]
    assert check.error < min(check.seasonal_error, check.simple_error) / 2
    assert check.totals_held > 0.7 * check.totals


def test_a_result_prints_plots_and_comes_back_from_a_file(table, tmp_path):
    filled = table[1]
    assert '"a": It has a cycle of a day.' in repr(filled)
    assert len(plot(filled).axes) == 4
    save_fit(filled, tmp_path / "fit")
    loaded = load_fit(tmp_path / "fit")
    assert repr(loaded) == repr(filled)
    np.testing.assert_array_equal(loaded.sample(2), filled.sample(2))


def test_curves_and_categories_help_and_junk_does_no_harm():
    kinds = np.random.default_rng(0).choice(["x", "y", "z"], len(ROWS))
    truth = hourly(noise(1, 0.5) ** 2 + 2 * (kinds == "y") + 0.2 * noise(2) - 3)
    junk = {"walk": noise(3).cumsum(), "flat": 1.0, "hour": ROWS % 24, "none": np.nan}
    useful = {"x": np.where(ROWS % 50 == 7, np.nan, noise(1, 0.5)), "kind": kinds}
    alone, harmed, helped = (
        rmse(fill_gaps(truth.mask(HIDDEN), predictors=given), truth)
        for given in (None, hourly(junk), hourly(junk | useful))
    )
    assert helped < 0.5 * alone
    assert harmed < 1.05 * alone


def test_a_forecast_uses_predictors_only_as_far_as_they_reach():
    x = hourly(noise(0))
    ahead = fill_gaps((x + 0.1 * noise(1))[:-60], predictors=x[:-30], ahead=60).table[-60:]
    assert np.abs(ahead["mean"] - x[-60:])[:30].max() < 0.6
    assert ahead["sd"][-10:].min() > 2 * ahead["sd"][:30].max()


def test_days_and_weeks_that_grow_are_forecast_with_their_trend():
    truth = hourly(np.exp(ROWS / 1200 + 0.4 * DAY - 0.5 * (ROWS % 168 >= 120) + 0.02 * noise(0, 0)))
    filled = fill_gaps(truth[:-72], ahead=72)
    assert "It has cycles of a day and a week." in filled.notes
    assert np.abs(filled.table["mean"] / truth - 1)[-72:].mean() < 0.06  # last week's: 0.13


def test_a_short_series_carries_its_trend_too():
    line = 0.5 * np.arange(60) + np.random.default_rng(0).normal(size=60)
    assert fill_gaps(line, ahead=40).table["mean"].iloc[-1] == pytest.approx(49.5, abs=2)


def test_forecasts_of_random_walks_hold_their_level():
    held = []
    for walk in np.random.default_rng(0).normal(size=(25, 330)).cumsum(axis=1):
        table = fill_gaps(walk[:300], ahead=30, minimum=-np.inf).table[300:]
        held.append((table["low"] <= walk[300:]) & (walk[300:] <= table["high"]))
    assert 0.88 < np.mean(held) < 0.995


def test_dry_hours_stay_dry_and_no_rain_is_invented():
    truth = hourly(3 * (noise(0, 0.8) - 1).clip(0) ** 1.5)
    paths = fill_gaps(truth.mask(HIDDEN), seed=0).sample(400)[:, HIDDEN]
    assert paths.min() == 0
    assert np.mean(paths == 0) == pytest.approx(np.mean(truth == 0), abs=0.06)
    assert paths.mean() == pytest.approx(truth[~HIDDEN].mean(), rel=0.6)
    low, high = np.quantile(paths.sum(axis=1), [0.025, 0.975])
    assert low <= truth[HIDDEN].sum() <= high


def test_nights_are_dark_and_the_spread_follows_the_sun():
    truth = hourly(800 * DAY.round(6).clip(0) * np.exp(0.2 * noise(0)))
    table = fill_gaps(truth.mask(HIDDEN)).table[HIDDEN]
    assert (table["high"][truth == 0] == 0).all()
    assert (
        table["sd"][DAY[HIDDEN] > 0.99].mean()
        > 2 * table["sd"][np.abs(DAY[HIDDEN] - 0.26) < 0.1].mean()
    )


def test_a_percentage_stays_one():
    paths = fill_gaps(hourly((85 + 15 * noise(0)).clip(0, 100)).mask(HIDDEN), seed=0).sample(200)
    assert paths[:, HIDDEN].max() == 100


@pytest.mark.parametrize("sign", [1, -1])
def test_no_path_of_a_meter_turns_back(sign):
    truth = hourly(sign * (1000.1 + noise(0).clip(0).cumsum()))
    filled = fill_gaps(truth.mask(HIDDEN | (ROWS < 5)), ahead=10, seed=0)
    assert np.diff(sign * filled.sample(50)).min() == 0
    assert np.mean(np.abs(filled.table["mean"] - truth)[5:1200]) < 0.1


def test_directions_are_asked_about_and_filled_the_short_way():
    truth = hourly(20 * noise(0) % 360)
    with pytest.raises(InputError, match="`circular` to 360"):
        fill_gaps(truth.mask(HIDDEN))
    filled = fill_gaps(truth.mask(HIDDEN), circular=360, seed=0)
    mean, low, high = (filled.table[name][HIDDEN] for name in ("mean", "low", "high"))
    assert np.abs((mean - truth[HIDDEN] + 180) % 360 - 180).mean() < 15
    assert np.mean((truth[HIDDEN] - low) % 360 <= (high - low) % 360) > 0.85
    assert 0 <= filled.sample(5).min() <= filled.sample(5).max() <= 360


def test_long_gaps_stay_empty_and_absent_rows_count():
    series = hourly(noise(0))[:60]
    series.iloc[[5, 6, 20, 21, 22, 23, 40]] = np.nan
    table = fill_gaps(series.drop(series.index[41:45]), longest_gap="3h", model="bridge").table
    gaps = table[table["gap"] > 0]
    assert gaps["gap"].tolist() == [2, 2, 4, 4, 4, 4, 5]
    assert gaps["filled"].tolist() == gaps["mean"].notna().tolist() == [True] * 2 + [False] * 5


def test_a_stated_period_is_taken():
    tide = hourly(np.sin(2 * np.pi * ROWS / 12.42) + 0.1 * noise(0))
    filled = fill_gaps(tide.mask(HIDDEN), period="12.42h")
    assert "It has a cycle of about 12.42 hours." in filled.notes
    assert rmse(filled, tide) < 0.1


@pytest.mark.parametrize("shape", [(30, 20), (60, 2), (21, 3)])
def test_short_tables_are_filled(shape):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(shape[0], 1)) + 0.1 * rng.normal(size=shape)
    hidden = rng.random(shape) < 0.05
    hidden[0, 0] = hidden[-1, 1] = True
    mean = fill_gaps(np.where(hidden, np.nan, truth)).table["mean"].to_numpy()
    assert np.abs(mean - truth)[hidden].mean() < (1.5 if shape[0] < 25 else 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "fortnightly"}, "number of rows or a duration"),
        ({"period": "year"}, "two turns"),
        ({"longest_gap": -1}, "negative"),
        ({"minimum": {"z": 0}}, "columns to fill"),
        ({"circular": 1}, "more than the full circle"),
        ({"predictors": np.ones(5)}, "has 5 rows"),
        ({"predictors": hourly(DAY).shift(freq="999D")}, "no value at any time"),
        ({"predictors": DAY, "model": "bridge"}, "Only the default"),
    ],
)
def test_unusable_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        fill_gaps(hourly(noise(0)).mask(HIDDEN), **options)


def test_totals_over_a_long_gap_in_a_random_walk_vary_as_a_bridge_s_do():
    spreads = []
    for walk in np.random.default_rng(0).normal(size=(8, 600)).cumsum(axis=1):
        walk[200:360] = np.nan
        spreads.append(fill_gaps(walk, minimum=-np.inf, seed=0).sample(300).sum(axis=1).std())
    assert np.mean(spreads) == pytest.approx(np.sqrt(160 * 161 * 162 / 12), rel=0.15)


def test_deep_in_a_gap_it_rains_as_it_usually_does():
    ratios = []
    for seed in range(8):
        rain = 3 * (noise(seed, 0.8)[:500] - 1.1).clip(0)
        rain[200:260] = np.nan
        ratios.append(fill_gaps(rain).table["mean"][215:245].mean() / np.nanmean(rain))
    assert np.mean(np.abs(np.log(ratios))) < 0.25
