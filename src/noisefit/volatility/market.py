"""A user's table as a history that models can fit, with what was assumed and what looks suspect."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import OUTLIERS, one_of
from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted, time_label
from noisefit.data.missing_codes import Missing
from noisefit.series.calendar import Calendar, checked_periods
from noisefit.series.outliers import screen
from noisefit.series.prepare import Prepared, prepare
from noisefit.volatility import columns
from noisefit.volatility.cautions import data_cautions
from noisefit.volatility.columns import Roles, Weights
from noisefit.volatility.models.base import History
from noisefit.volatility.portfolio import Shared, shared_rows
from noisefit.volatility.prices import Steps, require_positive, to_steps
from noisefit.volatility.seasons import clock_slots, weekday_seasons
from noisefit.volatility.splits import without_splits

_LARGEST_UPDATE = 20.0  # times a price. A volume, a return, or pence for pounds is further off.


@dataclass(frozen=True)
class Market:
    """`table` holds the user's columns that are used, oldest first. The rest follows from it.

    `kind`, `units` and `periods_per_year` are settled once, so that new rows are read alike.
    """

    table: pd.DataFrame
    timed: bool
    roles: Roles
    kind: str
    units: str | None
    periods_per_year: float | None
    outliers: str
    notes: tuple[str, ...] = ()

    @cached_property
    def _shared(self) -> Shared:
        values = self.table[self.roles.values]
        rows = prepare(values if self.timed else values.to_numpy(), missing="none", many=True)
        rows = replace(rows, columns=values.columns)
        if self.kind == "prices":
            require_positive(rows)
            shared = shared_rows(screen(rows, self.outliers, log=True).observed(), None)
            return without_splits(shared, self.outliers, keep_last=True)
        if self.kind == "variance":
            rows = rows.masked(np.asarray(_checked_measures(rows.series) == 0)).observed()
            return shared_rows(rows, np.zeros_like(rows.values))
        rows = rows.observed()
        shares = rows.values / (100 if self.units == "percent" else 1)
        if self.kind == "returns" and (shares <= -1).any():
            raise InputError(
                f"The return at {rows.when(int((shares <= -1).any(axis=1).argmax()))} is a loss "
                "of everything or more. Correct it, or check `units` and `kind`."
            )
        shared = shared_rows(rows, np.log1p(shares) if self.kind == "returns" else shares)
        return without_splits(shared, self.outliers, keep_last=False)

    @property
    def _rows(self) -> Prepared:
        return self._shared.rows

    @property
    def _levels(self) -> Floats:
        """`(rows, assets)` of prices. Returns compound from a price of 1."""
        return self._shared.levels

    @cached_property
    def _holdings(self) -> Floats:
        """What each position added to the simple return of each row, at constant weights."""
        levels = self._levels
        before = np.vstack([levels[:1] if self.kind == "prices" else levels[:1] ** 0, levels[:-1]])
        return (levels / before - 1) * (self.roles.weights or 1.0)

    @cached_property
    def steps(self) -> Steps:
        rows, prices, moves = self._rows, self._levels[:, 0], None
        if self.kind == "variance":
            moves = np.ones(len(rows))
        elif self.roles.weights or self.kind != "prices":
            gains = self._holdings.sum(axis=1)
            if (gains <= -1).any():
                raise InputError(
                    f"At {rows.when(int((gains <= -1).argmax()))} these `weights` lose more than "
                    "the whole capital. Check the prices there, or scale the weights down."
                )
            prices = np.cumprod(1 + gains)
            moves = None if self.kind == "prices" else np.log1p(gains)
        steps = to_steps(rows, prices, moves, self._shared.covers, self.periods_per_year)
        returns = steps.returns * np.nan if self.kind == "variance" else steps.returns
        notes = tuple(dict.fromkeys([*steps.notes, *self.notes]))
        return replace(steps, returns=returns, notes=notes)

    @cached_property
    def history(self) -> History:
        steps, holdings = self.steps, None
        if self.roles.weights:
            # A gap shrinks a position's return as it does the portfolio's.
            covers = None if self.kind == "prices" else self._shared.covers
            spans = np.clip(steps.spans, 1, covers)[:, None]
            holdings = steps.laid_out(self._holdings / np.sqrt(spans))
        seasons = steps.laid_out(weekday_seasons(self.calendar), 0)
        return History(steps.returns, self._measures(), seasons, steps.dt, holdings)

    def _measures(self) -> Floats:
        steps, roles, rows = self.steps, self.roles, self._rows
        table = self.table[rows.rows >= 0]
        if self.kind == "variance":
            return steps.laid_out(rows.values[:, 0] / (1e4 if self.units == "percent" else 1))
        if roles.realized is not None:
            values = _checked_measures(table[roles.realized])
        elif roles.bar and not steps.tick:
            values = columns.range_variance({k: table[v].to_numpy() for k, v in roles.bar.items()})
        else:
            values = np.full(len(table), np.nan)
        # The night is in a session's first return, and not in its measure.
        usable = (values > 0) & ~np.r_[False, self.calendar.closures]
        return steps.laid_out(np.where(usable, values, np.nan))

    @property
    def calendar(self) -> Calendar:
        return self._rows.calendar

    @cached_property
    def slots(self) -> Integers:
        """Each step's place in the pattern of the day."""
        return self.steps.laid_out(clock_slots(self.calendar), 0)

    def ahead(self, days: int) -> tuple[Integers, Integers]:
        """The seasons and the slots of the next steps."""
        calendar = self.calendar
        if not (calendar.is_intraday or self.history.seasons.any()):
            return np.zeros(days, np.int64), np.zeros(days, np.int64)
        later = replace(calendar, times=calendar.times[-1:].append(calendar.ahead(days)))
        return weekday_seasons(later)[1:], clock_slots(later)[1:]

    @property
    def fingerprint(self) -> str:
        """Joins every seed, so that separate assets never share their random numbers."""
        history = self.history
        values = history.returns if history.has_returns else np.log(history.measures)
        return " ".join(f"{value:.4f}" for value in values[~np.isnan(values)][-30:])

    def described(self) -> list[str]:
        """How the input was read, in sentences."""
        notes, roles, history = list(self.steps.notes), self.roles, self.history
        if self.kind != "prices":
            kind = {"returns": "simple returns", "log-returns": "log returns"}.get(self.kind)
            units = "per cent" if self.units == "percent" else "shares of 1"
            what = f"{kind} in {units}" if kind else f"each period's variance of returns in {units}"
            notes.append(f"The values are read as {what}. `kind` and `units` set this.")
        if roles.bar or roles.realized is not None:
            names = listed([*roles.bar.values()] or [roles.realized], show=quoted)
            source = (
                f"The range of each bar, from {names},"
                if roles.bar
                else f"Realised variance, {names},"
            )
            usable = (
                f"{np.isfinite(history.measures).sum():,} of {np.isfinite(history.returns).sum():,}"
            )
            use = (
                "measures the variance beside the returns"
                if history.has_measures
                else "is not used"
            )
            notes.append(f"{source} {use}: {usable} periods have one.")
            if roles.bar and roles.values[0] != roles.bar["close"]:
                notes.append(f"Returns come from {quoted(roles.values[0])}.")
        if self.calendar.is_intraday:
            notes.append("Each time of day, and each closure, has its own share of the variance.")
        return notes

    @cached_property
    def cautions(self) -> list[str]:
        """What a user should check in the data, the last move first."""
        if self.kind == "variance":
            return [
                "There are no returns, so the tails are assumed, and the risk is that of the hours "
                "which the variance covers. Give prices as well to fit both."
            ]
        levels = replace(self._rows, values=self._levels)
        return self._shared.cautions + data_cautions(levels, self.steps)

    def appended(self, rows: Any) -> "Market":
        """With new rows. At a time that is already held, their values replace the old ones."""
        names = self.roles.names
        if np.isscalar(rows):
            rows = [rows]
        elif isinstance(rows, pd.Series) and len(names) > 1 and set(rows.index) & set(names):
            rows = rows.to_frame().T
        elif isinstance(rows, dict) and set(rows) & set(names):
            rows = pd.DataFrame({name: np.atleast_1d(value) for name, value in rows.items()})
        new = prepare(_wide(rows), repeats="last", many=True)
        frame = new.frame
        given, wanted = set(frame.columns), set(self.roles.values)
        if not (wanted <= given or (self.timed and new.timed and given < wanted)):
            if frame.shape[1] != 1 or len(self.roles.values) != 1:
                raise InputError(f"The new rows need {listed(self.roles.values, show=quoted)}.")
            frame = frame.set_axis(self.roles.values, axis=1)
        frame, held = frame.reindex(columns=names), self.table.index
        if not self.timed:
            frame.index = pd.RangeIndex(len(held), len(held) + len(frame))
        elif not new.timed:
            frame.index = self.calendar.ahead(len(frame))
        elif _clock(frame.index) != _clock(held):
            raise InputError(
                f"The new rows need times like the fit's last, {time_label(held[-1])}."
            )
        elif getattr(held, "tz", None) is not None:
            frame = frame.tz_convert(held.tz)
        frame = frame[frame.index >= held[0]]
        if frame[self.roles.values].isna().all(axis=None):
            raise InputError(f"The new rows hold no price or return from {time_label(held[0])} on.")
        table = frame.combine_first(self.table)[names].sort_index().rename_axis(held.name)
        if self.kind == "prices" and self.outliers != "keep":
            _require_like_prices(table[self.roles.values], frame.index)
        return replace(self, table=table)

    def stored(self) -> dict[str, Any]:
        tree = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return tree | {"roles": vars(self.roles)}

    @classmethod
    def from_stored(cls, tree: dict[str, Any]) -> "Market":
        def label(name: Any) -> Any:
            return tuple(name) if isinstance(name, list) else name

        held = tree["roles"]
        bar = {role: label(name) for role, name in held["bar"].items()}
        roles = Roles([*map(label, held["values"])], bar, label(held["realized"]), held["weights"])
        given = ("table", "timed", "kind", "units", "periods_per_year", "outliers")
        return cls(roles=roles, notes=tuple(tree["notes"]), **{name: tree[name] for name in given})


