"""Finding the regular times at which a series is closed: weekends, nights and lunch breaks."""

import numpy as np
import pandas as pd

_LEAST_REPEATS = 4


def idle_weekday_rows(series: pd.Series) -> np.ndarray:
    """Rows of daily data on weekdays that are always empty, zero or a copy of the day before."""
    news = series.notna() & (series != 0) & (series != series.ffill().shift())
    news.iloc[0] = False
    days = news.groupby(series.index.day_of_week).agg(["mean", "size"])
    idle = days.index[(days["mean"] == 0) & (days["size"] >= _LEAST_REPEATS)]
    if (days["mean"] > 0.5).sum() < 4:
        idle = idle[:0]  # so few values change that an idle weekday may be chance
    return np.isin(series.index.day_of_week, idle)


def closed_intervals(times: pd.DatetimeIndex, is_long: np.ndarray) -> np.ndarray:
    """Of the long intervals in intraday data, those that recur at one time of the day or week."""
    starts = times[:-1]
    closed = np.zeros(len(starts), dtype=bool)
    if not is_long.any():
        return closed
    clock = time_of_day(times)[:-1]
    for keys in ([clock], [clock, starts.day_of_week]):
        alike = pd.Series(is_long).groupby(keys)
        closed |= (alike.transform("mean") > 0.9) & (alike.transform("size") >= _LEAST_REPEATS)
    return np.asarray(closed & is_long)


def time_of_day(times: pd.DatetimeIndex) -> pd.TimedeltaIndex:
    """To the minute, which hides a logger's jitter, or to the second if rows come faster."""
    fast = np.median(np.diff(times.tz_localize(None))) < np.timedelta64(45, "s")
    return (times - times.normalize()).round("s" if fast else "min")
