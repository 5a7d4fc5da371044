"""From paths as users hold them to values that are free of units, on one grid of times."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import OUTLIERS, one_of, real_array
from noisefit.core.errors import InputError
from noisefit.core.wording import listed
from noisefit.data.missing_codes import Missing, describe_codes, find_codes
from noisefit.series.outliers import ask_or_note, find_outliers
from noisefit.series.prepare import is_one_series, prepare

FEWEST_POINTS, MOST_POINTS, MOST_VALUES, MOST_STEPS = 32, 10_001, 200_000, 60_000
_FEWEST_LEVELS = 8
_LEAST_CORRELATION = 0.15  # of neighbours; a path with H = 0.05 has about 0.4
_MOST_IDLE = 0.5
# Steps of the grid in a median interval: for uneven times, and at most for a lattice with gaps.
_REFINEMENT, _SPARSEST_LATTICE = 4, 8
_JITTER = 0.05  # of a step, which still counts as on the lattice


class ObservedPaths(NamedTuple):
    """The observed values of all paths in a row, in [-1, 1], on a grid of `steps` steps.

    Each value has its `path`, its time in steps (`position`) and its nearest grid point (`cell`).
    The change that leads to it is used if it is `joined` to the one before. `times` are the first
    and the last of the grid, if the user gave any in numbers.
    """

    values: Floats
    path: Integers
    position: Floats
    cell: Integers
    joined: NDArray[np.bool_]
    steps: int
    times: tuple[float, float] | None
    centre: float
    unit: float
    notes: tuple[str, ...]

    @property
    def starts(self) -> Floats:
        return self.values[np.unique(self.path, return_index=True)[1]]

    @property
    def is_complete(self) -> bool:
        """Whether every path has a value at every point of the grid."""
        paths = len(self.starts)
        on_grid = np.array_equal(self.position, self.cell)
        return on_grid and self.joined.sum() == paths * self.steps


class _Path(NamedTuple):
    values: Floats
    times: Floats
    after_closure: NDArray[np.bool_]


def checked_paths(
    paths: Any, times: Any = None, missing: Missing = None, outliers: str = "ask"
) -> ObservedPaths:
    rows, notes = _rows(paths), list[str]()
    _require_size(rows)
    clocks: list[Any] = [None] * len(rows) if times is None else _clocks(times, rows)
    if is_numeric := times is not None and all(clock.dtype.kind in "fiu" for clock in clocks):
        timed = list(map(_at_numbers, rows, clocks))
    else:
        timed = _at_own_times(rows, clocks, missing, notes)
    values, at, after_closure = map(np.concatenate, zip(*timed, strict=True))
    path = np.repeat(np.arange(len(timed)), [len(one.values) for one in timed])
    if len(infinite := np.flatnonzero(np.isinf(values))):
        owner = path[infinite[0]]
        place = infinite[0] - np.searchsorted(path, owner)
        raise InputError(f"Value {place + 1} of path {owner + 1} is infinite. Write NaN for a gap.")
    if (coded := find_codes(values, missing)).any():
        notes.append(describe_codes(values, coded, missing))
    kept = ~(coded | np.isnan(values))
    one_of("outliers", outliers, OUTLIERS)
    if outliers != "keep":
        kept &= ~_outliers(np.where(kept, values, np.nan), at, path, outliers, notes)
    _require_points(path[kept])
    ends = at[kept].min(), at[kept].max()
    if not is_numeric:
        ends = at.min(), at.max()  # the horizon spans the rows given, whether empty or not
    values, at, path, after_closure = (x[kept] for x in (values, at, path, after_closure))

    position, steps = _on_a_grid(at, path, *ends)
    cell = position.round().astype(np.int64)
    kept = (np.diff(path, prepend=-1) > 0) | (np.diff(cell, prepend=-1) > 0)
    if not kept.all():
        notes.append(
            f"Values that follow another within one step of the grid ({(~kept).sum():,}) were "
            "left out."
        )
    values, path, position, cell = (x[kept] for x in (values, path, position, cell))
    joined = (np.diff(path, prepend=-1) == 0) & ~after_closure[kept]
    if after_closure.any():
        notes.append("Changes across nights and other closures were left out.")
    centre, unit = values.max() / 2 + values.min() / 2, values.max() / 2 - values.min() / 2
    rounding = 16 * np.spacing(np.abs(values).max()) / (unit or 1.0)
    values = (values - centre) / (unit or 1.0)
    _require_noisy_paths(values, path, position, rounding)
    span = (float(ends[0]), float(ends[1])) if is_numeric else None
    scales, said = (float(centre), float(unit)), tuple(dict.fromkeys(notes))
    return ObservedPaths(values, path, position, cell, joined, steps, span, *scales, said)


def _rows(paths: Any) -> list[Any]:
    """One Series or one-dimensional array for each path."""
    if is_one_series(paths):
        if paths.index.nlevels == 2:
            return [rows.droplevel(0) for _, rows in paths.groupby(level=0, sort=False)]
        return [paths]
    if isinstance(paths, list | tuple) and paths and all(hasattr(p, "__len__") for p in paths):
        rows = [row if is_one_series(row) else real_array(row) for row in paths]
        if all(is_one_series(row) or row.ndim == 1 for row in rows) and max(map(len, rows)) > 1:
            return rows
    values = real_array(paths)
    values = values.T if values.shape[1:] == (1,) else np.atleast_2d(values)
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"`paths` needs one path per row, and the shape is {values.shape}.")
    return list(values)


def _clocks(times: Any, rows: list[Any]) -> list[Any]:
    """One index of times for each path, from one for each or one for all."""
    is_nested = isinstance(times, list | tuple) and all(np.ndim(one) == 1 for one in times)
    each = list(np.asarray(times)) if not is_nested and np.ndim(times) == 2 else None
    each = list(times) if is_nested else each or [times] * len(rows)
    if [np.shape(one) for one in each] != [(len(row),) for row in rows]:
        raise InputError(
            "`times` needs one time for each value: one row for all paths, or for each."
        )
    return [pd.Index(one) for one in each]


def _at_numbers(row: Any, clock: pd.Index) -> _Path:
    values, times = real_array(row).ravel(), real_array(clock)
    values, times = values[~np.isnan(values)], times[~np.isnan(values)]
    order = np.argsort(times, kind="stable")
    if not (np.isfinite(times).all() and (np.diff(times[order]) > 0).all()):
        raise InputError("`times` must be finite, and differ within a path.")
    return _Path(values[order], times[order], np.zeros(len(values), bool))


def _at_own_times(
    rows: list[Any], clocks: list[Any], missing: Missing, notes: list[str]
) -> list[_Path]:
    """Each path from time 0: by its calendar if it has times, and otherwise by its rows."""
    rows = [
        row if clock is None else pd.Series(real_array(row).ravel(), clock)
        for row, clock in zip(rows, clocks, strict=True)
    ]
    if not all(map(is_one_series, rows)):
        arrays = [real_array(row).ravel() for row in rows]
        return [_Path(x, np.arange(len(x), dtype=float), np.zeros(len(x), bool)) for x in arrays]
    series = [prepare(row, missing=missing).observed() for row in rows]
    series = [one for one in series if len(one) > 1]
    _require_points(np.repeat(np.arange(len(series)), list(map(len, series))))
    notes += [note for one in series for note in one.notes]
    # Trading days are even steps, but calendars with different steps share only the true time.
    by_calendar = len({one.calendar.schedule.length for one in series}) == 1
    return [
        _Path(
            one.values[:, 0],
            one.calendar.positions if by_calendar else one.offsets,
            np.r_[False, one.calendar.closures],
        )
        for one in series
    ]


def _outliers(
    values: Floats, at: Floats, path: Integers, choice: str, notes: list[str]
) -> NDArray[np.bool_]:
    """Normal noise and errors could only explain these as roughness or volatility."""
    edges = np.flatnonzero(np.diff(path)) + 1
    each = zip(np.split(values, edges), np.split(at, edges), strict=True)
    flags = np.concatenate([find_outliers(own, positions=times) for own, times in each])
    if flags.any():
        named = listed([f"{values[k]:g} in path {path[k] + 1}" for k in np.flatnonzero(flags)])
        notes.append(ask_or_note(choice, flags, named))
    return flags


def _on_a_grid(at: Floats, path: Integers, first: float, last: float) -> tuple[Floats, int]:
    """The times in steps of a grid, which is their own lattice if they have one; and its steps."""
    intervals = np.diff(at)[np.diff(path) == 0]
    usual = np.median(intervals[intervals > 0])
    gaps = np.diff(np.unique(np.r_[first, at, last]))
    gaps = gaps[gaps > _JITTER * usual / _SPARSEST_LATTICE]
    steps = int((gaps / np.median(gaps[gaps < 1.5 * gaps.min()])).round().sum())
    shares = (at - first) / (last - first)
    is_lattice = np.abs(steps * shares - (steps * shares).round()).max() < _JITTER
    if not is_lattice or (last - first) / steps < usual / _SPARSEST_LATTICE:
        is_lattice, steps = False, round(_REFINEMENT * (last - first) / usual)
    if steps > MOST_STEPS:
        raise InputError(
            f"The times span {(last - first) / usual:,.0f} of their usual interval, which is too "
            "many for one fit. Split the paths at their longest gaps, and start each at time 0."
        )
    return (steps * shares).round() if is_lattice else steps * shares, steps


def _require_size(rows: list[Any]) -> None:
    longest, total = max(map(len, rows)), sum(map(len, rows))
    if longest > MOST_POINTS or total > MOST_VALUES:
        raise InputError(
            f"A fit takes up to {MOST_POINTS:,} points in a path and {MOST_VALUES:,} in all, and "
            f"these have {longest:,} and {total:,}. Keep fewer, or use estimate_hurst_function."
        )


def _require_points(path: Integers) -> None:
    if (longest := np.bincount(path, minlength=1).max()) < FEWEST_POINTS:
        raise InputError(
            f"`paths` needs one path per row, and at least {FEWEST_POINTS} observed points in the "
            f"longest, which has {longest}. Transpose a table that has one path in each column."
        )


def _require_noisy_paths(values: Floats, path: Integers, position: Floats, rounding: float) -> None:
    within, counts = np.diff(path) == 0, np.bincount(path)
    changes, owner = np.diff(values)[within], path[1:][within]
    bends = np.abs(np.diff(changes / np.diff(position)[within])) > rounding
    bent = np.bincount(owner[1:], bends & (np.diff(owner) == 0), len(counts))
    if len(straight := np.flatnonzero((bent == 0) & (counts >= FEWEST_POINTS))):
        raise InputError(f"Path {straight[0] + 1} is constant or a straight line: it has no noise.")
    if len(np.unique(values)) < _FEWEST_LEVELS or np.mean(changes == 0) > _MOST_IDLE:
        raise InputError("The paths take few values or mostly stand still, which no SDE does.")
    centred = values - (np.bincount(path, values) / np.maximum(counts, 1))[path]
    if (centred[1:] * centred[:-1])[within].sum() < _LEAST_CORRELATION * np.vdot(centred, centred):
        raise InputError(
            "These values are noise, not paths, or one outlier dwarfs the rest. For noise, "
            "pass its running total. Transpose a table that has one path in each column."
        )
