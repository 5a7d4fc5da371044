"""A likelihood's maximum, for a series that plainly needs none of the general route's care.

That route takes milliseconds more, and gives the same. Wherever a function here returns None, it
must decide: there may be a gap, an outlier, a frozen stretch, a poor fit or a doubtful kind.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.fractional.hurst.curve import LARGEST, NODES, SMALLEST, Curve
from noisefit.fractional.hurst.kind import ROUGHEST_PATH, names_a_kind
from noisefit.fractional.hurst.likelihood import likelihood_curve
from noisefit.fractional.hurst.record import Interval, Record
from noisefit.fractional.hurst.residuals import Residuals
from noisefit.fractional.hurst.whittle import from_periodogram
from noisefit.series.calendar import LONGEST_HOLIDAY, MOST_HOLIDAYS, working_days_note
from noisefit.series.schedules import DAY, WEEKDAYS, ticks

PLAIN_METHODS = ("whittle", "exact")
_FEWEST_POINTS = 200
_LARGEST_STEP, _WIDEST_NOISE = 7.0, 14.0  # in mean steps
_CLEAR, _VERY_CLEAR = 2.0, 12.0  # log-likelihood ratios over the other kind
_FIRST_PATH_NODE = int(np.searchsorted(NODES, ROUGHEST_PATH)) - 1
# Counted from 1970's first day, a Thursday. A day of the weekend spoils any count that it is in.
_WEEKDAYS_BEFORE = np.array([0, 1, np.nan, np.nan, 2, 3, 4]) - np.arange(7) * 5 / 7


class PlainSeries(NamedTuple):
    """`values` are a copy. They follow each other by single steps of any `labels`."""

    values: Floats
    labels: pd.Index | None = None
    name: Any = None
    notes: tuple[str, ...] = ()


def plain_series(given: Any, kind: str | None, spacing: str) -> PlainSeries | None:
    if type(given) in (list, tuple) and set(map(type, given)) <= {float, int, np.float64}:
        given = np.fromiter(given, float, len(given))
    is_labelled = isinstance(given, pd.Series | pd.DataFrame)
    if not is_labelled and type(given) is not np.ndarray:
        return None
    array = given.to_numpy() if is_labelled else given
    length = len(given) if is_labelled else max(array.shape, default=0)
    if array.dtype.kind not in "fiu" or not array.size == length >= _FEWEST_POINTS:
        return None
    values = array.astype(float).ravel()
    if not is_labelled:
        return PlainSeries(values)
    name = given.name if given.ndim == 1 else given.columns[0]
    if not kind and names_a_kind(name) and values.min() > 0:
        return None
    may_be_padded = np.count_nonzero(values == 0) > length / 20
    has_codes = str(given.attrs.get("missing", "none")) != "none"
    if may_be_padded or has_codes or (notes := _spacing_notes(given.index)) is None:
        return None
    return PlainSeries(values, given.index, name, notes if spacing == "time" else ())


def _spacing_notes(index: pd.Index) -> tuple[str, ...] | None:
    """What the calendar would say of rising times at one step, or of trading days."""
    if type(index) is pd.RangeIndex:
        return () if index.step > 0 else None
    is_dated = type(index) is pd.DatetimeIndex
    if not (is_dated or type(index) is pd.TimedeltaIndex or index.dtype in (np.int64, np.float64)):
        return None
    times, per_second = ticks(index)
    day = int(DAY) * per_second
    if is_dated and index.tz is not None and times.item(1) - times.item(0) > day / 2:
        times = ticks(index.tz_localize(None))[0]  # Days go by the wall clock.
    steps = times[1:] - times[:-1]
    least, most = steps.min().item(), steps.max().item()
    if 0 < least <= most < 1.001 * least:
        return ()
    if not is_dated or least != day:
        return None
    days = times // day
    if np.count_nonzero(times - days * day):
        return None
    places = days * (5 / 7) + _WEEKDAYS_BEFORE.take(days - days // 7 * 7)
    longest = (places[1:] - places[:-1]).max()
    if not longest < LONGEST_HOLIDAY + 1.5:
        return None
    holidays = round(places.item(-1) - places.item(0)) - len(steps)
    is_few = holidays <= MOST_HOLIDAYS * (holidays + len(steps))
    return (working_days_note(WEEKDAYS, holidays),) if is_few else None


def plain_estimate(values: Floats, kind: str | None, method: str) -> tuple[Interval, str] | None:
    """The estimate and the kind, which Whittle's likelihood checks for either method."""
    # An extreme's place is found in a third of the time of its value, and NaN counts as one.
    least, most = values.item(values.argmin()), values.item(values.argmax())
    if not -1e100 < least < most < 1e100 or (kind == "prices" and least <= 0):
        return None
    if kind == "prices":
        values, most = np.log(values), 1e3
    steps = values[1:] - values[:-1]
    sizes = np.abs(steps)
    usual, largest = float(sizes.sum()) / len(sizes), sizes.item(sizes.argmax())
    is_rounded_or_stale = np.count_nonzero(sizes != 0) < 0.98 * len(sizes) or not sizes.item(-1)
    if is_rounded_or_stale or not 1e-9 * max(most, -least) < usual > largest / _LARGEST_STEP:
        return None
    found = kind or ("noise" if most - least < _WIDEST_NOISE * usual else "path")
    if kind is None and found == "path" and least > 0:
        return None
    is_noise = found == "noise"
    noise = (values if is_noise else steps) * (1 / usual)
    n, spectrum = len(noise), np.fft.rfft(noise)
    spectrum[0] = 0
    periodogram = np.abs(spectrum[1 : (n + 1) // 2]) ** 2
    curve = Curve(from_periodogram(periodogram, n))
    # White noise passes for the steps of a very rough path, since its differences leak.
    if not (0.03 if is_noise else 0.09) < curve.mode < 0.97:
        return None
    if kind is None or (curve.mode > 0.75 if is_noise else curve.mode < 0.35):
        rival = from_periodogram(periodogram * _differencing(n)[not is_noise], n)
        rival = rival[_FIRST_PATH_NODE:] if is_noise else rival
        if rival.item(rival.argmax()) > curve.height - (_CLEAR if kind else _VERY_CLEAR):
            return None
    if method == "exact":
        curve = likelihood_curve(Record(values / usual, is_path=not is_noise))
        if not SMALLEST < curve.mode < LARGEST:
            return None
    residuals = Residuals(noise, curve.mode, spectrum)
    if not residuals.fits():
        return None
    return curve.maximum(residuals.inflation()), found


@lru_cache(maxsize=8)
def _differencing(n: int) -> tuple[Floats, Floats]:
    """The gains of a difference and of a running total, scaled to geometric mean 1."""
    logs = 2 * np.log(np.sin(np.pi * np.arange(1, (n + 1) // 2) / n))
    return np.exp(logs - logs.mean()), np.exp(logs.mean() - logs)
