"""Backtests: every model is refitted on the same days and the same past, and scored on the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import one_of, whole_number
from noisefit.core.errors import DivergedError, InputError
from noisefit.core.progress import progress
from noisefit.core.wording import counted, time_label
from noisefit.data.plain import plain
from noisefit.volatility import coverage
from noisefit.volatility.forecast import LEVELS, SIDES, checked_levels, percent, widening
from noisefit.volatility.market import Market
from noisefit.volatility.models.base import Assumptions, History, Model, Process
from noisefit.volatility.models.registry import MODELS, make_model
from noisefit.volatility.seasons import daily_pattern

WINDOW = 2520
FEWEST_TO_FIT = 500
FEWEST_TO_SCORE = 250
SIGNIFICANCE = 0.05
_FEWEST_PERIODS = 20
_IN_THE_TAIL, _MOST_PATHS = 20, 20_000  # scenarios for each origin of a longer horizon


@dataclass(frozen=True, repr=False)
class Backtest(Result):
    """`forecasts` has a row for each model and period of `days`. Periods do not overlap.

    A row has the log `return` and the `time` at which it ended, and of its forecast the `variance`,
    `pit`, `log_score` (one period ahead), and at each level the `quantile_*` on the `side` of a
    loss and the mean beyond it, `tail_*`. With a measure it has `realized` and `realized_forecast`.
    """

    forecasts: pd.DataFrame
    days: int = 1
    side: str = "long"
    period: str = "period"
    failures: dict[str, str] = field(default_factory=dict)  # of rivals, which are left out

    @property
    def levels(self) -> list[str]:
        """In per cent, as they stand in the names of columns."""
        return [name.removeprefix("tail_") for name in self.forecasts if name.startswith("tail_")]

    def breaches(self, table: pd.DataFrame, level: str) -> np.ndarray:
        beyond = table["return"] - table[f"quantile_{level}"]
        return (beyond < 0 if self.side == "long" else beyond > 0).to_numpy()

    def _basel_breaches(self, table: pd.DataFrame) -> np.ndarray:
        """Those of the 99% value at risk in Basel's window, whatever the levels."""
        return self._tail_chances(table)[-coverage.BASEL_DAYS :] < 0.01

    def _tail_chances(self, table: pd.DataFrame) -> Floats:
        return (table["pit"] if self.side == "long" else 1 - table["pit"]).to_numpy()

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Scores and tests by model.

        `gap` is the mean log score less the first model's, and `gap_se` its standard error.
        `rejected_*` says that the joint test, whose p-value is `coverage_*`, rejects at 5%.
        `shortfall_ratio_*` is the mean return in the breaches over the mean forecast of it.
        """
        groups = dict(list(self.forecasts.groupby("model", sort=False)))
        first = next(iter(groups.values()))
        rows = {model: self._scores(table, first) for model, table in groups.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    def _scores(self, table: pd.DataFrame, first: pd.DataFrame) -> dict[str, Any]:
        row: dict[str, Any] = {"days": len(table)}
        if "log_score" in table:
            gaps = table["log_score"].to_numpy() - first["log_score"].to_numpy()
            row["log_score"] = table["log_score"].mean()
            row |= {"gap": gaps.mean(), "gap_se": coverage.standard_error(gaps)}
        for name in self.levels:
            level, breaches = float(name) / 100, self.breaches(table, name)
            tail, joint = table[breaches], coverage.coverage_test(breaches, level)
            misses = (table["return"] - table[f"quantile_{name}"]).abs()
            scores = {
                "due": len(table) * (100 - float(name)) / 100,
                "breaches": int(breaches.sum()),
                "kupiec": coverage.kupiec(breaches, level),
                "christoffersen": coverage.christoffersen(breaches, level),
                "coverage": joint,
                "rejected": joint < SIGNIFICANCE,
                "pinball": (misses * np.where(breaches, level, 1 - level)).mean(),
                "shortfall_ratio": tail["return"].mean() / tail[f"tail_{name}"].mean(),
                "shortfall_test": coverage.shortfall_test(self._tail_chances(table), level),
            }
            row |= {f"{key}_{name}": value for key, value in scores.items()}
        if self.days == 1 and self.levels:
            row["traffic_light"] = coverage.traffic_light(self._basel_breaches(table))
        if "realized" in table:
            row["qlike"] = qlike(table["realized"], table["realized_forecast"]).mean()
        return row

    def verdict(self) -> list[str]:
        """How the first model did, in plain words."""
        own, rivals = self.summary.iloc[0], self.summary.iloc[1:]
        start, end = (time_label(self.forecasts["time"].iloc[row]) for row in (0, -1))
        what = "returns" if self.levels else "variances"
        ahead = "one period" if self.days == 1 else counted(self.days, "period")
        words = [
            f"{int(own['days']):,} {what}, from {start} to {end}, were each forecast {ahead} ahead."
        ]
        words += [_coverage_verdict(own, level) for level in self.levels]
        if self.levels:
            words.append(_shortfall_verdict(own, self.levels[-1]))
        if "traffic_light" in own:
            last = self._basel_breaches(self.forecasts.iloc[: int(own["days"])])
            words.append(
                f"Basel's traffic light is {own['traffic_light']}: the last {len(last)} periods "
                f"had {last.sum()} beyond the 99% value at risk."
            )
        if len(rivals) and "gap" in own:
            best = rivals.loc[rivals["gap"].idxmax()]
            clear = abs(best["gap"]) > 1.96 * best["gap_se"]
            words.append(
                f"Its log score is {'above' if best['gap'] < 0 else 'below'} the best rival's, by "
                f"{'more' if clear else 'no more'} than chance would explain."
            )
        if pd.notna(own.get("qlike")) and rivals["qlike"].notna().any():
            words.append(
                f"Its QLIKE for the measured variance is {own['qlike'] / rivals['qlike'].min():.2f}"
                " times the best rival's. Lower is better."
            )
        return words + [
            f"{MODELS[name].label} is left out: a refit failed. {why}"
            for name, why in self.failures.items()
        ]

    def described(self) -> dict[str, Any]:
        """Plain values for JSON."""
        about = {"refusal": None, "days": self.days, "verdict": self.verdict()}
        return about | {"models": plain(self.summary), "failures": self.failures}

    def sections(self) -> list[Section]:
        ahead = "one period" if self.days == 1 else counted(self.days, self.period)
        found = [Section(f"Backtest of that model, {ahead} ahead", self.verdict())]
        scores, table = self.summary, {}
        if "log_score" in scores:
            table["log score"] = scores["log_score"].map("{:.4f}".format)
        for level in self.levels:
            marks = scores[f"rejected_{level}"].map({True: " (fails)", False: ""})
            table[f"{level}% breaches"] = scores[f"breaches_{level}"].astype(str) + marks
        if "qlike" in scores:
            table["QLIKE"] = scores["qlike"].map("{:.4f}".format).replace("nan", "")
        if len(scores) > 1:
            shown = pd.DataFrame(table).set_axis([MODELS[model].label for model in scores.index])
            lines = [line.rstrip() for line in shown.to_string(col_space=14).splitlines()]
            found.append(Section("Beside other models", lines, is_table=True))
        return found


def qlike(realized: Any, forecast: Any) -> Any:
    """Patton's (2011) loss for a forecast of variance, which a noisy measure does not bias."""
    return realized / forecast - np.log(realized / forecast) - 1


