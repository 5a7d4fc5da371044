"""What a user's columns are like: their bounds, whether they wrap, and predictors as numbers."""

import re
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.errors import InputError
from noisefit.core.wording import counted, listed, quoted
from noisefit.data.missing_codes import Missing
from noisefit.series.outliers import find_outliers, name_rows, outliers_of
from noisefit.series.prepare import Prepared, prepare
from noisefit.surrogates.chain import MOST_LEVELS
from noisefit.surrogates.imputation.masks import Mask
from noisefit.surrogates.imputation.monotone import direction

ByColumn = float | Mapping[Hashable, float] | None

_FEWEST_FOR_BOUND = 10
_FEWEST_VISITS, _NEAR_TOP = 4, 0.92
_HUMIDITY = r"humid|(?<![a-z])rh(?![a-z])"
_SHARES = {1: f"fraction|{_HUMIDITY}", 100: f"%|per ?cent|pct|{_HUMIDITY}"}
_TEMPERATURE = (
    r"temperat|celsius|dew.?p|(°|deg) ?[cf](?![a-z])|(?<![a-z])(temp(?!l|or)|t_?air|t_?soil|t?dew)"
)
_PILE, _FEWEST_PILED = 0.04, 12
_MANY_ZEROS, _RARE, _SLIGHT = 0.1, 0.02, 0.05
_RESTING = 0.25  # share of the values
_MOST_FAULTS, _HABITUAL = 3, 0.05
_ABRUPT = 3  # usual steps
_STUCK = 10  # times as long as all but the longest runs of equal values
_MOST_CODES, _MOST_CATEGORIES = 8, 31
_CIRCLES = ((0, 360), (-180, 180), (0, 2 * np.pi), (-np.pi, np.pi))


def by_column(name: str, setting: ByColumn, columns: pd.Index) -> Floats:
    """An option's value for each column, with NaN where it gives none."""
    given = setting if isinstance(setting, Mapping) else dict.fromkeys(columns, setting)
    if unknown := [key for key in given if key not in list(columns)]:
        raise InputError(
            f"`{name}` names {quoted(unknown[0])}, but the columns to fill are "
            f"{listed(columns, show=quoted)}."
        )
    for value in given.values():
        if value is not None and (not isinstance(value, Real) or np.isnan(float(value))):
            raise InputError(f"`{name}` must be a number, or one for each column, not {value!r}.")
    return np.array([given.get(column) for column in columns], dtype=float)


def bounds_of(prepared: Prepared, stated: Floats, infer: bool) -> Floats:
    """(2, columns). Where `stated` is NaN, `infer` takes the bounds that the values keep to."""
    bounds = stated.copy()
    for place, (name, column) in enumerate(zip(prepared.columns, prepared.values.T, strict=True)):
        values, (low, high) = column[~np.isnan(column)], stated[:, place]
        if values.min() < low or values.max() > high:
            raise InputError(
                f"The values{prepared.whose(place)} run from {values.min():g} to {values.max():g}, "
                "which `minimum` and `maximum` must allow."
            )
        natural = -np.inf, np.inf
        if infer and len(values) >= _FEWEST_FOR_BOUND and values.min() >= 0 < np.ptp(values):
            natural = -np.inf if _may_freeze(values, str(name)) else 0, _ceiling(values, str(name))
        if infer and _rests_near_zero(values):
            natural = values.min(), natural[1]
        if infer and _piles_up(values):
            natural = natural[0], values.max()
        bounds[:, place] = np.where(np.isnan(stated[:, place]), natural, stated[:, place])
    return bounds


def without_stray_negatives(prepared: Prepared, minimum: Floats) -> Prepared:
    """A rain gauge's odd -0.1 counts as 0, or it would cost the column its bound and dry hours."""
    values = prepared.values
    zeros, negatives = np.sum(values == 0, axis=0), np.sum(values < 0, axis=0)
    strays = (values < 0) & (
        (np.nan_to_num(minimum) == 0)
        & (zeros > _MANY_ZEROS * np.sum(~np.isnan(values), axis=0))
        & (negatives <= _RARE * zeros)
        & (-np.nanmin(values, axis=0) <= _SLIGHT * np.nanmax(values, axis=0))
    )
    if not strays.any():
        return prepared
    note = (
        f"Slightly negative values among many zeros ({strays.sum():,}) were fitted as 0, but stay "
        f"in the table: {name_rows(prepared, strays)}."
    )
    return replace(prepared, values=np.where(strays, 0, values), notes=(*prepared.notes, note))


def refuse_jump_at_end(prepared: Prepared, columns: Mask) -> None:
    """An error and a new level look alike there, and call for forecasts far apart."""
    if not columns.any():
        return
    flags = outliers_of(prepared, at_end=True) & columns
    last = len(flags) - 1 - np.isnan(prepared.values)[::-1].argmin(axis=0)
    if (flags := flags & flags[last, np.arange(len(last))] & ~outliers_of(prepared)).any():
        raise InputError(
            f"The series ends far from where it was ({name_rows(prepared, flags)}), and the rows "
            "after it hinge on that. Empty it if it is an error, or set `outliers` to keep if it "
            "is a new level."
        )


