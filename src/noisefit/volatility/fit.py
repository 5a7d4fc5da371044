"""`fit_volatility`: from prices, returns, bars or a portfolio to volatility, risk and backtests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats, Seed
from noisefit.core.checks import one_of, random_generator, whole_number
from noisefit.core.errors import DivergedError, InputError
from noisefit.core.seeds import derive_seed
from noisefit.data.missing_codes import Missing
from noisefit.heston.posterior import summarise
from noisefit.heston.priors import Prior, Ranges
from noisefit.volatility.backtest import Backtest, backtest, window_start
from noisefit.volatility.columns import Weights
from noisefit.volatility.forecast import (
    LEVELS,
    Forecast,
    checked_levels,
    scenario_count,
    spillover,
    widening,
)
from noisefit.volatility.market import Market, read_market
from noisefit.volatility.models.base import Assumptions, Draws, History, Model, Process
from noisefit.volatility.models.dcc import Dependence
from noisefit.volatility.models.registry import MODELS, default_model, make_model, rivals
from noisefit.volatility.report import RiskReport
from noisefit.volatility.seasons import daily_pattern

DAYS = 10
_DRAWS, _FEWEST_DRAWS = 1000, 8
_ENSEMBLE = 20  # the draws that are filtered, and that scenarios start from
_LONGEST_MEASURED = 260
_MEMORY = 1250  # steps after which a filter has forgotten its start
_Z95 = 1.959964
_FARTHEST = 300.0  # in log price, so that no scenario overflows


@dataclass(frozen=True, repr=False)
class VolatilityFit(Result):
    """A model's posterior for one asset or portfolio. Volatilities are annual.

    The model was fitted to `past`, which starts at the step `start`, once the `pattern` of the day
    was divided out. `update` adds to the `market` and leaves all else as it is.
    """

    market: Market
    model: str
    assumptions: Assumptions
    past: History
    start: int
    pattern: Floats
    posterior: Draws
    dependence: Floats | None
    seed: int
    _refits: dict[Any, Model] = field(default_factory=dict, compare=False)
    _reports: dict[Any, RiskReport] = field(default_factory=dict, compare=False)

    @cached_property
    def _family(self) -> Model:
        return make_model(self.model, self.past, self.assumptions)

    @cached_property
    def _centre(self) -> Process:
        return self._family.at(self.posterior.points.mean(axis=0))

    @cached_property
    def _history(self) -> History:
        return self.market.history.divided(self.pattern[self.market.slots])

    @cached_property
    def _ensemble(self) -> list[tuple[Process, Floats]]:
        """Draws of the process, each with today's origin."""
        recent = self._history[window_start(self._history, len(self._history), _MEMORY) :]
        processes = map(self._family.at, self.posterior.points[:_ENSEMBLE])
        return [(process, process.filter(recent)[-1:].copy()) for process in processes]

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Equally weighted draws of the parameters."""
        points, places = np.unique(self.posterior.points, axis=0, return_inverse=True)
        table = pd.DataFrame(map(self._family.parameters, points))
        return table.iloc[places.ravel()].reset_index(drop=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """`mean`, `sd`, and the 95% interval from `low` to `high`, of each parameter."""
        weights = np.full(len(self.draws), 1 / len(self.draws))
        return summarise(self.draws.to_numpy(), weights, tuple(self.draws))

    @cached_property
    def volatility(self) -> pd.DataFrame:
        """For the period after each row, given the rows up to it. The last row is today's.

        `expected` is the standard deviation of that period's return, which sets the value at risk.
        `median`, `low` and `high` describe the volatility itself, which is never seen.
        """
        steps, rows = self.market.steps, []
        for x in self.posterior.points[:_ENSEMBLE]:
            process = self._family.at(x)
            rows.append(_moments(process, process.filter(self._history)[steps.positions]))
        return self._summarised(rows).set_axis(steps.prices.index)

    @cached_property
    def today(self) -> pd.Series:
        """The last row of `volatility`, without the work for the others."""
        rows = [_moments(process, origin) for process, origin in self._ensemble]
        return self._summarised(rows).iloc[0].rename(self.market.steps.prices.index[-1])

    def quantiles(self, chance: float) -> pd.Series:
        """A quantile of each log return given the earlier ones, in sample."""
        single = self.market.steps.single_steps()
        law = self._centre.predictive(self._centre.filter(self._history)[single])
        return pd.Series(
            law.quantile(chance) * self.pattern[self.market.slots[single]], single.index
        )

    def _summarised(self, moments: list[tuple[Floats, Floats, Floats]]) -> pd.DataFrame:
        variances, means, spreads = np.array(moments).swapaxes(0, 1)
        centre, sd = means.mean(axis=0), np.sqrt(spreads.mean(axis=0) + means.var(axis=0))
        logs = {"median": centre, "low": centre - _Z95 * sd, "high": centre + _Z95 * sd}
        table = np.exp(pd.DataFrame(logs)).assign(expected=variances.mean(axis=0))
        return np.sqrt(table / self.past.dt)

    @cached_property
    def _covariance(self) -> pd.DataFrame:
        """Of the positions' next returns."""
        if self.dependence is None:
            raise InputError("Only a portfolio has positions. Fit it with `weights`.")
        names = pd.Index(self.market.roles.values, name="asset", tupleize_cols=False)
        history = self._history[self.start :]
        return pd.DataFrame(Dependence(self.past, self.dependence).filter(history)[1], names, names)

    @property
    def positions(self) -> pd.DataFrame:
        """For a portfolio: each asset's `weight`, `volatility`, and `share` of today's risk."""
        covariance, weights = self._covariance, np.array(self.market.roles.weights)
        volatility = np.sqrt(np.diag(covariance) / self.past.dt) / np.abs(weights)
        shares = covariance.sum() / covariance.to_numpy().sum()
        return pd.DataFrame({"weight": weights, "volatility": volatility, "share": shares})

    @property
    def correlation(self) -> pd.DataFrame:
        """For a portfolio: today's correlations of the assets' returns."""
        sds = np.sqrt(np.diag(self._covariance)) * np.sign(np.array(self.market.roles.weights))
        return self._covariance / np.outer(sds, sds)

    @cached_property
    def diagnostics(self) -> dict[str, Any]:
        """Figures of the fit, `notes` on how the data were read, and `cautions`."""
        cautions = list(self.market.cautions)
        if len(correlations := spillover(self.past)):
            cautions.append(
                f"Each return has a correlation of {correlations[0]:.2f} with the next, as with "
                "stale prices or markets that close at different hours. Risk beyond one period is "
                "widened for that. All other figures are those of the closes as given."
            )
        if self.posterior.ess < _FEWEST_DRAWS:
            cautions.append(
                f"The posterior rests on only {self.posterior.ess:.0f} independent draws, so the "
                "parameters' intervals are too narrow."
            )
        return {
            "model": self.model,
            "returns": int(self.past.observed.sum()),
            "periods_per_year": self.market.steps.periods_per_year,
            "drift": self.assumptions.drift,
            "ess": self.posterior.ess,
            "notes": self.market.described(),
            "cautions": cautions,
        }

    def forecast(
        self, days: int = DAYS, *, paths: int | None = None, seed: Seed = None
    ) -> Forecast:
        """Scenarios for the next `days` periods, with the uncertainty of the parameters.

        Without a `seed`, a fit always gives the same scenarios. Those of separate fits are
        independent whatever the seeds: for assets held together, fit them with `weights`.
        """
        paths, steps = scenario_count(days, paths), self.market.steps
        root = self.seed if seed is None else int(random_generator(seed).integers(2**63))
        rng = np.random.default_rng(derive_seed(root, "scenarios", self.market.fingerprint))
        seasons, slots = self.market.ahead(days + 1)
        logs, variances = np.zeros((days + 1, paths)), np.empty((days + 1, paths))
        # Dealt like cards, so that the first few scenarios are a fair sample too.
        for turn, (process, origin) in enumerate(self._ensemble[:paths]):
            own = np.s_[turn :: len(self._ensemble)]
            count = len(range(paths)[own])
            logs[1:, own], variances[:, own] = process.simulate(origin, count, days, rng)
        scales = self.pattern[slots][:, None]
        logs[1:] *= scales[:-1]
        logs = logs.cumsum(axis=0)
        factors = widening(self.past, np.arange(1, days + 1))[:, None]
        logs[1:] *= factors
        if self.assumptions.drift:  # A sum widens about its mean.
            mean = np.mean([process.predictive(origin).mean for process, origin in self._ensemble])
            logs[1:] -= (factors - 1) * mean * scales[:-1].cumsum(axis=0)
        prices = np.exp(np.clip(logs, -_FARTHEST, _FARTHEST))
        last = float(steps.prices.iloc[-1])
        if steps.tick:
            unrounded = prices * (last + steps.tick * rng.uniform(-0.5, 0.5, paths))
            prices = 1 + steps.tick * np.rint((unrounded - last) / steps.tick) / last
        if not np.isfinite(prices).all():
            raise DivergedError("The model gives no finite forecast. Try another `model`.")
        return Forecast(
            (last * prices).T,
            (variances * scales**2 / steps.dt).T,
            self.parameters,
            self.model,
            steps.period,
            self._realized(seasons[:-1], scales[:-1]),
            None if self.dependence is None else self.positions["share"],
        )

    def _realized(self, seasons: np.ndarray, scales: Floats) -> float | None:
        if not self.past.has_measures or len(seasons) > _LONGEST_MEASURED:
            return None
        history = self._history[self.start :].extended(seasons)
        if (found := self._centre.measure_forecast(history, len(seasons))) is None:
            return None
        given_in_percent = self.market.kind == "variance" and self.market.units == "percent"
        return float(found[-1] * np.mean(scales**2) * (1e4 if given_in_percent else 1))

    def backtest(
        self, days: int = 1, *, models: Sequence[str] | None = None, **options: Any
    ) -> Backtest:
        """How forecasts `days` ahead would have done on this series, beside the standard models.

        The options are `levels`, `side`, `scored`, `refit_every` and `window`.
        """
        models = [self.model, *rivals(self.past)] if models is None else models
        return backtest(
            self.market,
            models,
            days=days,
            assumptions=self.assumptions,
            fits=self._refits,
            **options,
        )

    def report(
        self,
        days: int = DAYS,
        *,
        levels: Sequence[float] = LEVELS,
        side: str = "long",
        backtest: bool = True,
    ) -> RiskReport:
        """What the command prints: the forecast, and backtests at one period and at `days`."""
        key = (days, checked_levels(levels), side, backtest)
        if key in self._reports:
            return self._reports[key]
        forecast = self.forecast(days)
        forecast.value_at_risk(key[1][-1], side=side)  # Refuses what cannot be given.
        tests: dict[int, Backtest | str] = {}
        for horizon in sorted({1, days}) if backtest else ():
            models = None if horizon == 1 or not self.past.has_returns else [self.model]
            try:
                tests[horizon] = self.backtest(horizon, models=models, levels=key[1], side=side)
            except InputError as error:
                tests[horizon] = str(error)
        return self._reports.setdefault(key, RiskReport(self, forecast, tests, key[1], side))

    def update(self, rows: Any) -> "VolatilityFit":
        """A new fit that has also seen these `rows`, with the same parameters.

        They are like the data of the fit. Values without times follow its last row, and a row at a
        time that it holds replaces that one.
        """
        market = self.market.appended(rows)
        market.history  # noqa: B018 - checks the rows now
        moved = replace(self, market=market, _refits={}, _reports={})
        shared = ("_family", "draws", "parameters")
        moved.__dict__.update({name: self.__dict__[name] for name in shared if name in vars(self)})
        return moved

    def row(
        self, days: int = DAYS, levels: Sequence[float] = LEVELS, side: str = "long"
    ) -> dict[str, Any]:
        """Its figures in a table of many series."""
        risks = self.forecast(days).table_for(levels, side).filter(regex="^(value|expected)_")
        today = {"volatility": self.today["expected"], **self.today[["low", "high"]]}
        hurst = {"H": self.parameters.loc["H", "mean"]} if "H" in self.parameters.index else {}
        return {**today, **risks.iloc[-1], **hurst, "notes": " ".join(self.diagnostics["cautions"])}

    def sections(self) -> list[Section]:
        return self.report(backtest=False).sections()

    def stored(self) -> dict[str, Any]:
        past = {name: getattr(self.past, name) for name in History.__dataclass_fields__}
        plain = ("model", "start", "pattern", "posterior", "dependence", "seed")
        return {name: getattr(self, name) for name in plain} | {
            "market": self.market.stored(),
            "past": past,
            "assumptions": self.assumptions.stored(),
        }

    @classmethod
    def from_stored(cls, tree: dict[str, Any]) -> "VolatilityFit":
        return cls(
            Market.from_stored(tree["market"]),
            tree["model"],
            Assumptions.from_stored(tree["assumptions"]),
            History(**tree["past"]),
            tree["start"],
            tree["pattern"],
            Draws(*tree["posterior"]),
            tree["dependence"],
            tree["seed"],
        )