def _coverage_verdict(row: pd.Series, level: str) -> str:
    breaches, due = row[f"breaches_{level}"], row[f"due_{level}"]
    if not row[f"rejected_{level}"]:
        finding = "which passes the test of their number and timing"
    elif row[f"kupiec_{level}"] < SIGNIFICANCE:
        finding = f"so it {'understates' if breaches > due else 'overstates'} this series' risk"
    else:
        finding = "but their number and timing together fail the test"
    shown = f"{due:.0f}" if due >= 5 else f"{due:.1f}"
    return f"Breaches of the {level}% value at risk: {breaches}, with {shown} due, {finding}."


def _shortfall_verdict(row: pd.Series, level: str) -> str:
    p_value, ratio = row[f"shortfall_test_{level}"], row[f"shortfall_ratio_{level}"]
    size = "" if pd.isna(ratio) else f" Losses in the breaches were {ratio:.2f} times its forecast."
    outcome = "fails" if p_value < SIGNIFICANCE else "passes"
    return f"The {level}% expected shortfall {outcome} its test (p = {p_value:.2f}).{size}"


def window_start(history: History, end: int, window: int = WINDOW) -> int:
    """The step of the `window`-th last observation before `end`."""
    return int(np.flatnonzero(history.observed[:end])[-window:][0])


