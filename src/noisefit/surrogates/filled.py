"""`FilledSeries`: what `fill_gaps` found, as tables, paths and words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats, Integers, Seed
from noisefit.core.checks import random_generator, whole_number
from noisefit.core.errors import InputError
from noisefit.core.seeds import move_to, position_of
from noisefit.core.wording import listed
from noisefit.data.groups import table_lines
from noisefit.surrogates.base import Fit
from noisefit.surrogates.chain import is_code
from noisefit.surrogates.held_out import Check, Checks, describe_checks
from noisefit.surrogates.imputation.masks import Mask
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.problem import Problem, Solution

MOST_SAMPLED_VALUES = 200_000_000
_FIRST_ROWS, _LAST_ROWS = 8, 4
_PLAIN_FIELDS = (
    *("series", "model", "counts", "_usable", "_points"),
    *("_gaps", "_wanted", "_standing", "_seed"),
)
_VOTES = np.arange(1, 20) / 20  # the quantiles among which a code's most likely level is found
_ROUNDING, _ROUNDING_OF_TOTAL = 0.1, 0.03  # of the means' size


@dataclass(frozen=True, eq=False, repr=False)
class FilledSeries(Result):
    """`series` is the input, a Series or a DataFrame, with any rows that were added.

    `counts` has the cells that were "empty", and the rows that were "absent" or lie "ahead".
    """

    series: Any
    model: str
    notes: tuple[str, ...]
    counts: dict[str, int]
    _checks: list[Checks]
    _solution: Solution
    _usable: Mask
    _points: Integers
    _gaps: Integers
    _wanted: Mask
    _standing: Floats
    _seed: int
    _rng: np.random.Generator

    @property
    def is_table(self) -> bool:
        return isinstance(self.series, pd.DataFrame)

    @property
    def fit(self) -> Fit:
        """The model's own fit. A model that takes one series at a time gives its first."""
        return self._solution.fits[0]

    @property
    def checks(self) -> dict[Any, Any]:
        """A `Check` of "gaps" and of a "forecast", if asked for. For a table, those by column."""
        if not self.is_table:
            return dict(self._checks[0])
        return dict(zip(self.series.columns[self._usable], self._checks, strict=True))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`mean`, `sd`, the 95% interval `low` to `high`, a flag `filled`, and the `gap` in rows.

        For a table, each of these is a frame like it.
        """
        return self.summary(0.95)

    @cached_property
    def imputed(self) -> Any:
        """`series` with a value in each filled cell that could have stood there.

        That is the mean, to the column's own decimals unless small means need more. A column of
        a few whole numbers, such as flags or codes, gets its most likely one.
        """
        means, sds = (self.table[n].to_numpy().reshape(self._given.shape) for n in ("mean", "sd"))
        values, codes = means.copy(), []
        for column in np.flatnonzero(self._wanted.any(axis=0)).tolist():
            observed = self._given[~np.isnan(self._given[:, column]), column]
            if is_code(observed):
                codes.append((column, np.unique(observed)))
            elif (cells := (sds[:, column] > 0) & np.isnan(self._standing[:, column])).any():
                places = _decimals(observed, means[cells, column], sds[cells, column])
                values[cells, column] = means[cells, column].round(places) + 0.0
        if codes:
            votes = self._marginals(list(_VOTES))[2]
            for column, levels in codes:
                own = votes[:, self._wanted[:, column], column]
                nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, own)
                counts = [np.sum(nearest == level, axis=0) for level in range(len(levels))]
                values[self._wanted[:, column], column] = levels[np.argmax(counts, axis=0)]
        return self._labelled(values)

    def summary(self, level: float) -> pd.DataFrame:
        """The table, with a central interval of another level."""
        if not 0 < level < 1:
            raise InputError(f"`level` must lie between 0 and 1, not {level!r}.")
        mean, sd, (low, high) = self._marginals([(1 - level) / 2, (1 + level) / 2])
        parts = {"mean": mean, "sd": sd, "low": low, "high": high}
        labelled = {
            k: self._labelled(v)
            for k, v in (parts | {"filled": self._wanted, "gap": self._gaps}).items()
        }
        return pd.concat(labelled, axis=1)

    def quantiles(self, probabilities: Sequence[float]) -> Floats:
        """(probabilities, rows) or (probabilities, rows, columns)."""
        if not all(0 < probability < 1 for probability in probabilities):
            raise InputError(f"`probabilities` must lie between 0 and 1, not {probabilities!r}.")
        found = self._marginals(list(probabilities))[2]
        return found if self.is_table else found[..., 0]

    def sample(self, n: int, seed: Seed = None) -> Floats:
        """`n` joint paths, (n, rows) or (n, rows, columns). Each call draws new ones."""
        refuse_too_many_paths(whole_number("n", n), self.series.size)
        rng = self._rng if seed is None else random_generator(seed)
        paths = self._solution.sample(n, rng)[:, self._points]
        if (noisy := self._scatter > 0).any():
            paths[:, noisy] += self._scatter[noisy] * rng.standard_normal((n, noisy.sum()))
            paths = self._kept_in_range(paths)
        paths = self._with_observed(paths)
        return paths if self.is_table else paths[..., 0]

    def row(self) -> dict[str, Any]:
        """For a table of answers."""
        found = {"rows": len(self.series), "filled": int(self._wanted.sum())}
        checks = [check for own in self._checks for check in own.values() if check]
        if points := [check.points for check in checks]:
            found["cover95"] = np.average([check.cover95 for check in checks], weights=points)
        return found | {"notes": " ".join(self.notes)}

    def sections(self) -> list[Section]:
        filled = Section("Filled", [self._counts_in_words(), *self.notes])
        if not self.is_table:
            return [
                filled,
                Section("Filled rows, with 95% intervals", list(self._rows()), is_table=True),
                Section(
                    "Check on held-out values of this series",
                    list(describe_checks(self._checks[0])),
                ),
            ]
        columns = {"filled": self._wanted.sum(axis=0), "longest gap": self._gaps.max(axis=0)}
        overview = pd.DataFrame(
            columns, pd.Index(self.series.columns, name="column", tupleize_cols=False)
        )
        return [
            filled,
            Section("Columns", table_lines(overview), is_table=True),
            *self._check_tables(),
        ]

    def stored(self) -> dict[str, Any]:
        data = self._solution.problem.data
        return {name: getattr(self, name) for name in _PLAIN_FIELDS} | {
            "notes": self.notes,
            "checks": [{k: v and asdict(v) for k, v in own.items()} for own in self._checks],
            "fits": [fit.stored() for fit in self._solution.fits],
            "data": {"values": data.values, "bounds": data.bounds},
            "turns": self._solution.problem.turns,
            "rng": position_of(self._rng),
        }

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        fits = [
            Fit.from_stored(fit | {"given_model": stored["given_model"]}) for fit in stored["fits"]
        ]
        data = Observations(fits[0].data.axes, **stored["data"])
        move_to(rng := np.random.default_rng(), stored["rng"])
        return cls(
            notes=tuple(stored["notes"]),
            _checks=[{k: v and Check(**v) for k, v in own.items()} for own in stored["checks"]],
            _solution=Solution(Problem(fits[0].model, data, stored["turns"]), tuple(fits)),
            _rng=rng,
            **{name: stored[name] for name in _PLAIN_FIELDS},
        )

    @cached_property
    def _given(self) -> Floats:
        return self.series.to_numpy().reshape(len(self.series), -1)

    @cached_property
    def _scatter(self) -> Floats:
        """The sd that an empty cell has beyond its time's mean, where times repeat."""
        data, values = self._solution.problem.data, self._given[:, self._usable]
        if len(values) == len(data.values):
            return np.zeros(values.shape)
        counts = pd.DataFrame(values).groupby(self._points).count().to_numpy()
        repeats = np.maximum(np.maximum(counts - 1, 0).sum(axis=0), 1)
        within = np.hypot.reduce(np.nan_to_num(values - data.values[self._points])) / np.sqrt(
            repeats
        )
        # The model already spreads an unseen time as widely as the means that it learned from.
        shares = 1 / np.maximum(counts, 1)
        factors = np.where(counts > 0, 1 + shares, 1 - shares.mean(axis=0, where=counts > 0))
        return np.isnan(values) * within * np.sqrt(factors[self._points])

    def _marginals(self, probabilities: list[float]) -> tuple[Floats, Floats, Floats]:
        found = self._solution.marginals(probabilities, np.random.default_rng(self._seed))
        mean, sd, quantiles = (part[..., self._points, :] for part in found)
        if self._scatter.any():
            reach = ndtri(probabilities)[:, None, None] * self._scatter
            widened = mean + np.copysign(np.hypot(quantiles - mean, reach), reach)
            quantiles, sd = np.where(reach != 0, widened, quantiles), np.hypot(sd, self._scatter)
        mean, quantiles = self._kept_in_range(mean), self._kept_in_range(quantiles)
        # A stuck sensor would have repeated its value, but the truth went on as the model says.
        stuck = (self._wanted & ~np.isnan(self._standing))[:, self._usable]
        standing = self._standing[:, self._usable][stuck]
        sides = np.sign(np.array(probabilities) - 0.5)[:, None]
        reach = sides * np.maximum(sides * (quantiles[:, stuck] - standing), 0)
        spread = np.hypot(sd[stuck], mean[stuck] - standing)
        mean, sd, quantiles = map(self._with_observed, (mean, sd, quantiles))
        stuck = self._wanted & ~np.isnan(self._standing)
        sd[stuck], quantiles[:, stuck] = spread, standing + reach
        return mean, np.where(np.isnan(self._given), sd, 0), quantiles

    def _kept_in_range(self, values: Floats) -> Floats:
        bounds = self._solution.problem.data.bounds
        return self._solution.wrapped(values if bounds is None else values.clip(*bounds))

    def _with_observed(self, values: Floats) -> Floats:
        if not self._usable.all():
            values = values[..., np.maximum(self._usable.cumsum() - 1, 0)]
        np.copyto(values, self._standing, where=~np.isnan(self._standing))
        np.copyto(values, self._given, where=~self._wanted)
        return values

    def _labelled(self, values: np.ndarray) -> Any:
        if self.is_table:
            return pd.DataFrame(values, self.series.index, self.series.columns)
        return pd.Series(values[:, 0], self.series.index, name=self.series.name)

    def _counts_in_words(self) -> str:
        if not (filled := int(self._wanted.sum())):
            return (
                "Nothing was filled."
                if self._gaps.any()
                else "No cell is empty, so nothing was filled."
            )
        nouns = {"empty": "", "absent": " rows" * self.is_table, "ahead": " rows" * self.is_table}
        kinds = [f"{count:,}{nouns[kind]} {kind}" for kind, count in self.counts.items() if count]
        what = "cells" if self.is_table else "rows"
        return f"{filled:,} of {self.series.size:,} {what}, by {self.model}: {listed(kinds)}."

    def _rows(self) -> Iterator[str]:
        rows = self.table[self.table["filled"]]
        between = max(len(rows) - _FIRST_ROWS - _LAST_ROWS, 0)
        shown = rows.iloc[np.r_[:_FIRST_ROWS, -_LAST_ROWS:0]] if between else rows
        times = [str(time) for time in shown.index.to_flat_index().astype(str)]
        width = max(map(len, times), default=0)
        for place, (time, row) in enumerate(zip(times, shown.itertuples(), strict=True)):
            if place == _FIRST_ROWS and between:
                yield f"... {between:,} more"
            # Enough digits to tell the ends of a narrow interval apart.
            finest = max(row.sd or 1e-3 * abs(row.mean), 1e-10 * abs(row.mean)) or 1
            places = 2 - math.floor(math.log10(finest))
            form = f".{max(places, 0)}f" if -12 < places < 12 else ".6g"
            yield f"{time:<{width}}  {row.mean:{form}}  ({row.low:{form}} to {row.high:{form}})"

    def _check_tables(self) -> Iterator[Section]:
        for kind, rule in (("gaps", "lines"), ("forecast", "last value")):
            rows = {
                name: {
                    "values": check.points,
                    "95% held": f"{check.cover95:.0%}" + " (too few)" * (check.high95 < 0.95),
                    "80% held": f"{check.cover80:.0%}",
                    "totals held": f"{check.totals_held} of {check.totals}" * (check.totals > 0),
                    "error": check.error,
                    rule: check.simple_error,
                    "seasonal": check.seasonal_error,
                }
                for name, own in self.checks.items()
                if (check := own.get(kind))
            }
            if rows:
                table = pd.DataFrame(
                    list(rows.values()), pd.Index(list(rows), name="column", tupleize_cols=False)
                )
                title = f"Check of the {kind} on held-out values, with mean absolute errors"
                yield Section(title, table_lines(table), is_table=True)


def _decimals(observed: Floats, means: Floats, sds: Floats) -> int:
    """Those observed, but none far below the sd, and more while rounding would spoil a total."""
    finest = 3 - math.floor(math.log10(np.median(sds)))
    some = observed[:: len(observed) // 2000 + 1]
    for places in range(finest):
        errors = (means.round(places) - means) / (np.abs(means).sum() or 1)
        kept = np.abs(errors).sum() <= _ROUNDING and abs(errors.sum()) <= _ROUNDING_OF_TOTAL
        if kept and np.allclose(some.round(places), some, rtol=1e-12, atol=0):
            return places
    return max(finest, 0)


def refuse_too_many_paths(paths: int, cells: int) -> None:
    if paths * cells > MOST_SAMPLED_VALUES:
        raise InputError(
            f"{paths:,} paths of {cells:,} values are more than {MOST_SAMPLED_VALUES:,} values. "
            f"Draw at most {MOST_SAMPLED_VALUES // cells:,} at a time."
        )