def read_market(
    data: Any,
    *,
    kind: str | None = "prices",
    units: str | None = None,
    realized: Any = None,
    weights: Weights | None = None,
    periods_per_year: float | None = None,
    outliers: str = "ask",
    missing: Missing = None,
) -> Market:
    """The options are those of `fit_volatility`. All checks of the input are made here."""
    one_of("outliers", outliers, OUTLIERS)
    for name, value, choices in (("kind", kind, columns.KINDS), ("units", units, columns.UNITS)):
        if value is not None:
            one_of(name, value, choices)
    if periods_per_year is not None:
        periods_per_year = checked_periods(periods_per_year)
    prepared = prepare(_wide(data), repeats="last", missing=missing, many=True)
    table = prepared.frame
    if table.shape[1] == 1 and table.columns[0] is None:
        table.columns = pd.Index(["value"])
    if np.ndim(realized) > 0 and not isinstance(realized, tuple):
        table["realized variance"], realized = _aligned(realized, prepared), "realized variance"
    roles = columns.find_roles(table.columns, realized, weights)
    values = table[roles.values].to_numpy()
    if (fewest := np.isfinite(values).all(axis=1).sum()) < 3:
        raise InputError(f"A fit needs at least 30 price changes; there are {fewest} full rows.")
    settled = kind or columns.guess_kind(values, roles.values)
    if settled == "variance" and roles.weights:
        raise InputError("A portfolio needs prices or returns, not variances.")
    if settled == "prices" and units is not None:
        raise InputError("`units` is for returns or variances. Set `kind` if these are not prices.")
    if settled != "prices" and units is None:
        periods = periods_per_year or prepared.calendar.periods_per_year or 252
        units = columns.guess_units(values, roles.values, settled, periods)
    if settled == "returns" and kind is None:
        columns.require_known_compounding(values / (100 if units == "percent" else 1), roles.values)
    notes = tuple(note for note in prepared.notes if "looks stale" not in note)
    market = Market(
        table[roles.names], prepared.timed, roles, settled, units, periods_per_year, outliers, notes
    )
    history = market.history
    if roles.realized is not None:
        if not history.has_measures:
            raise InputError("`realized` has fewer than 30 positive values at the returns' times.")
        columns.require_variance(history.measures, history.returns)
        columns.require_same_period(history.measures, history.returns)
    for name, moves in zip(roles.values, market._holdings.T, strict=True):
        if roles.weights and np.count_nonzero(moves) < 30:
            raise InputError(f"{quoted(name)} hardly ever moves. Leave it out of `weights`.")
    return market


