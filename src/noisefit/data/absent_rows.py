"""Rows that a series lacks: between those that it has, and after the last."""

import re
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from noisefit.arrays import Floats, Integers
from noisefit.errors import InputError

MOST_ROWS = 2_000_000
Step = str | float | timedelta

_DAY = pd.Timedelta(days=1)
_MONTHS = {"month": 1, "mo": 1, "M": 1, "MS": 1, "ME": 1, "quarter": 3, "Q": 3, "year": 12, "Y": 12}
_EXAMPLES = "such as 5min, 1h, 1D, 1W, weekday, month, quarter, year or auto"


@dataclass(frozen=True)
class Stride:
    """`size` counts the `unit`: "weekday", "month", or "time" in the index's own terms."""

    size: Any
    unit: str = "time"

    def __str__(self) -> str:
        if self.unit != "time":
            return f"{self.size} {self.unit}{'s' * (self.size != 1)}"
        if not isinstance(self.size, pd.Timedelta):
            return f"{self.size:g}"
        units = {"D": _DAY, "h": _DAY / 24, "min": _DAY / 1440}
        whole = [f"{self.size // u}{name}" for name, u in units.items() if not self.size % u]
        return whole[0] if whole else f"{self.size.total_seconds():g}s"


def with_absent_rows(series: pd.Series, step: Step | None, ahead: int) -> pd.Series:
    """The series, oldest first, with NaN in new rows. No row that it has is moved or dropped.

    With a `step`, each longer interval gets rows that far apart, counted from its start, so a
    clock that drifts causes no near repeats. `ahead` rows follow the last.
    """
    series = series.sort_index(kind="stable")
    times = series.index.unique()
    stride = usual_stride(times) if step is None or step == "auto" else _parsed(step, times)
    counts = np.r_[absent_counts(times, stride) * (step is not None), min(ahead, MOST_ROWS + 1)]
    if counts.sum() > MOST_ROWS:
        raise InputError(
            f"At steps of {stride}, this adds more than {MOST_ROWS:,} rows. Choose a longer `step` "
            "or fewer rows `ahead`."
        )
    counts = counts.astype(np.int64)
    origins = np.repeat(np.arange(len(times)), counts)
    multiples = np.arange(len(origins)) - np.repeat(counts.cumsum() - counts, counts) + 1
    try:
        added = _advanced(times, origins, multiples, stride)
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
        raise InputError("The new rows pass the last date that can be held.") from None
    index = series.index.append(added).rename(series.index.name)
    values = np.r_[series.to_numpy(), np.full(len(added), np.nan)]
    return pd.Series(values, index, name=series.name).sort_index(kind="stable")


def usual_stride(times: pd.Index) -> Stride:
    """Of increasing, distinct times."""
    if len(times) < 2:
        raise InputError("All rows have the same time, so there is nothing to fill between.")
    steps = pd.Series(times[1:] - times[:-1])
    # The commonest step, near enough, which neither gaps nor stray extra rows move.
    classes = np.round(4 * np.log2(steps / steps.max()))
    usual = steps[classes == classes.mode()[0]].quantile(0.5, interpolation="lower")
    if isinstance(times, pd.DatetimeIndex):
        days = usual / _DAY
        if days >= 27.5 and abs(days - 30.44 * round(days / 30.44)) < 3:
            return Stride(round(days / 30.44), "month")
        if days == 1 and times[-1] - times[0] > 7 * _DAY and (times.day_of_week < 5).all():
            return Stride(1, "weekday")
    return Stride(usual)


def absent_counts(times: pd.Index, stride: Stride) -> Floats:
    """How many rows are absent after each time but the last."""
    if stride.unit == "month":
        steps = np.diff(times.year * 12 + times.month) / stride.size
    elif stride.unit == "weekday":
        days = _days(times)
        steps = np.busday_count(days[:-1] + 1, days[1:]) + 1
    else:
        steps = np.asarray((times[1:] - times[:-1]) / stride.size)
    return np.maximum(np.floor(steps - 0.5 + 1e-6), 0)


def _parsed(step: Step, times: pd.Index) -> Stride:
    dated = isinstance(times, pd.DatetimeIndex)
    if not dated and not isinstance(times, pd.TimedeltaIndex):
        if not 0 < (size := _number(step)) < np.inf:
            raise InputError(f"The times are numbers, so `step` must be one above 0, not {step!r}.")
        return Stride(int(size) if size.is_integer() and size < 2**31 else size)
    if isinstance(step, str) and (
        words := re.fullmatch(r"\s*([1-9]\d{0,3})?\s*([^\W\d]+)\s*", step)
    ):
        count, unit = int(words[1] or 1), words[2]
        name = unit if unit in _MONTHS else unit.lower().removesuffix("s")
        if dated and name in _MONTHS:
            return Stride(count * _MONTHS[name], "month")
        if dated and name in ("weekday", "b") and count == 1:
            return Stride(1, "weekday")
        days = {"w": 7, "week": 7, "d": 1}.get(name)
        step = f"{count * days}D" if days else f"{count}{unit.lower()}"
    try:
        duration = pd.Timedelta(step) if np.isnan(_number(step)) else pd.NaT
    except (ValueError, TypeError, OverflowError):
        duration = pd.NaT
    if not duration > pd.Timedelta(0):
        raise InputError(f"`step` must be a length of time, {_EXAMPLES}, not {step!r}.")
    return Stride(duration)


def _number(step: Step) -> float:
    try:
        return float(step) if isinstance(step, str | Real) else np.nan
    except ValueError:
        return np.nan


def _advanced(times: pd.Index, origins: Integers, multiples: Integers, stride: Stride) -> pd.Index:
    starts = times[origins]
    if not isinstance(times, pd.DatetimeIndex):
        later = starts + pd.Index(multiples) * stride.size
        # So that 0.1 + 0.2 is labelled 0.3.
        floating = later.dtype.kind == "f"
        return later.round(9 - int(np.log10(stride.size))) if floating else later
    if stride.unit == "time" and stride.size % _DAY:
        return starts + pd.Index(multiples) * stride.size
    # Days and longer steps keep the time on the wall clock, whatever summer time does.
    days = _days(starts)
    if stride.unit == "weekday":
        reached = np.busday_offset(days, multiples, roll="backward")
    elif stride.unit == "month":
        months = days.astype("datetime64[M]") + multiples * stride.size
        day = 31 if times.is_month_end.all() else starts.day.to_numpy()
        last = (months + 1).astype("datetime64[D]") - 1
        reached = np.minimum(months.astype("datetime64[D]") + day - 1, last)
    else:
        reached = days + multiples * (stride.size // _DAY)
    if len(reached) and reached.max() > np.datetime64("9999-12-31"):
        raise OverflowError
    wall = starts.tz_localize(None) + pd.TimedeltaIndex(reached - days)
    return wall.tz_localize(times.tz, np.ones(len(wall), bool), nonexistent="shift_forward")


def _days(times: pd.DatetimeIndex) -> np.ndarray:
    return times.tz_localize(None).to_numpy().astype("datetime64[D]")
