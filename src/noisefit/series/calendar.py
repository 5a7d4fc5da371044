"""The calendar that a series keeps, learnt from its times: gaps, rows ahead and periods a year."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import positive_number, whole_number
from noisefit.core.errors import InputError
from noisefit.series.patterns import is_even, learn_schedule, off_grid
from noisefit.series.schedules import (
    DAY,
    EVERY_DAY,
    TRADING_DAYS,
    WEEK,
    WEEKDAYS,
    YEAR,
    Days,
    FixedStep,
    Schedule,
    Step,
    days_per_year,
    intervals,
    local_days,
    named_schedule,
    since_first,
    wall_seconds,
    week_in_words,
)
from noisefit.series.timetable import Timetable

MOST_ROWS = 2_000_000
LONGEST_HOLIDAY = 4  # open days, so a whole working week without rows is a gap

# Tokyo and Shanghai, the markets with most holidays, close on about 7% of weekdays.
MOST_HOLIDAYS = 0.08
_PERIODS = {
    365: "day",
    TRADING_DAYS: "trading day",
    52: "week",
    12: "month",
    4: "quarter",
    1: "year",
}
_FEWEST_PERIODS, _MOST_PERIODS = 0.01, 1e11  # a row a century, and three a millisecond
_USUAL_SESSION = 6.5 * 3600  # seconds
_CYCLES = {"day": DAY, "week": WEEK, "year": YEAR}
_RECENT_WEEKS = {Timetable: 8, Days: 26}  # hours and working weeks change


@dataclass(frozen=True, eq=False)
class Calendar:
    """A schedule, and how a series' rising, distinct `times` lie on it. Its str is the step."""

    times: pd.Index
    schedule: Schedule
    longest_holiday: int = LONGEST_HOLIDAY

    @property
    def is_dated(self) -> bool:
        return isinstance(self.times, pd.DatetimeIndex)

    @property
    def is_intraday(self) -> bool:
        return self.is_dated and self.schedule.length < DAY

    @cached_property
    def is_even(self) -> bool:
        """Whether the rows lie on a grid, gaps and a little jitter apart."""
        return is_even(self._due[~self.closures])

    @cached_property
    def steps(self) -> Floats:
        """The open time from each row to the next. A weekend, a night or a holiday is one step.

        On an even calendar these are whole numbers, and 0 where a stray row shares a step.
        """
        return np.where(self._holidays, 1.0, self._scheduled)

    @cached_property
    def positions(self) -> Floats:
        return np.concatenate([[0.0], self.steps.cumsum()])[: len(self.times)]

    @cached_property
    def elapsed(self) -> Floats:
        """True time since the first row, in steps, so that a weekend lasts two days."""
        if self.is_dated and self.times.tz is not None and isinstance(self.schedule, Days):
            wall = wall_seconds(self.times)
            return (wall - wall[:1]) / self.schedule.length
        return since_first(self.times) / self.schedule.length

    @cached_property
    def closures(self) -> NDArray[np.bool_]:
        """For each interval of intraday rows, whether it holds a night, a break or a weekend."""
        if isinstance(self.schedule, Timetable):
            return self.schedule.crossings(self.times)
        return np.zeros(len(self._due), dtype=bool)

    @cached_property
    def sessions(self) -> Integers:
        """Each row's trading day, counted from 0. Sunday evening belongs to Monday."""
        if not self.is_intraday:
            return np.arange(len(self.times))
        if isinstance(self.schedule, Timetable):
            days = self.schedule.trading_days(self.times)
        else:
            days = local_days(self.times).view(np.int64)
        return np.concatenate([[0], np.cumsum(np.diff(days) > 0)])

    @cached_property
    def periods_per_year(self) -> float | None:
        """By the usual conventions: 252 trading days, 365 days, 52 weeks. None without dates."""
        schedule = self.schedule
        if self.times.dtype.kind not in "mM":
            return None
        if isinstance(schedule, Timetable):
            return float(schedule.periods_per_year)
        if isinstance(schedule, Days) and schedule.week != EVERY_DAY:
            return days_per_year(schedule.week.count("1")) / schedule.size
        if self.is_intraday and self._is_one_session():
            session = (self.elapsed[-1] + 1) * schedule.length
            return TRADING_DAYS * max(session, _USUAL_SESSION) / schedule.length
        if schedule.length < DAY:
            return 365 * DAY / schedule.length
        periods = schedule.rows_in(YEAR)
        usual = (n for n in (365, 52, 26, 24, 12, 4, 2, 1) if abs(periods / n - 1) < 0.006)
        return float(next(usual, f"{periods:.3g}"))

    @cached_property
    def cycles(self) -> dict[str, float]:
        """The rows in a day, a week and a year, where that is 2 or more. These go with `steps`."""
        kept = self.steps.sum() / self._scheduled.sum() if self._holidays.any() else 1.0
        return {
            name: self.schedule.rows_in(_CYCLES[name]) * (kept if name == "year" else 1.0)
            for name in self.elapsed_cycles
        }

    @cached_property
    def elapsed_cycles(self) -> dict[str, float]:
        """The same cycles in the units of `elapsed`: a working week is 7 days long, not 5 rows."""
        if self.times.dtype.kind not in "mM":
            return {}
        cycles = {name: seconds / self.schedule.length for name, seconds in _CYCLES.items()}
        return {name: length for name, length in cycles.items() if length >= 2}

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What counting in `steps` took, in sentences."""
        notes, schedule = [], self.schedule
        if isinstance(schedule, Days) and schedule.week != EVERY_DAY:
            holidays = int((self._scheduled - self.steps).sum())
            notes.append(working_days_note(schedule.week, holidays))
        if closures := self.closures.sum():
            notes.append(f"Regular closures ({closures:,}) split the series into sessions.")
        if self.is_even and (uneven := np.sum(off_grid(self._due) & ~self.closures)):
            notes.append(f"Uneven intervals ({uneven:,}) were rounded to whole steps.")
        return tuple(notes)

    @cached_property
    def absent_counts(self) -> Floats:
        """How many rows are due, holidays included, after each time but the last."""
        return np.maximum(np.floor(self._due - 0.5 + 1e-6), 0)

    def absent(self, holidays: bool = True) -> pd.Index:
        """The times between rows at which one is due.

        They are counted from each interval's start, so a clock that drifts causes no near repeats.
        """
        due = self.absent_counts * (holidays | ~self._holidays)
        self._refuse_too_many(due.sum(), "a longer `step`")
        counts = due.astype(np.int64)
        origins = np.repeat(np.arange(len(counts)), counts)
        multiples = np.arange(len(origins)) - np.repeat(counts.cumsum() - counts, counts) + 1
        return self.schedule.advance(self.times[origins], multiples).difference(self.times)

    def ahead(self, count: int) -> pd.Index:
        """The next `count` times that are due. No holidays are known in advance."""
        self._refuse_too_many(whole_number("ahead", count, least=0), "fewer rows `ahead`")
        schedule, wanted, due = self._recent_schedule(), count, self.times[:0]
        while len(due) < count:  # an hour that summer time skips takes its rows with it
            try:
                last = self.times[np.full(wanted, -1)]
                due = schedule.advance(last, np.arange(1, wanted + 1))
            except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
                raise InputError("The new rows pass the last date that can be held.") from None
            wanted *= 2
        if count and not (due[0] > self.times[-1] and due.is_unique):
            raise InputError(f"The times have too few digits to hold steps of {self}.")
        return due[:count]

    def with_step(self, step: Step | None) -> "Calendar":
        """The same times at a step that a user named. None and "auto" keep the learnt one."""
        if step is None or step == "auto":
            return self
        return _NamedCalendar(self.times, named_schedule(step, self.times, self.schedule))

    def __str__(self) -> str:
        return str(self.schedule)

    @cached_property
    def _due(self) -> Floats:
        return self.schedule.steps(self.times)

    @cached_property
    def _scheduled(self) -> Floats:
        due = self._due
        if not self.is_even:
            return np.where(due > 0, due, intervals(self.times) / self.schedule.length)
        whole, stray = np.rint(due), off_grid(due) & ~self.closures
        # Rounded together, the two halves of a step that a stray row splits still make one.
        whole[stray] = np.diff(np.floor(due[stray].cumsum() + 0.5), prepend=0)
        return whole

    @cached_property
    def _holidays(self) -> NDArray[np.bool_]:
        """The intervals whose absent rows are few and short enough to be holidays."""
        schedule, absent = self.schedule, self._scheduled - 1
        if isinstance(schedule, Timetable):
            daily, possible = schedule.rows_in(DAY), self.closures
        else:
            working = (
                isinstance(schedule, Days) and schedule.week != EVERY_DAY and schedule.size == 1
            )
            daily, possible = 1.0, np.full(len(absent), working)
        short = possible & (absent > 0) & (absent <= self.longest_holiday * daily)
        # Two days more than the share allows, since one Christmas fills a short series.
        return short & (absent[short].sum() <= MOST_HOLIDAYS * self._scheduled.sum() + 2 * daily)

    def _is_one_session(self) -> bool:
        """Whether the rows span the daytime of one weekday, and so show no night."""
        first, last = self.times[0], self.times[-1]
        return first.date() == last.date() and first.day_of_week < 5 and first.hour >= 4

    def _recent_schedule(self) -> Schedule:
        weeks = _RECENT_WEEKS.get(type(self.schedule))
        if weeks is None or self.schedule.length > DAY:
            return self.schedule
        recent = self.times[self.times > self.times[-1] - pd.Timedelta(weeks=weeks)]
        if not 60 <= len(recent) < len(self.times):
            return self.schedule
        if isinstance(self.schedule, Timetable) and self.schedule.zone:
            return self.schedule  # eight weeks may not show whose summer time it keeps
        lately = learn_calendar(recent)
        is_clear = lately.is_even and lately.absent_counts.sum() < len(recent) / 4
        is_alike = type(lately.schedule) is type(self.schedule)
        return lately.schedule if is_clear and is_alike else self.schedule

    def _refuse_too_many(self, rows: float, remedy: str) -> None:
        if rows > MOST_ROWS:
            raise InputError(
                f"At steps of {self}, this adds more than {MOST_ROWS:,} rows. Choose {remedy}."
            )


class _NamedCalendar(Calendar):
    def _recent_schedule(self) -> Schedule:
        return self.schedule


@dataclass(frozen=True, eq=False, kw_only=True)
class GridCalendar(Calendar):
    """The calendar of `source` once each of its steps has a row. Its own rows are at `places`."""

    source: Calendar
    places: Integers

    @cached_property
    def closures(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.times) - 1), self.places[:-1][self.source.closures])

    @cached_property
    def cycles(self) -> dict[str, float]:
        return self.source.cycles

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return self.source.notes

    @cached_property
    def _due(self) -> Floats:
        return np.ones(len(self.times) - 1)


def learn_calendar(times: pd.Index, longest_holiday: int = LONGEST_HOLIDAY) -> Calendar:
    """The calendar of rising, distinct dates, durations or numbers.

    Up to `longest_holiday` working days in a row without a value pass as one step, unless such
    days are so many that they must be gaps.
    """
    if len(times) > 1:
        return Calendar(times, learn_schedule(times), longest_holiday)
    size = pd.Timedelta(days=1) if times.dtype.kind in "mM" else 1
    return Calendar(times, FixedStep(size), longest_holiday)


def working_days_note(week: str, holidays: int) -> str:
    days = "trading days, so a weekend is"
    if week != WEEKDAYS:
        days = f"{week_in_words(week)}, so other days are"
    taken = f" Working days without a value ({holidays:,}) were taken as holidays."
    return f"Time counts {days} no gap.{taken if holidays else ''}"


def period_name(periods_per_year: float) -> str:
    return next((name for n, name in _PERIODS.items() if n == periods_per_year), "period")


def checked_periods(periods_per_year: object) -> float:
    periods = positive_number("periods_per_year", periods_per_year)
    if not _FEWEST_PERIODS <= periods <= _MOST_PERIODS:
        raise InputError(
            f"`periods_per_year` counts the rows in a year, such as 252 for trading days. It must "
            f"lie between {_FEWEST_PERIODS:g} and {_MOST_PERIODS:g}, not at {periods:g}."
        )
    return periods
