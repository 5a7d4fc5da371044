"""Tracks as users hold them, brought to one array of positions with times in frames."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import real_array
from noisefit.core.errors import InputError
from noisefit.core.wording import counted, listed, quoted
from noisefit.fractional.hurst.track_cleaning import misplaced, relinked, without_shared_motion

FEWEST_POINTS, MOST_DIMENSIONS = 5, 3
_ON_A_FRAME = 0.2  # how far a rounded time may lie from its frame
_WRONG_LINKS = (
    (
        misplaced,
        "Positions that leap far from their track and straight back ({:,}), as wrong links do, "
        "were taken as missed frames.",
    ),
    (
        relinked,
        "A track that leaps far and stays there, as when it is linked to another particle, keeps "
        "only its longest part. That left out {:,} of the positions.",
    ),
)


@dataclass(frozen=True, eq=False)
class TrackTable:
    """The usable tracks, end to end, each from position 0 and time 0.

    `rows` has every track that was given, with its `points` and, if it is left out, a `refusal`.
    """

    positions: Floats  # (dimensions, points), in units of `size`
    times: Floats  # in frames
    track: Integers  # each point's number among the usable tracks
    size: float
    interval: float  # between frames, in the unit of the times given
    rows: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def runs(self) -> list[slice]:
        edges = np.r_[0, np.bincount(self.track).cumsum()].tolist()
        return list(map(slice, edges[:-1], edges[1:]))

    def steps(self) -> tuple[Floats, Floats, Integers]:
        """`(dimensions, steps)` moves, how many frames each took, and its track."""
        inside = np.diff(self.track) == 0
        return (
            np.diff(self.positions)[:, inside],
            np.diff(self.times)[inside],
            self.track[1:][inside],
        )


def track_table(tracks: Any, *, clean: bool = False) -> TrackTable:
    """`clean` takes out wrong links, and the motion that all tracks share."""
    labels, track, times, values, columns = _flattened(tracks)
    if not 1 <= values.shape[1] <= MOST_DIMENSIONS:
        raise InputError(
            f"A track has one to three coordinates, and these have {values.shape[1]}. Give each as "
            "`(points, dimensions)`, or choose them with `column`."
        )
    if (infinite := np.isinf(values).any(axis=1) | np.isinf(times)).any():
        raise InputError(f"Track {quoted(labels[track[infinite.argmax()]])} has an infinite value.")
    kept = np.flatnonzero(~np.isnan(values).any(axis=1) & ~np.isnan(times))
    kept = kept[np.lexsort((times[kept], track[kept]))]
    track, times, values = track[kept], times[kept], values[kept]
    cleaning = []
    for find, note in _WRONG_LINKS if clean else ():
        if (wrong := find(track, times, values)).any():
            track, times, values = track[~wrong], times[~wrong], values[~wrong]
            cleaning.append(note.format(wrong.sum()))

    rows = pd.DataFrame({"points": np.bincount(track, minlength=len(labels))}, labels)
    rows["refusal"], notes = _refusals(rows["points"].to_numpy(), track, times, values)
    notes += cleaning
    usable = rows["refusal"].isna().to_numpy()
    kept = usable[track]
    track, times, values = (np.cumsum(usable) - 1)[track[kept]], times[kept], values[kept]
    first = np.searchsorted(track, track)
    frames, interval = _in_frames(times - times[first], np.diff(track) == 0, notes)
    values = values / 2 - values[first] / 2
    moving = values.any(axis=0)
    if not moving.all():  # A tracker writes z = 0 for a flat film.
        still = [name for name, moves in zip(columns, moving, strict=True) if not moves]
        notes.append(f"Coordinates that never change were left out: {listed(still, show=quoted)}.")
    values, size = values[:, moving], np.abs(values).max()
    values = values / size
    if clean:
        values = without_shared_motion(track, times, values, notes)
    positions = np.ascontiguousarray(values.T)
    return TrackTable(positions, frames, track, 2 * size, interval, rows, tuple(notes))


def _refusals(
    points: Integers, track: Integers, times: Floats, values: Floats
) -> tuple[np.ndarray, list[str]]:
    def in_each(steps: np.ndarray) -> np.ndarray:
        return np.bincount(track[1:], steps & (np.diff(track) == 0), len(points))

    moves = np.diff(values / 2, axis=0)
    turns = np.r_[False, ~np.isclose(moves[1:], moves[:-1], 1e-9, 0).all(axis=1)][: len(moves)]
    turns[1:] &= np.diff(track)[:-1] == 0
    faults = {
        f"fewer than {FEWEST_POINTS} points": points < FEWEST_POINTS,
        "two positions at one time, as when a track splits": in_each(np.diff(times) == 0) > 0,
        "no movement, or the same at every step": in_each(turns) == 0,
    }
    refusals, notes = np.full(len(points), None), []
    for fault, holds in faults.items():
        if count := np.count_nonzero(new := holds & pd.isna(refusals)):
            refusals[new] = f"It has {fault}."
            notes.append(f"Left out for {fault}: {counted(int(count), 'track')}.")
    if not pd.isna(refusals).any():
        raise InputError(" ".join(["No track can be used.", *notes]))
    return refusals, notes


def _in_frames(times: Floats, inside: np.ndarray, notes: list[str]) -> tuple[Floats, float]:
    gaps = np.diff(times)[inside]
    rough = np.quantile(gaps, 0.1, method="lower")
    interval = float(np.mean(gaps[np.abs(gaps / rough - 1) < 0.4]))
    whole = np.rint(gaps / interval)
    if whole.min() < 1 or np.abs(gaps / interval - whole).max() > _ON_A_FRAME:
        notes.append("The times are uneven, and each position was taken at its own.")
        return times / np.median(gaps), float(np.median(gaps))
    if missed := int(np.sum(whole - 1)):
        notes.append(f"Missed frames ({missed:,}) were left as gaps, not closed or filled.")
    steps = np.zeros(len(times))
    steps[1:][inside] = whole
    frames = steps.cumsum()
    return frames - np.maximum.accumulate(frames * (steps == 0)), float(gaps.sum() / whole.sum())


def _flattened(tracks: Any) -> tuple[pd.Index, Integers, Floats, Floats, tuple[str, ...]]:
    """Labels; by point its track, time and coordinates; and their names."""
    if isinstance(tracks, pd.Series | pd.DataFrame):
        if tracks.index.nlevels != 2:
            raise InputError(
                "A table of tracks needs an index of track and time, as from read_table(path, "
                'by=...) or table.set_index(["particle", "frame"])[["x", "y"]]. Put one track in a '
                "list."
            )
        frame = pd.DataFrame(tracks)
        track, labels = pd.factorize(frame.index.get_level_values(0), use_na_sentinel=True)
        named = track >= 0  # a tracker leaves the spots that it could not link without a label
        times = _as_numbers(frame.index.get_level_values(1))
        labels = pd.Index(labels, name=frame.index.names[0] or "track")
        columns = tuple(map(str, frame.columns))
        return labels, track[named], times[named], real_array(frame)[named], columns

    by_label = _by_label(tracks)
    arrays = [each if _is_floats(each) else real_array(each) for each in by_label.values()]
    arrays = [array[:, None] if array.ndim == 1 else array for array in arrays]
    if not arrays or any(a.ndim != 2 or a.shape[1] != arrays[0].shape[1] for a in arrays):
        raise InputError(
            "`tracks` must be a list of arrays of shape (points,) or (points, dimensions), all "
            "with the same number of dimensions."
        )
    indexed = [isinstance(each, pd.Series | pd.DataFrame) for each in by_label.values()]
    own_times = [
        _as_numbers(each.index.get_level_values(-1)) if has_index else np.arange(float(len(array)))
        for each, has_index, array in zip(by_label.values(), indexed, arrays, strict=True)
    ]
    track = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
    labels = pd.Index(list(by_label), name="track", tupleize_cols=False)
    columns = ("x", "y", "z")[: arrays[0].shape[1]]
    return labels, track, np.concatenate(own_times), np.vstack(arrays), columns


def _is_floats(track: Any) -> bool:
    return type(track) is np.ndarray and track.dtype == float


def _by_label(tracks: Any) -> Mapping[Hashable, Any]:
    if isinstance(tracks, DataFrameGroupBy | SeriesGroupBy):
        return dict(iter(tracks))
    if isinstance(tracks, Mapping):
        return tracks
    # A row of three values or fewer is too short for a track, so it is one point of one.
    is_numbers = isinstance(tracks, np.ndarray) and tracks.dtype != object
    if is_numbers and tracks.ndim <= 2 and tracks.shape[1:] <= (MOST_DIMENSIONS,):
        return {0: tracks}
    try:
        return dict(enumerate(tracks))
    except TypeError:
        raise InputError(
            f"`tracks` must be a list or a table, not {type(tracks).__name__}."
        ) from None


def _as_numbers(times: pd.Index) -> Floats:
    """Dates and durations count in seconds."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if isinstance(times, pd.DatetimeIndex):
        times = times - times.min()
    if isinstance(times, pd.TimedeltaIndex):
        times = times.total_seconds()
    if not pd.api.types.is_any_real_numeric_dtype(times):
        raise InputError(f"The times of a track must be numbers or dates, not {times.dtype}.")
    return real_array(times)