class Refit(NamedTuple):
    """A process fitted to the past, and `history` from that past's `start` on, less its pattern."""

    process: Process
    history: History
    scales: Floats
    start: int
    origins: Integers  # in `history`


def refits(
    market: Market,
    model: str,
    origins: Integers,
    cuts: Integers,
    window: int,
    assumptions: Assumptions,
    days: int = 1,
    fits: dict[Any, Model] | None = None,
) -> Iterator[Refit]:
    """A fit to the steps before each of the `cuts`, for the origins from there to the next.

    `fits` keeps them for other backtests of this market under these assumptions.
    """
    history, fitted, fits = market.history, None, {} if fits is None else fits
    blocks = np.split(origins, np.searchsorted(origins, cuts[1:]))
    for cut, block in progress(list(zip(cuts, blocks, strict=True)), f"Backtest of {model}"):
        if not len(block):
            continue
        start, end = window_start(history, cut, window), block[-1] + days
        pattern = daily_pattern(history.returns[start:cut], market.slots[start:cut])
        scales = pattern[market.slots[start:end]]
        own = history[start:end].divided(scales)
        fresh = make_model(model, own[: cut - start], assumptions, fitted)
        fitted = fits.setdefault((model, start, cut), fresh)
        yield Refit(fitted.at(fitted.mode), own, scales, start, block - start)


def backtest(
    market: Market,
    models: Sequence[str],
    *,
    days: int = 1,
    levels: Sequence[float] = LEVELS,
    side: str = "long",
    scored: int | None = None,
    refit_every: int = 252,
    window: int = WINDOW,
    assumptions: Assumptions = Assumptions(),  # noqa: B008 - a tuple
    fits: dict[Any, Model] | None = None,
) -> Backtest:
    """Forecast the last `scored` returns, `days` at a time, from a `window` before the last refit.

    By default that is the later half of the series, and ten years of days at most. A return
    across a gap is fitted but not scored.
    """
    models, levels = [models] if isinstance(models, str) else models, checked_levels(levels)
    one_of("side", side, SIDES)
    for model in models or [""]:
        one_of("models", model, MODELS)
        make_model(model, market.history, assumptions)  # Refuses one that these data cannot fit.
    if whole_number("refit_every", refit_every) and whole_number("window", window) < 100:
        raise InputError("`window` must be at least 100.")
    single = _scored_steps(market, scored)
    ends = _period_ends(single, whole_number("days", days))
    origins, cuts = ends.to_numpy() - days + 1, single.to_numpy()[::refit_every]
    tables: list[pd.DataFrame] = []
    failures = {}
    for model in dict.fromkeys(models):
        rng = np.random.default_rng(0)
        try:
            blocks = [
                _forecasts(refit, days, levels, side, assumptions.drift, rng)
                for refit in refits(market, model, origins, cuts, window, assumptions, days, fits)
            ]
        except InputError as error:  # such as ranges that start too late for it
            if not tables:
                raise
            failures[model] = str(error)
            continue
        keys = pd.DataFrame({"model": model, "time": ends.index})
        tables.append(keys.join(pd.concat(blocks, ignore_index=True)))
    return Backtest(pd.concat(tables, ignore_index=True), days, side, market.steps.period, failures)


