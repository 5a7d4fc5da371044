"""Joint scenarios of price and variance, and the risk figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats
from noisefit.core.checks import one_of, whole_number
from noisefit.core.errors import InputError
from noisefit.core.wording import counted
from noisefit.data.groups import table_lines
from noisefit.data.plain import plain
from noisefit.volatility.models.base import History
from noisefit.volatility.models.registry import MODELS

LEVELS = (0.95, 0.99)
SIDES = ("long", "short")
MOST_DAYS = 2520
_MOST_VALUES = 50_000_000
_CLEAR, _MOST_LAGS = 2.5, 10  # standard errors; periods


def checked_levels(levels: Any) -> tuple[float, ...]:
    levels = [levels] if np.ndim(levels) == 0 else list(levels)
    for level in levels or [None]:
        if not isinstance(level, Real) or not 0.5 <= float(level) < 1:
            raise InputError(f"`level` must be at least 0.5 and below 1, like 0.99; got {level}.")
    return tuple(sorted(set(map(float, levels))))


def percent(level: float) -> str:
    """A level as it stands in the names of columns: 99 or 97.5."""
    return f"{100 * level:.10g}"


def scenario_count(days: int, paths: int | None) -> int:
    """`paths`, or its default for this horizon, once both are checked."""
    if whole_number("days", days) > MOST_DAYS:
        raise InputError(f"`days` must be at most {MOST_DAYS:,}, not {days:,}.")
    if paths is None:
        return min(100_000, 10_000_000 // days)
    if whole_number("paths", paths) * days > _MOST_VALUES:
        raise InputError(f"`paths` times `days` must be at most {_MOST_VALUES:,}.")
    return paths


def spillover(past: History) -> Floats:
    """The returns' autocorrelations from lag 1 on, for as long as they are clearly positive.

    A market that closes early, or a fund with stale prices, shows a day's news in later returns.
    """
    found: list[float] = []
    if past.has_returns:
        returns = np.clip(past.returns, -3 * past.unit, 3 * past.unit)
        returns = returns - np.nanmean(returns)
        for lag in range(1, _MOST_LAGS + 1):
            products = np.nan_to_num(returns[:-lag] * returns[lag:])
            if products.sum() <= _CLEAR * np.linalg.norm(products):
                break
            found.append(products.sum() / np.count_nonzero(products) / np.nanmean(returns**2))
    return np.array(found)


def widening(past: History, days: Any) -> Any:
    """The factor by which those correlations widen a sum of `days` returns."""
    correlations = spillover(past)
    lags = np.arange(1, len(correlations) + 1)
    return np.sqrt(1 + 2 * np.maximum(1 - np.multiply.outer(1 / days, lags), 0) @ correlations)


@dataclass(frozen=True, repr=False)
class Forecast(Result):
    """Equally likely scenarios. Column 0 is today, and column d lies d periods ahead.

    Attributes
    ----------
    prices, variances
        `(paths, days + 1)`. Variances are annual. A portfolio's price is its value.
    parameters
        The posterior of the forecasting model, which `model` names.
    realized
        The expected realised variance or range variance of a period, averaged over the days, in
        the units that it was given in. None without such a measure, or beyond 260 periods.
    shares
        For a portfolio, each position's share of the risk. They add up to 1.
    """

    prices: Floats
    variances: Floats
    parameters: pd.DataFrame
    model: str
    period: str = "period"
    realized: float | None = None
    shares: pd.Series | None = None

    @property
    def days(self) -> int:
        return self.prices.shape[1] - 1

    def value_at_risk(
        self, level: float = 0.99, days: int | None = None, side: str = "long"
    ) -> float:
        """The loss, as a share of today's price, that is exceeded with chance 1 - `level`.

        On the "short" `side`, the loss is the price's rise.
        """
        return float(self._worst(level, days, side)[0])

    def expected_shortfall(
        self, level: float = 0.99, days: int | None = None, side: str = "long"
    ) -> float:
        """The mean loss, as a share of today's price, beyond the value at risk."""
        return float(self._worst(level, days, side).mean())

    def contributions(
        self, level: float = 0.99, days: int | None = None, side: str = "long"
    ) -> pd.DataFrame:
        """Each position's `share`, and its part of the value at risk and expected shortfall."""
        if self.shares is None:
            raise InputError("Only a portfolio has contributions. Fit it with `weights`.")
        risks = (self.value_at_risk, self.expected_shortfall)
        parts = {risk.__name__: self.shares * risk(level, days, side) for risk in risks}
        return pd.DataFrame({"share": self.shares, **parts})

    @property
    def table(self) -> pd.DataFrame:
        """`table_for` at 95% and 99%, on the long side."""
        return self.table_for()

    def table_for(self, levels: Sequence[float] = LEVELS, side: str = "long") -> pd.DataFrame:
        """By day: medians and 95% intervals of price and volatility, risk, and mean variance."""
        columns: dict[str, Any] = {}
        ahead = pd.RangeIndex(1, self.days + 1, name="day")
        for name, paths in {"price": self.prices, "volatility": np.sqrt(self.variances)}.items():
            quantiles = np.quantile(paths.T[1:], [0.5, 0.025, 0.975], axis=1)
            columns |= dict(zip([name, f"{name}_low", f"{name}_high"], quantiles, strict=True))
        for level in checked_levels(levels):
            tails = [self._worst(level, day, side) for day in ahead]
            columns[f"value_at_risk_{percent(level)}"] = [tail[0] for tail in tails]
            columns[f"expected_shortfall_{percent(level)}"] = [tail.mean() for tail in tails]
        return pd.DataFrame(columns, index=ahead).assign(
            variance=self.variances[:, 1:].mean(axis=0)
        )

    def described(self, table: pd.DataFrame) -> dict[str, Any]:
        """Plain values for JSON, with one of its tables."""
        return {
            "refusal": None,
            "model": self.model,
            "parameters": plain(self.parameters),
            "volatility": float(self.variances[:, 0].mean() ** 0.5),
            "realized": self.realized,
            "table": plain(table.reset_index(), "records"),
        }

    def sections(self, levels: Sequence[float] = LEVELS, side: str = "long") -> list[Section]:
        enough = [level for level in checked_levels(levels) if self._reaches(level)]
        columns = {}
        for day in sorted({1, self.days}):
            prices = np.quantile(self.prices[:, day], [0.5, 0.025, 0.975])
            cells = {
                "Median price": f"{prices[0]:,.6g}",
                "  95% interval": f"{prices[1]:,.6g} to {prices[2]:,.6g}",
                "Volatility until then": f"{self.variances[:, :day].mean() ** 0.5:.1%}",
            }
            for level in enough:
                tail = self._worst(level, day, side)
                cells[f"{percent(level)}% value at risk"] = f"{tail[0]:.2%}"
                cells[f"{percent(level)}% expected shortfall"] = f"{tail.mean():.2%}"
            columns[f"in {counted(day, self.period)}"] = cells
        lines = pd.DataFrame(columns).to_string(col_space=20).splitlines()
        if enough:
            lines += [
                f"The {percent(enough[-1])}% value at risk is the loss exceeded "
                f"{percent(1 - enough[-1])}% of the time, on the {side} side.",
                "The expected shortfall is the mean loss when it is exceeded.",
            ]
        if self.realized is not None:
            lines.append(
                f"The measured variance should average {self.realized:.3g} a {self.period}."
            )
        found = [Section(f"Forecast, from the model: {MODELS[self.model].label}", lines, True)]
        if self.shares is not None and enough:
            parts = self.contributions(enough[-1], side=side).sort_values("share", ascending=False)
            shown = parts.map("{:.2%}".format).rename(columns=lambda name: name.replace("_", " "))
            title = f"Positions, at {percent(enough[-1])}% over {counted(self.days, self.period)}"
            found.append(Section(title, table_lines(shown), is_table=True))
        return found

    def _reaches(self, level: float) -> bool:
        return len(self.prices) * (1 - level) >= 10 - 1e-6

    def _worst(self, level: float, days: int | None, side: str) -> Floats:
        """The worst share 1 - `level` of the losses, the least of them first."""
        one_of("side", side, SIDES)
        if not self._reaches(checked_levels(level)[0]):
            raise InputError(f"{len(self.prices):,} `paths` are too few for the `level` {level}.")
        days = self.days if days is None else whole_number("days", days)
        if days > self.days:
            raise InputError(f"`days` must lie between 1 and {self.days}; got {days}.")
        gains = self.prices[:, days] / self.prices[:, 0] - 1
        first = round(level * len(gains))
        return np.partition(0 - gains if side == "long" else gains, first)[first:]