def without_stuck(prepared: Prepared) -> tuple[Prepared, Floats]:
    """Less the stuck stretches, and the value in each, which its empty cells would have shown."""
    values = prepared.values
    inside = np.column_stack([_stuck(column) for column in values.T])
    standing = np.where(inside, pd.DataFrame(values).ffill(), np.nan)
    if not inside.any():
        return prepared, standing
    flags = inside & ~np.isnan(values)
    note = (
        f"Stuck values ({flags.sum():,}) were left out of the fit, but stay in the table: "
        f"{name_rows(prepared, flags)}. Gaps inside such a stretch repeat its value, with an "
        "interval that takes in what was likely. Empty the stretch to have it filled, or if it is "
        "real, set `outliers` to keep."
    )
    return prepared.masked(flags, note), standing


def turns_of(prepared: Prepared, circular: ByColumn) -> Floats:
    """Each column's full circle, or 0. One number is for a lone column, or those that wrap."""
    turns = by_column("circular", circular, prepared.columns)
    found = np.array([_wraps_at(column) for column in prepared.values.T])
    if len(turns) > 1 and isinstance(circular, Real) and circular:
        if not found.any():
            raise InputError("Of several columns, `circular` must name its own, as NAME=360.")
        turns = np.where(found > 0, turns, 0)
    if np.any(turns < 0) or np.isinf(turns).any():
        raise InputError("`circular` must be a full circle, such as 360, or 0.")
    for place in np.flatnonzero(np.isnan(turns) & (found > 0)).tolist():
        raise InputError(
            f"The values{prepared.whose(place)} wrap around as directions do, and a straight fill "
            f"would point the opposite way. Set `circular` to {found[place]:.7g}, or to 0 if they "
            "are no directions."
        )
    for place in np.flatnonzero(turns > 0).tolist():
        if (span := np.ptp(prepared.frame.iloc[:, place].dropna())) > 1.001 * turns[place]:
            raise InputError(
                f"The values{prepared.whose(place)} span {span:g}, which is more than the full "
                f"circle of {turns[place]:g} that `circular` gives."
            )
    return np.nan_to_num(turns)


def predictor_table(predictors: Any, prepared: Prepared, missing: Missing) -> pd.DataFrame:
    """On the rows of `prepared`: by position if they have the input's labels, else by time."""
    labelled = isinstance(predictors, pd.Series | pd.DataFrame)
    frame = pd.DataFrame(predictors)
    by_position = not labelled or frame.index.equals(prepared.labels)
    if by_position and len(frame) != len(prepared.labels):
        raise InputError(
            f"`predictors` has {len(frame):,} rows, and the values {len(prepared.labels):,}."
        )
    if not by_position and not prepared.timed:
        raise InputError("`predictors` needs the same index as the values, or both need times.")
    parts = [
        (name, part) for name, column in frame.items() for part in _as_numbers(column, missing)
    ]
    names = pd.Index([name for name, _ in parts], tupleize_cols=False)
    values = np.reshape([part for _, part in parts], (len(parts), len(frame))).T
    numbers = pd.DataFrame(values, frame.index)
    if by_position:
        means = numbers.groupby(prepared.rows).mean()
        return means.reindex(range(len(prepared))).set_axis(names, axis=1)
    timed = prepare(numbers, many=True, repeats="replicates", missing="none").frame
    aligned = timed.reindex(prepared.times).to_numpy()
    if np.isnan(aligned).all():
        raise InputError(
            "`predictors` has no value at any time of the series. Check their indexes."
        )
    return pd.DataFrame(aligned, columns=names)


def without_faults(predictors: pd.DataFrame, prepared: Prepared) -> tuple[pd.DataFrame, list[str]]:
    """Less outliers and stuck stretches, which a fill would follow with a narrow interval."""
    faults = np.zeros(predictors.shape, dtype=bool)
    for place, column in enumerate(predictors.to_numpy().T):
        if len(np.unique(column[~np.isnan(column)])) > MOST_LEVELS:
            faults[:, place] = find_outliers(column, positions=prepared.calendar.positions)
            faults[:, place] |= _stuck(column) & ~np.isnan(column)
    if not faults.any():
        return predictors, []
    names = predictors.columns[faults.any(axis=0)].unique()
    note = (
        f"Among the `predictors`, outliers or stuck values of {listed(names, show=quoted)} were "
        f"left out, in {counted(faults.any(axis=1).sum(), 'row')}. If they are real, set "
        "`outliers` to keep."
    )
    return predictors.mask(faults), [note]