def _scored_steps(market: Market, scored: int | None) -> pd.Series:
    """By the time at which each ends."""
    if market.steps.tick:
        raise InputError("The ticks are too coarse for a backtest: most returns are imputed.")
    single = market.steps.single_steps()
    if scored is None:
        if len(single) < FEWEST_TO_FIT + FEWEST_TO_SCORE:
            raise InputError(
                f"A backtest needs {FEWEST_TO_FIT + FEWEST_TO_SCORE} returns; got {len(single)}."
            )
        scored = min(len(single) // 2, len(single) - FEWEST_TO_FIT, WINDOW)
    if not 2 <= whole_number("scored", scored) <= len(single) - 100:
        raise InputError(f"`scored` must be 2 or more and leave 100 returns to fit; got {scored}.")
    return single.iloc[-scored:]


def _period_ends(single: pd.Series, days: int) -> pd.Series:
    """The last step of each period. They are counted from the start of each unbroken run."""
    runs = single.to_numpy() - np.arange(len(single))
    ends = single[single.groupby(runs).cumcount().to_numpy() % days == days - 1]
    if days > 1 and len(ends) < _FEWEST_PERIODS:
        raise InputError(
            f"A backtest needs {_FEWEST_PERIODS} separate spans of {days:,} periods; the "
            f"{len(single):,} returns that it can score hold {len(ends)}."
        )
    return ends


def _forecasts(
    refit: Refit,
    days: int,
    levels: Sequence[float],
    side: str,
    drift: bool,
    rng: np.random.Generator,
) -> pd.DataFrame:
    process, history, scales, _, origins = refit
    steps = origins[:, None] + np.arange(days)
    columns: dict[str, Any] = {}
    if history.has_returns:
        returns = (history.returns * scales)[steps].sum(axis=1)
        states = process.filter(history)[origins]
        if days == 1:
            columns = _exact(process, states, scales[origins], returns, levels, side)
        else:
            paths = min(max(round(_IN_THE_TAIL / (1 - levels[-1])), 1000), _MOST_PATHS)
            drawn = process.simulate(states, paths, days, rng)[0].reshape(days, len(origins), paths)
            sums = np.sort(np.einsum("dop,od->op", drawn, scales[steps]), axis=1)
            factor = widening(history[: origins[0]], days)
            sums *= factor
            if drift:  # A sum widens about its mean.
                means = process.predictive(states).mean * scales[steps].sum(axis=1)
                sums -= (factor - 1) * means[:, None]
            columns = _empirical(sums, returns, levels, side)
        columns = {"return": returns, **columns}
        if broken := [name for name, values in columns.items() if not np.isfinite(values).all()]:
            raise DivergedError(f"Its {broken[0]} is NaN or infinite.")
    if history.has_measures:
        forecast, pattern = process.measure_forecast(history, days), (scales[steps] ** 2).mean(1)
        columns["realized"] = history.mean_measures(days)[origins] * pattern
        columns["realized_forecast"] = np.nan if forecast is None else forecast[origins] * pattern
    return pd.DataFrame(columns)


def _exact(
    process: Process,
    states: Floats,
    scales: Floats,
    returns: Floats,
    levels: Sequence[float],
    side: str,
) -> dict[str, Floats]:
    law = process.predictive(states).scaled(scales)
    columns = {"log_score": law.log_density(returns), "pit": law.cdf(returns)}
    for level in levels:
        quantile = law.quantile(1 - level if side == "long" else level)
        below = law.partial_mean(quantile)
        columns[f"quantile_{percent(level)}"] = quantile
        beyond = below if side == "long" else law.mean - below
        columns[f"tail_{percent(level)}"] = beyond / (1 - level)
    return columns | {"variance": law.variance}


def _empirical(
    sums: Floats, returns: Floats, levels: Sequence[float], side: str
) -> dict[str, Floats]:
    """From sorted scenarios. A new draw falls below the k-th of n with chance k / (n + 1)."""
    paths, worst_first = sums.shape[1], sums if side == "long" else sums[:, ::-1]
    columns = {"pit": ((sums < returns[:, None]).sum(axis=1) + 0.5) / (paths + 1)}
    for level in levels:
        tail = worst_first[:, : max(round((1 - level) * (paths + 1)), 1)]
        columns[f"quantile_{percent(level)}"] = tail[:, -1]
        columns[f"tail_{percent(level)}"] = tail.mean(axis=1)
    return columns | {"variance": sums.var(axis=1)}
