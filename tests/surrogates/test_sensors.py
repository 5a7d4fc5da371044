"""`fill_gaps` on the habits of real instruments: resets, plateaus, coarse steps, stray signs."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from noisefit import InputError, fill_gaps, plot
from noisefit.surrogates.imputation.monotone import direction

ROWS = np.arange(720)
HIDDEN = (ROWS % 180 >= 100) & (ROWS % 180 < 130)


def noise(seed, persistence=0.8):
    steps = np.random.default_rng(seed).normal(0, np.sqrt(1 - persistence**2), len(ROWS))
    return lfilter([1], [1, -persistence], steps)


def gappy(values):
    return pd.Series(values).mask(HIDDEN)


def meter(reset):
    total = np.random.default_rng(0).gamma(2, 1, len(ROWS)).cumsum()
    return total - total[reset - 1] * (reset <= ROWS)


def test_a_meter_that_was_reset_still_only_rises():
    paths = fill_gaps(gappy(meter(400)), seed=0).sample(50)
    assert set(np.nonzero(np.diff(paths) < 0)[1]) == {399}


def test_a_reset_inside_a_gap_is_placed_by_the_next_reading():
    filled = fill_gaps(gappy(truth := meter(470)), seed=0)
    paths, table = filled.sample(200), filled.table[HIDDEN]
    assert (np.sum(np.diff(paths) < 0, axis=1) == 1).all()
    assert np.median(np.diff(paths).argmin(axis=1)) == pytest.approx(469, abs=4)
    assert np.mean((table.low <= truth[HIDDEN]) & (truth[HIDDEN] <= table.high)) > 0.9


def test_a_counter_that_a_gap_could_hide_a_reset_of_is_no_meter():
    sawtooth = (ROWS % 200).astype(float)
    assert direction(np.where(HIDDEN, np.nan, sawtooth)) == 1
    assert direction(np.where((ROWS > 10) & (ROWS < 190), np.nan, sawtooth)) == 0
    assert direction(np.where(HIDDEN, np.nan, ROWS % 50)) == 0


def test_a_meter_brings_no_sampling_noise_to_the_table():
    table = pd.DataFrame({"level": gappy(noise(0)), "meter": gappy(meter(720))})
    first, second = (fill_gaps(table, seed=seed).table for seed in (0, 1))
    pd.testing.assert_frame_equal(first, second)


def test_no_path_passes_a_rated_power():
    power = (2000 * (0.5 + 0.4 * noise(0, 0.9)).clip(0, 1) ** 2).round()
    assert fill_gaps(gappy(power), seed=0).sample(100).max() == 2000


def test_a_sensor_that_stuck_once_sets_no_maximum():
    values = np.where((ROWS > 20) & (ROWS < 80), 3, noise(0).clip(max=2.9))
    assert fill_gaps(gappy(values), seed=0, outliers="keep").fit.data.bounds is None


def test_a_small_percentage_may_pass_one():
    growth = pd.Series(0.3 + 0.013 * ROWS[:50] + 0.01 * noise(0)[:50], name="growth %")
    assert fill_gaps(growth, ahead=12, seed=0).table["mean"].iloc[-1] > 1


def test_one_negative_reading_does_not_bring_negative_rain():
    rain = 3 * (noise(0) - 1).clip(0).round(1)
    rain[50] = -0.1
    table = fill_gaps(gappy(rain), seed=0).table
    assert table["low"][HIDDEN].min() == 0
    assert table["mean"][50] == -0.1


def test_a_coarse_gauge_is_helped_by_its_neighbour_and_keeps_its_steps():
    own, near = (0.2 * (3 * (noise(0) + e - 1).clip(0)).round() for e in (0, 0.1 * noise(1, 0)))
    helped, junk = (fill_gaps(gappy(own), predictors=p, seed=0) for p in (near, noise(2)))
    errors = [np.abs(filled.table["mean"] - own).sum() for filled in (helped, junk)]
    assert errors[0] < errors[1] / 3
    assert np.isin(helped.sample(20).round(9), own.round(9)).all()
    assert ["no clear use" in " ".join(filled.notes) for filled in (helped, junk)] == [False, True]


@pytest.mark.parametrize("seed", range(4))
def test_three_years_of_months_have_the_cycle_of_a_year(seed):
    values = np.sin(2 * np.pi * ROWS[:40] / 12) + 0.2 * noise(seed, 0)[:40]
    values[[7, 8, 20]] = np.nan
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    assert "It has a cycle of a year." in fill_gaps(pd.Series(values, months), seed=0).notes


def test_a_band_around_north_is_drawn_at_both_ends():
    filled = fill_gaps(gappy(20 * noise(0) % 360), circular=360, seed=0)
    bands = [path for band in plot(filled).axes[0].collections for path in band.get_paths()]
    for degrees in (5, 355):
        assert any(path.contains_point((115, degrees)) for path in bands)


@pytest.mark.parametrize("fault", ["spike", "stuck"])
def test_a_fill_does_not_follow_a_predictor_s_fault(fault):
    truth = noise(0, 0.95)
    near = truth + 0.1 * noise(1, 0)
    rows = slice(110, 111) if fault == "spike" else slice(99, 130)
    near[rows] = 55 if fault == "spike" else near[99]
    filled = fill_gaps(gappy(truth), predictors=pd.Series(near, name="near"), seed=0)
    table = filled.table[100:130]
    assert (np.abs(table["mean"] - truth[100:130]) < 4 * table["sd"]).all()
    assert any('stuck values of "near"' in note for note in filled.notes)


def test_sound_predictors_are_kept_whole_even_as_text():
    truth = noise(0, 0.99)
    night = (np.sin(ROWS / 4) + 0.1 * noise(1)).clip(0)
    others = {"coarse": truth.round(1), "night": night, "text": truth.round(2).astype(str)}
    filled = fill_gaps(gappy(truth), predictors=pd.DataFrame(others), seed=0)
    expected = np.c_[truth.round(1), night, truth.round(2)]
    np.testing.assert_allclose(filled.fit.data.predictors, expected)


def test_a_stuck_column_among_those_to_fill_misleads_no_other():
    truth = noise(0, 0.95)
    near = truth + 0.1 * noise(1, 0)
    near[90:140], near[95], near[140:150] = near[90], np.nan, np.nan
    filled = fill_gaps(pd.DataFrame({"own": gappy(truth), "near": near}), seed=0)
    mean, sd = filled.table["mean"], filled.table["sd"]
    assert (np.abs(mean["own"] - truth) < 4 * sd["own"])[100:130].all()
    assert (np.abs(mean["near"] - truth) < 0.5)[140:150].all()
    assert (mean["near"][90:140] == near[90]).all()
    assert (filled.sample(3)[:, 95, 1] == near[90]).all()
    assert any(note.startswith("Stuck values (49)") for note in filled.notes)


def test_a_dead_sensor_s_zeros_are_stuck_but_a_river_may_run_dry():
    dead, river = 3 + noise(0), (1 + np.cos(2 * np.pi * ROWS / 720) - 0.2 + 0.01 * noise(1)).clip(0)
    dead[200:260] = 0
    notes = " ".join(fill_gaps(pd.DataFrame({"dead": dead, "river": river}), seed=0).notes)
    assert "Stuck values (60)" in notes
    assert '60 values of "dead"' in notes


def test_a_resting_meter_and_a_nightly_standstill_are_not_stuck():
    steps = np.random.default_rng(0).gamma(2, 1, len(ROWS))
    meter = (steps * ((ROWS < 200) | (ROWS > 260))).cumsum()
    tank = ((steps - 2) * (ROWS % 90 < 70)).cumsum()
    notes = fill_gaps(pd.DataFrame({"meter": meter, "tank": tank}), seed=0).notes
    assert not any("Stuck" in note for note in notes)


def test_slightly_negative_nights_bound_the_band():
    sun = np.sin(2 * np.pi * ROWS / 24).clip(0)
    light = 800 * sun * np.exp(0.3 * noise(0)) - 3 + noise(1, 0)
    table = fill_gaps(gappy(light), seed=0).table[HIDDEN]
    assert table["low"].min() >= light.min()
    assert np.median((table["high"] - table["low"])[sun[HIDDEN] == 0]) < 15
    assert np.mean((table["low"] <= light[HIDDEN]) & (light[HIDDEN] <= table["high"])) > 0.88


def test_a_temperature_may_freeze():
    autumn = pd.Series(20 - 0.3 * ROWS[:60] + 0.3 * noise(0, 0)[:60], name="air_temp")
    assert fill_gaps(autumn, ahead=30, seed=0).table["mean"].iloc[-1] < -3


@pytest.mark.parametrize(
    ("name", "least"),
    [("sidewalk", 0), ("temple visits", 0), ("temporary", 0), ("Tdew", None), ("AvgDewPt", None)],
)
def test_a_word_that_only_resembles_a_temperature_s_keeps_its_minimum(name, least):
    values = pd.Series(np.exp(noise(0)[:30]), name=name)
    bounds = fill_gaps(values, ahead=1, seed=0).fit.data.bounds
    assert (None if bounds is None else bounds[0, 0]) == least


def test_imputed_values_could_have_stood_in_their_columns():
    table = pd.DataFrame(
        {
            "level": (12 + noise(0)).round(1),
            "count": (200 + 40 * noise(1)).round(),
            "rain": (noise(2) - 1).clip(0).round(1) / 2,
            "state": np.array([0, 5, 9])[np.digitize(noise(3, 0.97), [-0.5, 0.5])],
        }
    )
    filled = fill_gaps(table.apply(gappy), seed=0)
    imputed, mean = filled.imputed[HIDDEN], filled.table["mean"][HIDDEN]
    pd.testing.assert_frame_equal(filled.imputed[~HIDDEN], table[~HIDDEN], check_dtype=False)
    assert imputed["level"].equals(mean["level"].round(1))
    assert imputed["count"].equals(mean["count"].round())
    assert imputed["rain"].sum() == pytest.approx(mean["rain"].sum(), rel=0.05)
    assert set(imputed["state"]) <= {0, 5, 9}
    assert np.mean(imputed["state"] == table["state"][HIDDEN]) > 0.5


def test_rain_in_whole_millimetres_keeps_its_total_in_the_users_table():
    rng = np.random.default_rng(0)
    rain = pd.Series((rng.random(700) < 0.25) * rng.integers(1, 5, 700), dtype=float)
    hidden = rain.index.isin(range(300, 400))
    imputed = fill_gaps(rain.mask(hidden), seed=0, check=False).imputed
    assert imputed[hidden].sum() == pytest.approx(100 * 0.25 * 2.5, rel=0.25)


def test_the_band_in_a_stuck_stretch_holds_the_truth():
    truth, inside = noise(0, 0.95), np.r_[110:115, 125:130]
    values = np.where((ROWS >= 90) & (ROWS < 140), truth[90], truth)
    values[inside] = np.nan
    table = fill_gaps(values, seed=0).table.iloc[inside]
    assert (table["mean"] == truth[90]).all()
    assert ((table["low"] <= truth[90]) & (truth[90] <= table["high"])).all()
    assert np.mean((table["low"] < truth[inside]) & (truth[inside] < table["high"])) >= 0.9
    assert (table["sd"] > truth.std() / 2).all()


@pytest.mark.parametrize("last", [60, -60])
def test_a_forecast_from_a_far_last_value_is_refused_until_it_is_called_real(last):
    values = np.r_[noise(0, 0)[:300], last]
    for series, ahead in ((values, 3), (np.r_[values, np.nan], 0)):
        with pytest.raises(InputError, match=f"ends far from where it was .{last} at 300"):
            fill_gaps(series, ahead=ahead, seed=0)
    assert fill_gaps(values, ahead=3, seed=0, outliers="keep").table["filled"].sum() == 3
    values[40] = np.nan  # A gap elsewhere does not hinge on it.
    assert abs(fill_gaps(values, seed=0).table["mean"][40]) < 3
    values[300] = np.nan
    assert abs(fill_gaps(values, ahead=3, seed=0).table["mean"].iloc[-1]) < 1