def _wide(data: Any) -> Any:
    """A table by (asset, time) gets a column for each asset."""
    if not isinstance(data, pd.Series | pd.DataFrame) or data.index.nlevels != 2:
        return data
    if np.ndim(data) == 2 and data.shape[1] != 1:
        raise InputError("A table by (asset, time) needs one column. Pick it, or pick one asset.")
    series = data.iloc[:, 0] if isinstance(data, pd.DataFrame) else data
    if series.index.has_duplicates:
        raise InputError(f"There are two rows for {series.index[series.index.duplicated()][0]}.")
    return series.unstack(level=int(series.index.levels[0].dtype.kind == "M"))


def _require_like_prices(prices: pd.DataFrame, new: pd.Index) -> None:
    ratios = (prices.where(prices > 0) / prices.ffill().shift()).loc[new]
    for row, column in np.argwhere((ratios > _LARGEST_UPDATE) | (ratios < 1 / _LARGEST_UPDATE)):
        raise InputError(
            f"The new value of {quoted(prices.columns[column])} is {ratios.iloc[row, column]:.2g} "
            "times the price before. Give prices, in the fit's units. If it is real, fit again."
        )


def _aligned(realized: Any, prepared: Prepared) -> Floats:
    own = prepare(realized, repeats="last")
    if own.timed and prepared.timed:
        if (by_day := _aligned_by_day(own, prepared)) is not None:
            return by_day
        if _clock(own.times) != _clock(prepared.times):
            raise InputError("`realized` needs times of the same kind as the prices'.")
        return own.series.reindex(prepared.times).to_numpy()
    if len(own.given) != len(prepared.given):
        raise InputError(
            f"`realized` needs a value for each of the {len(prepared.given):,} rows, or their "
            f"dates; it has {len(own.given):,}."
        )
    values = np.full(len(prepared), np.nan)
    values[prepared.rows] = own.given[:, 0]
    return values


def _aligned_by_day(own: Prepared, prepared: Prepared) -> Floats | None:
    """Daily rows whose stamps differ, such as 16:00 and midnight, meet on their local dates."""
    if not all(one.calendar.is_dated and not one.calendar.is_intraday for one in (own, prepared)):
        return None
    days, wanted = (one.times.tz_localize(None).normalize() for one in (own, prepared))
    if days.has_duplicates or 2 * prepared.times.isin(own.times).sum() > wanted.isin(days).sum():
        return None
    return own.series.set_axis(days).reindex(wanted).to_numpy()


def _clock(times: pd.Index) -> tuple[bool, bool]:
    return times.dtype.kind == "M", getattr(times, "tz", None) is None


def _checked_measures(values: pd.Series) -> Floats:
    if (values < 0).any():
        when = time_label((values < 0).idxmax())
        raise InputError(f"The realised variance at {when} is negative. Give variances, not logs.")
    return values.to_numpy()