def _moments(process: Process, origins: Floats) -> tuple[Floats, Floats, Floats]:
    return process.predictive(origins).variance, *process.log_variance(origins)


def fit_volatility(
    data: Any,
    *,
    kind: str | None = None,
    units: str | None = None,
    realized: Any = None,
    weights: Weights | None = None,
    model: str | None = None,
    drift: bool = False,
    periods_per_year: float | None = None,
    outliers: str = "ask",
    missing: Missing = None,
    prior: str | Prior | Ranges = "scaled",
    ess: int = 100,
    seed: Seed = None,
) -> VolatilityFit:
    """Fit a model of volatility to the last 2,520 periods of an asset or a portfolio.

    Parameters
    ----------
    data
        Prices or returns, oldest first or indexed by time. A frame with the columns open, high,
        low and close adds each bar's range. With `weights`, a frame with a column for each asset.
    kind, units
        "prices", "returns" (simple), "log-returns", or "variance" for realised variance alone;
        and "shares" or "percent" for all but prices. Left out, they are worked out or asked for.
    realized
        Each period's realised variance, in any units: a series, or the name of a column.
    weights
        Each asset's share of the capital, by name. A negative one is a short position.
    model
        By default "pool": rough volatility pooled with GJR, or with DCC for a portfolio.
    drift
        Fits the expected return. Otherwise it is zero, since a past trend says little of the next.
    periods_per_year
        By default it comes from the dates, and is 252 without them.
    outliers
        What to do with a price far from both neighbours, or a jump like a stock split: "ask"
        (raise), "keep" or "drop" it. Dropping a split adjusts the earlier prices.
    prior
        For Heston's models, as in `fit_heston`.
    ess
        The effective sample size of the importance weights to aim for. The worst parameter's,
        in `diagnostics`, is about 40% of that.
    """
    if model is not None:
        one_of("model", model, MODELS)
    market = read_market(
        data,
        kind=kind,
        units=units,
        realized=realized,
        weights=weights,
        periods_per_year=periods_per_year,
        outliers=outliers,
        missing=missing,
    )
    root = int(random_generator(seed).integers(2**63))
    return fit_market(market, model, Assumptions(bool(drift), prior), root, ess)


def fit_market(
    market: Market, model: str | None, assumptions: Assumptions, seed: int, ess: int = 100
) -> VolatilityFit:
    start = window_start(market.history, len(market.history))
    pattern = daily_pattern(market.history.returns[start:], market.slots[start:])
    past = market.history.divided(pattern[market.slots])[start:]
    model = model or default_model(past)
    rng, count = np.random.default_rng(derive_seed(seed, model)), whole_number("ess", ess, 20)
    posterior = make_model(model, past, assumptions).sample(max(_DRAWS, 2 * count), count, rng)
    dependence = None if past.holdings is None else Dependence.fit(past).x
    return VolatilityFit(
        market, model, assumptions, past, start, pattern, posterior, dependence, seed
    )
