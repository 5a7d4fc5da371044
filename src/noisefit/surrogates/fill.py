"""`fill_gaps`: imputation and forecasts of a series or a table, with intervals and joint paths."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from noisefit.core.arrays import Integers, Seed
from noisefit.core.checks import one_of, random_generator, whole_number
from noisefit.core.errors import InputError
from noisefit.core.wording import counted, listed, quoted
from noisefit.data.missing_codes import Missing
from noisefit.series.outliers import outliers_of
from noisefit.series.prepare import Prepared, prepare
from noisefit.series.schedules import DAY, WEEK, YEAR, Step
from noisefit.surrogates.base import Surrogate
from noisefit.surrogates.columns import (
    ByColumn,
    bounds_of,
    by_column,
    predictor_table,
    refuse_jump_at_end,
    turns_of,
    without_faults,
    without_stray_negatives,
    without_stuck,
)
from noisefit.surrogates.description import (
    about_absent_rows,
    about_candidates,
    about_columns,
    about_outliers,
)
from noisefit.surrogates.filled import FilledSeries
from noisefit.surrogates.held_out import check_filling
from noisefit.surrogates.imputation.masks import Mask, Runs
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.problem import Problem
from noisefit.surrogates.registry import built_in_name, make_model

Length = float | str | timedelta

MOST_COLUMNS = 300
_SECONDS = {"days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_NAMED = {"day": DAY, "week": WEEK, "month": YEAR / 12, "year": YEAR}


def fill_gaps(
    series: ArrayLike | pd.DataFrame,
    *,
    predictors: ArrayLike | pd.DataFrame | None = None,
    model: str | Surrogate = "auto",
    seed: Seed = None,
    step: Step | None = None,
    ahead: int = 0,
    spacing: str = "time",
    period: Length | Sequence[Length] | None = None,
    minimum: ByColumn = None,
    maximum: ByColumn = None,
    circular: ByColumn = None,
    longest_gap: Length | None = None,
    outliers: str = "drop",
    missing: Missing = None,
    check: bool = False,
    candidates: pd.DataFrame | None = None,
) -> FilledSeries:
    """Fill the missing values of a series or a table, and say how uncertain each is.

    Parameters
    ----------
    series
        Values, with NaN where one is missing. The columns of a DataFrame are filled jointly. An
        index of dates or numbers gives the times, which may be irregular or repeated. Otherwise
        the rows are evenly spaced.
    predictors
        Columns that help and are not filled. They may have gaps and categories. They count only
        at times where they have a value, so rows `ahead` use them only if they reach that far.
    model
        A model's name, an import path such as "my_file:MyModel", or a `Surrogate`.
    seed
        Fixes the sample paths and the held-out stretches.
    step
        Adds the rows that are absent at this spacing: "5min", "1D", "weekday", "month", a number
        if the times are numbers, or "auto".
    ahead
        Adds this many rows after the last, at `step`, or else at the usual spacing and within
        the hours that the series keeps.
    spacing
        "rows" takes the rows as evenly spaced, whatever their times.
    period
        One or more seasons, each in rows or as a duration such as "12.42h" or "week". Left out,
        the calendar and the periodogram propose them.
    minimum, maximum
        Limits that no value can pass: a number, or one for each column by name. Left out, a
        column that is never negative stays so, unless it is named as a temperature. A percentage
        stays below 100, and a greatest value at which they pile up is not passed. Infinity lifts
        that.
    circular
        The full circle of a direction, such as 360, or one by column. 0 says that values which
        seem to wrap are no directions.
    longest_gap
        Leaves empty the gaps of more rows than this, or longer than a duration such as "6h".
    outliers
        "drop" fits without values that cannot belong to their series, and says so in `.notes`.
        They stay in the table. "keep" fits to them too. It also holds for predictors, and
        for stretches in which a column is stuck. Under "drop", rows after a last value that has
        jumped far are refused: it may be an error or a new level.
    missing
        The numbers that stand for a missing value, or "none". Left out, codes such as -9999 do.
    check
        Hides observed stretches, fits again, and puts how that went in `.checks`.
    candidates
        Columns that are not used. A note says whether they would help one series as `predictors`.

    Returns
    -------
    FilledSeries
        `.table` has a row for each row of the input, in its order (oldest first, if rows were
        added). `.sample(n)` draws joint paths. Observed values are kept as they are.

    Examples
    --------
    >>> filled = fill_gaps([1.0, 1.4, None, None, 2.9, 3.1, 3.0], seed=0)
    >>> totals = filled.sample(1000)[:, 2:4].sum(axis=1)
    """
    one_of("outliers", outliers, ("drop", "keep"))
    surrogate = model if isinstance(model, Surrogate) else make_model(str(model))
    for name, value in (("predictors", predictors), ("period", period)):
        if value is not None and not surrogate.fills_tables:
            raise InputError(f"Only the default `model` takes `{name}`.")
    ahead = whole_number("ahead", ahead, least=0)
    is_table = isinstance(series, pd.DataFrame) or (
        np.ndim(series) == 2 and min(np.shape(series)) > 1
    )
    given = prepare(series, spacing=spacing, missing=missing, repeats="replicates", many=is_table)
    usable = _usable_columns(given)
    whole = given.extended(step, ahead)
    listing, points = whole.listing()
    if not ahead and step is None:
        listing, points = pd.DataFrame(given.given, given.labels, given.columns), given.rows

    prepared = _keeping(whole, usable)
    turns = turns_of(prepared, _for(circular, whole, usable))
    flags = (
        outliers_of(prepared) & (turns == 0)
        if outliers == "drop"
        else np.zeros(prepared.values.shape, bool)
    )
    if outliers == "drop":
        refuse_jump_at_end(prepared, np.isnan(prepared.values[-1]) & (turns == 0))
    prepared = prepared.masked(flags, about_outliers(prepared, flags))
    stated = np.array(
        [
            by_column(n, v, whole.columns)[usable]
            for n, v in (("minimum", minimum), ("maximum", maximum))
        ]
    )
    if surrogate.fills_tables:
        prepared = without_stray_negatives(prepared, stated[0])
    bounds = bounds_of(prepared, stated, infer=surrogate.fills_tables)
    bounds[:, turns > 0] = [[-np.inf], [np.inf]]
    clock = _Clock(prepared, surrogate.fills_tables)
    periods = (
        [] if period is None else [period] if isinstance(period, Real | Length) else list(period)
    )
    missing = getattr(predictors, "attrs", {}).get("missing") if missing is None else missing
    helpers = None
    of_helpers: list[str] = []
    if predictors is not None:
        helpers = predictor_table(predictors, prepared, missing)
        if outliers == "drop":
            helpers, of_helpers = without_faults(helpers, prepared)
    standing = np.full(whole.values.shape, np.nan)
    if outliers == "drop" and surrogate.fills_tables:
        prepared, standing[:, usable] = without_stuck(prepared)
    data = Observations(
        (clock.axis,),
        prepared.values,
        bounds,
        None if helpers is None else helpers.to_numpy(),
        tuple(clock.cycles.values()),
        tuple(clock.period(length) for length in periods),
    )
    gaps = _gap_lengths(prepared, np.isnan(whole.values), ahead)
    longest = np.inf if longest_gap is None else clock.steps("longest_gap", longest_gap)
    wanted = np.isnan(whole.values) & usable & (gaps <= longest + 1e-9)
    wanted[len(wanted) - ahead :] = usable

    fitting, summarising, sampling, checking = random_generator(seed).integers(2**62, size=4)
    solution = Problem(surrogate, data, turns).solve(int(fitting))
    notes = [*about_columns(solution, prepared, stated, clock.words), *prepared.notes, *of_helpers]
    if not usable.all():
        notes.append(
            f"With fewer than 2 values, {listed(whole.columns[~usable], show=quoted)} stayed empty."
        )
    if left := int(np.count_nonzero(np.isnan(whole.values) & usable & ~wanted)):
        notes.append(f"Gaps longer than `longest_gap` were left empty: {counted(left, 'value')}.")
    if step is None:
        notes += about_absent_rows(given)
    if candidates is not None and data.channels == 1 and not turns.any() and surrogate.fills_tables:
        notes += about_candidates(
            solution, predictor_table(candidates, prepared, missing).to_numpy()
        )
    checks = check_filling(solution, int(checking)) if check else None
    return FilledSeries(
        listing if is_table else listing.iloc[:, 0].rename(given.columns[0]),
        built_in_name(surrogate) or type(surrogate).__name__,
        tuple(notes),
        {
            "empty": int(np.isnan(given.given).sum()),
            "absent": len(whole) - len(given) - ahead,
            "ahead": ahead,
        },
        checks or [{} for _ in turns],
        solution,
        usable,
        points,
        np.where(np.isnan(listing), np.maximum(gaps[points], 1), 0),
        np.isnan(listing.to_numpy()) & (wanted | ~np.isnan(whole.values) & usable)[points],
        standing[points],
        int(summarising),
        np.random.default_rng(sampling),
    )


class _Clock:
    """The axis that a model gets, in usual steps, and lengths in its units."""

    def __init__(self, prepared: Prepared, seasonal: bool) -> None:
        calendar = prepared.calendar
        self.axis, self.cycles = prepared.elapsed, calendar.elapsed_cycles
        self.is_dated = prepared.by_time and prepared.times.dtype.kind in "mM"
        self.step = calendar.schedule.length
        # Nights between sessions, and months of unequal length, would leave holes in the grid.
        if (
            seasonal
            and calendar.is_even
            and not 0.9 * DAY < self.step < 1.5 * DAY
            and calendar.steps.min() >= 1
        ):
            self.axis, self.cycles = calendar.positions, calendar.cycles
        self.cycles = self.cycles if seasonal else {}

    def steps(self, name: str, length: Length) -> float:
        with suppress(ValueError, TypeError):
            length = float(str(length))
        if not isinstance(length, float):
            if not self.is_dated:
                raise InputError(
                    f"Without dates, `{name}` must be a number of rows, not {length!r}."
                )
            try:
                seconds = _NAMED.get(str(length)) or pd.Timedelta(length).total_seconds()
            except (ValueError, TypeError):
                raise InputError(
                    f"`{name}` must be a number of rows or a duration such as 6h, not {length!r}."
                ) from None
            named = (
                rows for key, rows in self.cycles.items() if abs(_NAMED[key] / seconds - 1) < 1e-3
            )
            length = next(named, seconds / self.step) if seconds else 0
        if not float(length) >= 0:
            raise InputError(f"`{name}` cannot be negative.")
        return float(length)

    def period(self, length: Length) -> float:
        rows, span = self.steps("period", length), self.axis[-1] - self.axis[0] + 1
        if not 2 <= rows <= span / 1.9:
            raise InputError(
                f"A `period` needs 2 rows or more, and two turns in the series. {length} is "
                f"{rows:.4g} rows of {span:,.0f}."
            )
        return rows

    def words(self, steps: float) -> str:
        for name, rows in self.cycles.items():
            if abs(steps / rows - 1) < 2e-3:
                return f"a {name}"
        length = steps * self.step
        if not self.is_dated:
            return f"about {length:.4g}"
        unit = next(
            (unit for unit, seconds in _SECONDS.items() if length > 1.5 * seconds), "seconds"
        )
        return f"about {length / _SECONDS[unit]:.4g} {unit}"


def _usable_columns(prepared: Prepared) -> Mask:
    usable = np.isfinite(prepared.values).sum(axis=0) >= 2
    if not usable.any():
        raise InputError("Filling needs observed values at 2 or more different times.")
    if len(usable) > MOST_COLUMNS:
        raise InputError(f"Up to {MOST_COLUMNS} columns are filled together, not {len(usable):,}.")
    if prepared.columns.has_duplicates:
        raise InputError("The columns to fill need names that differ.")
    return usable


def _keeping(prepared: Prepared, columns: Mask) -> Prepared:
    if columns.all():
        return prepared
    kept = {name: getattr(prepared, name)[:, columns] for name in ("values", "given")}
    return replace(prepared, columns=prepared.columns[columns], **kept)


def _for(setting: ByColumn, prepared: Prepared, columns: Mask) -> ByColumn:
    """A setting by column, less the columns that stay empty."""
    if not isinstance(setting, dict):
        return setting
    return {k: v for k, v in setting.items() if k not in prepared.columns[~columns]}


def _gap_lengths(prepared: Prepared, missing: Mask, ahead: int) -> Integers:
    """In steps of open time, so that absent rows count and nights and weekends do not."""
    lengths, calendar = np.zeros(missing.shape, dtype=np.int64), prepared.calendar
    inner = missing[: len(missing) - ahead]
    runs, positions = Runs.of(inner), calendar.positions[: len(inner)]
    ends = np.r_[positions[0] - 1, positions, positions[-1] + 1]
    steps = np.rint(ends[runs.start + runs.length + 1] - ends[runs.start] - 1)
    lengths[: len(inner)][inner] = np.maximum(runs.length, steps)[runs.labels(inner)]
    lengths[len(inner) :] = ahead
    return lengths
