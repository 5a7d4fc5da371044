"""The short route gives what the general one gives, and takes what users pass."""

import numpy as np
import pandas as pd
import pytest

from noisefit import InputError, estimate_hurst, fgn
from noisefit.fractional.hurst.estimate import _by_short_route, prepare_series
from noisefit.fractional.hurst.plain import PLAIN_METHODS

N = 600
NOISE = fgn(N, 0.4, seed=1)[0]
WEEKDAYS = pd.bdate_range("1969-06-02", periods=2 * N)
HOURS = pd.date_range("2024-03-20", periods=N, freq="h")


def on(index, values=NOISE, name=None):
    return pd.Series(values, index[:N], name=name)


def with_missing(code):
    series = pd.Series(NOISE)
    series.attrs["missing"] = code
    return series


PLAIN = {
    "array": NOISE,
    "row": NOISE[None],
    "single precision": NOISE.astype(np.float32),
    "whole numbers": (1e4 * NOISE).astype(int),
    "list": NOISE.tolist(),
    "series": pd.Series(NOISE, name="flow"),
    "slice of a series": on(pd.RangeIndex(7, 10 * N, 3)),
    "read from a file": with_missing("none"),
    "years": on(pd.Index(np.arange(N) + 1300, name="year")),
    "seconds": on(pd.Index(np.linspace(0, 6, N))),
    "durations": on(HOURS - HOURS[0]),
    "hours": on(HOURS),
    "hours across summer time": on(HOURS.tz_localize("UTC").tz_convert("Europe/Berlin")),
    "days across summer time": on(pd.date_range("2020", periods=N, tz="Europe/Berlin")),
    "weeks": on(pd.date_range("2000", periods=N, freq="W")),
    "weekdays": on(WEEKDAYS),
    "holidays": on(WEEKDAYS.delete([3, 50, 51, 200, 201, 202, 203])),
    "holidays in New York": on(WEEKDAYS.delete([3, 50]).tz_localize("America/New_York")),
    "one column": on(WEEKDAYS).to_frame("flow"),
}
NOT_PLAIN = {
    "masked": np.ma.array(NOISE, mask=np.arange(N) == 9),
    "list with None": [None, *NOISE],
    "named code": with_missing(NOISE[9]),
    "newest first": on(HOURS[::-1]),
    "rows reversed": pd.Series(NOISE)[::-1],
    "an hour absent": on(pd.date_range("2024", periods=N + 1, freq="h").delete(9)),
    "a day absent": on(pd.date_range("2024", periods=N + 1).delete(9)),
    "a week absent": on(WEEKDAYS.delete(range(50, 55))),
    "many days absent": on(WEEKDAYS.delete(range(0, 2 * N, 9))),
    "a Saturday": on(WEEKDAYS.union([pd.Timestamp("1969-06-07")])),
    "no time": on(HOURS.insert(9, pd.NaT)),
    "Sundays of zeros": on(pd.date_range("2020", periods=N), NOISE * (np.arange(N) % 7 != 4)),
    "named a variance": on(WEEKDAYS, NOISE + 9, "RV5"),
}


def general(values, kind=None, spacing="time", method="whittle"):
    return prepare_series(values, kind=kind, spacing=spacing, robust=False).estimate(method)


def figures(found):
    ends = np.round([found.hurst, found.low, found.high], 6).tolist()
    return found.kind, found.notes, found.fits_model, found.points, found.logarithms, ends


@pytest.mark.parametrize("spacing", ["time", "rows"])
@pytest.mark.parametrize("name", PLAIN)
def test_usual_inputs_take_it_and_get_the_same_answer(name, spacing):
    short, expected = (
        _by_short_route(PLAIN[name], None, "whittle", spacing),
        general(PLAIN[name], None, spacing),
    )
    assert figures(short) == figures(expected)
    pd.testing.assert_frame_equal(short.analysed, expected.analysed)


@pytest.mark.parametrize("name", NOT_PLAIN)
def test_inputs_that_need_care_do_not(name):
    assert _by_short_route(NOT_PLAIN[name], None, "whittle", "time") is None


@pytest.mark.parametrize("kind", [None, "noise", "path", "prices"])
@pytest.mark.parametrize("method", PLAIN_METHODS)
def test_the_routes_agree_on_the_kind_and_on_refusals(kind, method):
    def answer(route, values):
        try:
            return figures(route(values, kind=kind, method=method))
        except InputError as error:
            return str(error)

    for seed, hurst in enumerate(np.linspace(0.05, 0.95, 10)):
        noise = fgn(256 * (1 + 3 * (seed % 2)), hurst, seed=seed)[0]
        spiked = np.where(np.arange(len(noise)) == 99, 60, noise)
        for values in (noise, noise + 6, noise.cumsum(), np.exp(noise.cumsum() / 50), spiked):
            assert answer(estimate_hurst, values) == answer(general, values)