def _stuck(column: Floats) -> Mask:
    """Long runs of one value, in a column that otherwise hardly ever stands still.

    The rows of the gaps inside a run count too. A meter may rest, and so may what often does. A run
    at 0 or at an extreme counts only if that value is rare, and is reached and left in a jump.
    """
    rows, inside = np.flatnonzero(~np.isnan(column)), np.zeros(len(column), dtype=bool)
    starts = np.flatnonzero(np.diff(column[rows], prepend=np.nan) != 0)
    lengths, levels = np.diff(starts, append=len(rows)), column[rows[starts]]
    if lengths.max() < _STUCK or len(np.unique(levels)) <= MOST_LEVELS or direction(column):
        return inside
    inner = (levels.min() < levels) & (levels < levels.max()) & (levels != 0)
    long = lengths >= _STUCK * np.quantile(lengths[inner], 0.98)
    steps = np.r_[0, np.abs(np.diff(levels)), 0]
    abrupt = np.minimum(steps[:-1], steps[1:]) > _ABRUPT * np.median(steps)
    rare = pd.Series(lengths * ~long).groupby(levels).transform("sum").to_numpy() < lengths / _STUCK
    long &= inner | (abrupt & rare)
    if long.sum() <= _MOST_FAULTS or lengths[long].sum() < _HABITUAL * len(rows):
        for first, length in zip(starts[long], lengths[long], strict=True):
            inside[rows[first] : rows[first + length - 1] + 1] = True
    return inside


def _as_numbers(column: pd.Series, missing: Missing) -> Iterator[Floats]:
    """A category gives an indicator for each common level, and a direction its cosine and sine."""
    if column.dtype.kind in "mM":
        return
    if column.dtype.kind == "O" and column.nunique() > _MOST_CATEGORIES:
        with suppress(ValueError, TypeError):  # numbers that were kept as text
            column = pd.to_numeric(column.astype(object))
    if column.dtype.kind in "fiub":
        plain = pd.Series(column.to_numpy(float, na_value=np.nan), name=column.name)
        if np.isinf(plain).any():
            raise InputError(f"The predictor {quoted(column.name)} has an infinite value.")
        values = prepare(plain, missing=missing).values[:, 0]
        column = pd.Series(values)
        if turn := _wraps_at(values):
            yield from (wave(2 * np.pi * values / turn) for wave in (np.cos, np.sin))
            return
        if column.nunique() > _MOST_CODES or column.nunique() <= 2 or (values % 1 > 0).any():
            yield values
            return
    counts = column.value_counts()
    for level in counts.index[counts > 2][:_MOST_CATEGORIES]:
        yield np.where(column.isna(), np.nan, column.isin([level]))


def _ceiling(values: Floats, name: str) -> float:
    """1 or 100, if the name tells of a share, or the values keep coming close and never pass."""
    for top in (1, 100):
        if top / 20 < values.max() <= top:
            # A visit ends when the values have fallen well away again.
            marks = values[(values >= _NEAR_TOP * top) | (values < (2 * _NEAR_TOP - 1) * top)]
            visits = np.count_nonzero(np.diff(np.r_[0, marks >= _NEAR_TOP * top]) > 0)
            crowded = np.mean(values >= _NEAR_TOP * top) > _PILE and visits >= _FEWEST_VISITS
            if crowded or np.mean(values == top) > _PILE or re.search(_SHARES[top], name.lower()):
                return top
    return np.inf


def _may_freeze(values: Floats, name: str) -> bool:
    """A temperature that has stayed above 0 has no bound there, unless it rests on it."""
    return bool(re.search(_TEMPERATURE, name.lower()) and np.mean(values == 0) < _PILE)


def _rests_near_zero(values: Floats) -> bool:
    """Whether they keep returning to a slightly negative level, as a pyranometer's do at night."""
    resting = values <= _SLIGHT * values.max()
    visits = np.count_nonzero(np.diff(np.r_[0, resting]) > 0)
    slight = 0 < -values.min() <= _SLIGHT * values.max()
    enough = resting.sum() >= max(_RESTING * len(values), _FEWEST_PILED)
    return bool(slight and enough and visits >= _FEWEST_VISITS)


def _piles_up(values: Floats) -> bool:
    """Whether they keep returning to their greatest, as to a rated power or a sensor's limit."""
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) <= MOST_LEVELS:
        return False
    visits = np.count_nonzero(np.diff(np.r_[0, values == values.max()]) > 0)
    least = max(_FEWEST_PILED, _PILE * len(values), 3 * counts[-4:-1].max())
    return bool(counts[-1] >= least and visits >= _FEWEST_VISITS)


def _wraps_at(column: Floats) -> float:
    """The full circle, if the values jump between its ends more often than by chance."""
    values = column[~np.isnan(column)]
    for low, high in _CIRCLES if len(np.unique(values)) >= _MOST_CODES else ():
        turn = high - low
        if (
            low - 1e-3 <= values.min()
            and values.max() <= high + 1e-3
            and np.ptp(values) > 0.85 * turn
        ):
            jumps = np.abs(np.diff(values)) / turn
            across, halfway = np.sum(jumps > 0.8), np.sum(np.abs(jumps - 0.5) < 0.1)
            if across > 0.6 * halfway and across >= (1 if turn == 360 else 4):
                return turn
    return 0.0
