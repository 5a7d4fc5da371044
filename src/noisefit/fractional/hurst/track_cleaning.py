"""What the tracker and the microscope add to tracks: wrong links, and the motion of the stage.

Each function takes points that are sorted by track and time, with `(points, dimensions)` values.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri

from noisefit.core.arrays import Floats, Integers
from noisefit.core.errors import InputError

_IMPOSSIBLE, _HUGE, _LARGE = 1e-9, 1e-4, 5e-3  # the chance of such a step in a Gaussian track
_COMMON = 5
_SHARED = 6.0  # standard errors
_FEWEST_IN_A_FRAME = 5
_PRIOR_STEPS = 2  # of the tracks' median size, in each track's own mean square


class _Steps(NamedTuple):
    """The steps within tracks, with the point at which each ends and its Gaussian tail chance."""

    moves: Floats
    ends: Integers
    chances: Floats


def _steps(track: Integers, times: Floats, values: Floats) -> _Steps:
    gaps = np.diff(times)
    inside = (np.diff(track) == 0) & (gaps > 0)
    moves = np.diff(values / (np.abs(values).max(initial=0) or 1), axis=0)[inside]
    ends = np.flatnonzero(inside) + 1
    if not moves.any():
        return _Steps(moves, ends, np.ones(len(ends)))
    dimensions = np.count_nonzero(moves.any(axis=0))
    squares = np.vecdot(moves, moves) / np.maximum(gaps[inside] / np.median(gaps[inside]), 1)
    # Steps of zero would make any other step look huge, where positions are coarsely rounded.
    moved = pd.Series(squares).where(squares > 0)
    usual = np.fmax(moved.groupby(track[ends]).transform("median").to_numpy(), moved.median())
    return _Steps(moves, ends, chdtrc(dimensions, squares / usual * chdtri(dimensions, 0.5)))


def misplaced(track: Integers, times: Floats, values: Floats) -> np.ndarray:
    """Points with a huge step out and another back. Two of those would pass for subdiffusion.

    Real bursts of speed go on as often as they turn back, and then nothing is left out.
    """
    outliers, (moves, ends, chances) = np.zeros(len(track), bool), _steps(track, times, values)
    follows = np.diff(ends) == 1
    lengths = np.linalg.norm(moves, axis=1)
    cosines = np.vecdot(moves[:-1], moves[1:]) / (lengths[:-1] * lengths[1:] + 1e-300)
    of_pairs = np.where(follows, np.maximum(chances[:-1], chances[1:]), 1)
    back, on = (np.count_nonzero(of_pairs[sign * cosines > 0.5] < _HUGE) for sign in (-1, 1))
    if back <= 4 * on:
        return outliers
    # Where such faults are common, lesser leaps and those at a track's ends are faults too.
    are_common = back >= max(_COMMON, len(ends) / 1000)
    outliers[ends[:-1]] = (cosines < -0.5) & (of_pairs < (_LARGE if are_common else _HUGE))
    alone = are_common & (chances < _HUGE) & ~outliers[ends] & ~outliers[ends - 1]
    outliers[ends[alone & np.r_[True, ~follows]] - 1] = True
    outliers[ends[alone & np.r_[~follows, True]]] = True
    return outliers


def relinked(track: Integers, times: Floats, values: Floats) -> np.ndarray:
    """Points outside a track's longest part between lone leaps, a few of which would double D.

    Leaps are real if they continue a heavy tail of lesser ones, or come in bursts.
    """
    _, ends, chances = _steps(track, times, values)
    huge, leaps = ends[chances < _HUGE], ends[chances < _IMPOSSIBLE]
    in_bursts = np.isin(leaps - 1, huge) | np.isin(leaps + 1, huge)
    if len(leaps) <= len(huge) / 2 or in_bursts.sum() > len(leaps) / 5:
        return np.zeros(len(track), bool)
    starts = np.r_[True, np.diff(track) > 0]
    starts[huge] = True
    part = starts.cumsum() - 1
    longest = pd.Series(np.bincount(part)).groupby(track[starts]).idxmax()
    return ~np.isin(part, longest)


def without_shared_motion(
    track: Integers, times: Floats, values: Floats, notes: list[str]
) -> Floats:
    """Less each frame's mean step, if that changes by more than chance. Tracks start at 0."""
    frame = np.unique(times, return_inverse=True)[1]
    moves, inside = np.diff(values, axis=0), np.diff(track) == 0
    single = inside & (np.diff(frame) == 1)
    steps, owner, at = moves[single], track[1:][single], frame[1:][single]
    counts = np.bincount(at, minlength=frame.max() + 1)
    if counts.max() < 2 or _agreement(steps, at, counts) < _SHARED:
        return values
    if np.median(counts[at]) < _FEWEST_IN_A_FRAME:
        notes.append(
            "The tracks move together, as on a stage that drifts or shakes, and a frame holds too "
            "few of them to remove that. H and D include it."
        )
        return values

    # Slow particles show the stage best, so the second pass weighs each by its own steps.
    residuals = steps - (_sums(at, steps, len(counts)) / counts.clip(1)[:, None])[at]
    squares = np.vecdot(residuals, residuals)
    if not (typical := np.median(squares)) > 1e-20:
        raise InputError("The tracks are copies of one motion. Give only one of them.")
    weights = (np.bincount(owner) + _PRIOR_STEPS) / (
        np.bincount(owner, squares) + _PRIOR_STEPS * typical
    )
    shares = weights[owner] / np.bincount(at, weights[owner])[at] * (counts[at] > 1)
    stage = _sums(at, shares[:, None] * steps, len(counts)).cumsum(axis=0)
    moves -= np.diff(stage[frame], axis=0)
    moves[single] /= np.sqrt(1 - shares)[:, None]  # a step lost its own share of the mean
    notes.append(
        "Motion that all tracks share, as on a stage that drifts or shakes, was removed frame by "
        "frame."
    )
    paths = np.vstack([values[0], moves * inside[:, None]]).cumsum(axis=0)
    return paths - paths[np.searchsorted(track, track)]


def _agreement(steps: Floats, frame: Integers, counts: Integers) -> float:
    """The z-score of the cosines between steps in one frame, after any steady flow."""
    centred = steps - steps.mean(axis=0)
    directions = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300)
    directions -= directions.mean(axis=0)
    cosines = np.sum(_sums(frame, directions, len(counts)) ** 2) - np.sum(directions**2)
    variance = 2 * (counts @ (counts - 1)) * np.sum((directions.T @ directions / len(steps)) ** 2)
    return float(cosines / np.sqrt(variance + 1e-300))


def _sums(frame: Integers, rows: Floats, frames: int) -> Floats:
    return np.column_stack([np.bincount(frame, column, frames) for column in rows.T])
