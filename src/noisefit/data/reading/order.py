"""Putting rows in order of time."""

import numpy as np
import pandas as pd

from noisefit.data.reading.times import Times

ASCENDING, DESCENDING, UNSORTED = "ascending", "descending", "unsorted"
_HOUR = np.timedelta64(1, "h")


def oldest_first(times: Times) -> tuple[np.ndarray, str]:
    """The positions of the rows from oldest to newest, and the order that the file had.

    Rows with the same time keep their order, read from the bottom if the file is newest first.
    """
    keys = times.index.to_numpy() if times.instants is None else times.instants
    rows = np.arange(len(keys))
    for positions, order in ((rows, ASCENDING), (rows[::-1], DESCENDING)):
        if _runs_forward(keys[positions]):
            return positions, order
    return np.argsort(keys, kind="stable"), UNSORTED


def _runs_forward(keys: np.ndarray) -> bool:
    """Whether time never goes back, but for the hour that repeats when summer time ends.

    Sorting that hour would shuffle its two runs together.
    """
    back = np.flatnonzero(keys[1:] < keys[:-1])
    if len(back) == 0 or keys.dtype.kind != "M":
        return len(back) == 0
    before, after = pd.DatetimeIndex(keys[back]), pd.DatetimeIndex(keys[back + 1])
    return bool(
        (before - after < _HOUR).all()
        and after.hour.isin([23, 0, 1, 2, 3]).all()
        and after.month.isin([3, 4, 9, 10, 11]).all()
        and (after.day_of_week >= 5).all()
        and after.normalize().is_unique
        and all((keys[:row] == keys[row + 1]).any() for row in back)
    )
