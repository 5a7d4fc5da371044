"""`fit_heston`: the posterior of Heston's parameters and variance, and forecasts beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Seed
from noisefit.core.checks import one_of, random_generator, whole_number
from noisefit.core.errors import InputError
from noisefit.core.optional import import_arviz
from noisefit.core.seeds import derive_seed
from noisefit.core.wording import listed, time_label
from noisefit.data.missing_codes import Missing
from noisefit.data.plain import plain
from noisefit.heston.grid_posterior import GRID_TOLERANCE, grid_posterior
from noisefit.heston.model import NAMES, from_z
from noisefit.heston.posterior import Posterior, resample
from noisefit.heston.priors import Prior, Ranges, resolve_prior
from noisefit.volatility.backtest import Backtest, backtest
from noisefit.volatility.fit import VolatilityFit, fit_market
from noisefit.volatility.forecast import Forecast, scenario_count
from noisefit.volatility.market import Market, read_market
from noisefit.volatility.models.base import Assumptions
from noisefit.volatility.models.registry import HESTON_MODEL, rivals
from noisefit.volatility.prices import Steps
from noisefit.volatility.seasons import daily_pattern

_MEANINGS = {
    "mu": "drift of the price",
    "kappa": "speed at which the variance returns to theta",
    "theta": "long-run variance",
    "xi": "volatility of the variance",
    "rho": "correlation of price and variance shocks",
}


@dataclass(frozen=True, repr=False)
class HestonFit(Result):
    """The posterior of the Heston model for one price series. Units are annual."""

    market: Market
    posterior: Posterior
    requested_prior: str | Prior | Ranges
    seed: int
    _forecasters: dict[tuple[str, bool], VolatilityFit] = field(default_factory=dict)

    @cached_property
    def steps(self) -> Steps:
        return heston_steps(self.market)

    @property
    def prior(self) -> Prior:
        return resolve_prior(self.requested_prior, self.steps.returns, self.steps.dt)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """`mean`, `sd`, and the 95% interval from `low` to `high`, of each parameter."""
        return self.posterior.summary()

    @cached_property
    def variance(self) -> pd.DataFrame:
        """The variance of the period after each price, given all prices."""
        summary = self.posterior.variance_summary().iloc[self.steps.positions]
        return summary.set_axis(self.steps.prices.index)

    @property
    def volatility(self) -> pd.DataFrame:
        """The square root of the variance: `median`, `low` and `high`. The last row is today's."""
        return self.variance[["median", "low", "high"]] ** 0.5

    @property
    def draws(self) -> pd.DataFrame:
        """Draws of the parameters, each with its `weight`."""
        draws = pd.DataFrame(self.posterior.draws, columns=list(NAMES))
        return draws.assign(weight=self.posterior.weights)

    @cached_property
    def diagnostics(self) -> dict[str, Any]:
        """The engine's figures, `notes` on how the prices were read, and `cautions`."""
        return {
            "method": self.posterior.method,
            "prior": self.prior.name,
            "returns": int(np.isfinite(self.steps.returns).sum()),
            "periods_per_year": self.steps.periods_per_year,
            **self.posterior.diagnostics,
            "feller_ratio": _feller_ratio(self.posterior),
            "notes": self.market.described(),
            "cautions": [*self.market.cautions, *self._cautions()],
        }

    def forecast(
        self,
        days: int,
        *,
        paths: int | None = None,
        model: str = HESTON_MODEL,
        drift: bool = False,
        seed: Seed = None,
    ) -> Forecast:
        """Scenarios for the next `days` periods, with the uncertainty of the parameters.

        Plain Heston understates large losses, so by default an extension of it is fitted to the
        last 2,520 returns, once, and forecasts come from that. `model="heston"` gives the plain
        model's. The expected return is zero, or with `drift` the fitted one.
        """
        scenario_count(days, paths)
        if (model, drift) not in self._forecasters:
            assumptions = Assumptions(drift, self.requested_prior)
            self._forecasters[model, drift] = fit_market(self.market, model, assumptions, self.seed)
        return self._forecasters[model, drift].forecast(days, paths=paths, seed=seed)

    def backtest(self, days: int = 1, *, drift: bool = False, **options: Any) -> Backtest:
        """How those forecasts would have done. The options are as for `VolatilityFit.backtest`."""
        models = options.pop("models", [HESTON_MODEL, *rivals(self.market.history)])
        assumptions = Assumptions(drift, self.requested_prior)
        return backtest(self.market, models, days=days, assumptions=assumptions, **options)

    def to_arviz(self) -> Any:
        """An `arviz.InferenceData` of equally weighted draws.

        Weighted draws are resampled to their effective number. Variance paths are not paired with
        the draws, so they have a group of their own, `variance_paths`.
        """
        arviz = import_arviz()
        posterior, draws = self.posterior, self.posterior.draws
        if np.ptp(posterior.weights) > 0:
            rng = np.random.default_rng(derive_seed(self.seed, "arviz"))
            chosen = resample(posterior.weights, int(posterior.diagnostics["ess"]), rng)
            draws = draws[rng.permutation(chosen)]
        chains = draws.T.reshape(len(NAMES), posterior.chains, -1)
        time = {"coords": {"time": self.steps.prices.index.to_numpy()}}
        return arviz.InferenceData(
            posterior=arviz.dict_to_dataset(
                dict(zip(NAMES, chains, strict=True)), attrs={"method": posterior.method}
            ),
            variance_paths=arviz.dict_to_dataset(
                {"variance": posterior.variance_paths[None][..., self.steps.positions]},
                dims={"variance": ["time"]},
                **time,
            ),
            observed_data=arviz.dict_to_dataset(
                {"price": self.steps.prices.to_numpy()},
                dims={"price": ["time"]},
                default_dims=[],
                **time,
            ),
        )

    def row(self) -> dict[str, Any]:
        """Its figures in a table of many series."""
        today = self.volatility.iloc[-1].rename({"median": "volatility"})
        return {**today, **self.parameters["mean"], "notes": " ".join(self.diagnostics["cautions"])}

    def summary(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return self.steps.extent() | {
            "parameters": plain(self.parameters),
            "volatility": self.volatility.iloc[-1].to_dict(),
            "diagnostics": self.diagnostics,
        }

    def sections(self) -> list[Section]:
        today = self.volatility.iloc[-1]
        headline = (
            f"After the last price ({time_label(today.name)}) it is {today['median']:.1%} a year, "
            f"with a 95% interval from {today['low']:.1%} to {today['high']:.1%}."
        )
        return [
            Section("How the data were read", self.diagnostics["notes"]),
            Section("Cautions", self.market.cautions),
            Section("Volatility", [headline]),
            *self.posterior_sections(),
        ]

    def posterior_sections(self) -> list[Section]:
        lines, found = [], self.diagnostics
        for name, row in self.parameters.iterrows():
            bounds = f"({row['low']:.3g} to {row['high']:.3g})"
            lines.append(f"{name:<6}{row['mean']:>9.3g}  {bounds:<23} {_MEANINGS[str(name)]}")
        worth = (
            f"The {found['method']} fit to {found['returns']:,} returns, under the "
            f"{found['prior']} prior and the {found['kernel']} kernel, is worth "
            f"{found['ess']:,.0f} independent draws."
        )
        return [
            Section("Heston parameters, with 95% intervals", lines, is_table=True),
            Section("Diagnostics", [worth, *self._cautions()]),
        ]

    def _cautions(self) -> list[str]:
        posterior, prior, cautions = self.posterior, self.prior, []
        if posterior.diagnostics.get("approximate"):
            cautions.append(
                f"The weights are tempered (alpha {posterior.diagnostics['alpha']:.2f}), so this "
                "is not the posterior: it lies between that and the flow's wider guess."
            )
        if (
            posterior.diagnostics["kernel"] != "continuous"
            and (ratio := _feller_ratio(posterior)) < 1
        ):
            cautions.append(
                f"The Feller ratio 2 kappa theta / xi^2 is {ratio:.2f}. Below 1 the variance "
                "reaches zero, where one step a period only approximates the continuous model."
            )
        spread = np.sqrt(np.diag(np.cov(posterior.z.T, aweights=posterior.weights)))
        if names := _named(spread > 0.7 * np.array(prior.sd)):
            cautions.append(f"The prices leave {names} nearly as uncertain as the prior does.")
        if names := _named(np.abs(posterior.weights @ posterior.z - prior.mean) / prior.sd > 3):
            cautions.append(
                f"The prices pull {names} far outside the prior. Give it a wider range there."
            )
        if posterior.weights @ from_z(posterior.z).kappa * self.steps.dt >= 0.5:
            cautions.append(
                "The variance changes faster than prices are observed, so kappa and xi are rough."
            )
        if (error := posterior.diagnostics.get("grid_error", 0.0)) >= GRID_TOLERANCE:
            cautions.append(
                f"A finer grid still moves the log-likelihood by {error:.1f}, so intervals are "
                "rough."
            )
        return cautions

    def stored(self) -> dict[str, Any]:
        return {
            "market": self.market.stored(),
            "posterior": vars(self.posterior),
            "assumptions": Assumptions(prior=self.requested_prior).stored(),
            "seed": self.seed,
        }

    @classmethod
    def from_stored(cls, tree: dict[str, Any]) -> "HestonFit":
        fields = tree["posterior"]
        posterior = Posterior(**fields | {"problems": tuple(fields["problems"])})
        prior = Assumptions.from_stored(tree["assumptions"]).prior
        return cls(Market.from_stored(tree["market"]), posterior, prior, tree["seed"])


def _feller_ratio(posterior: Posterior) -> float:
    """The posterior median of 2 kappa theta / xi^2."""
    ratios = from_z(posterior.z).feller_ratio
    return float(np.quantile(ratios, 0.5, weights=posterior.weights, method="inverted_cdf"))


def _named(chosen: np.ndarray) -> str:
    return listed(np.array(NAMES)[chosen])


def heston_steps(market: Market) -> Steps:
    """The market's steps, less the pattern of the day, which Heston's model does not have."""
    steps = market.steps
    pattern = daily_pattern(steps.returns, market.slots)
    return replace(steps, returns=steps.returns / pattern[market.slots])


def fit_heston(
    prices: Any,
    *,
    method: str = "grid",
    prior: str | Prior | Ranges = "scaled",
    periods_per_year: float | None = None,
    outliers: str = "ask",
    missing: Missing = None,
    seed: Seed = None,
    **options: Any,
) -> HestonFit:
    """Fit the Heston model of stochastic volatility to prices.

    Parameters
    ----------
    prices
        Positive prices: a series indexed by dates, or an array or list, oldest first. NaN is a
        missing price.
    method
        `grid` is near exact and takes seconds. `mclmc`, `adjusted-mclmc`, `nuts` and `npe` need
        JAX. `options` go to the engine; the grid's `ess` is the number of independent draws to
        aim for. `kernel` is `continuous`, or one of Euler's: `reflected` or `killed`.
    prior
        `scaled` is wide, follows the size of the returns and assumes no sign for rho.
        `equity-index` is that of Barmaz (2026). A mapping such as `{"rho": (-0.9, -0.3)}` sets
        the 95% ranges of some of mu, kappa, theta, xi, rho and v0 in the scaled prior.
    periods_per_year
        By default it comes from the dates, and is 252 without them.
    outliers
        What to do with a price far from both neighbours, or a jump like a stock split: `ask`
        (raise), `keep` or `drop` it. Dropping a split adjusts the earlier prices.

    Raises
    ------
    ValueError
        If the prices are unusable or the engine did not converge.

    Examples
    --------
    >>> fit = fit_heston(read_series("prices.csv"))  # doctest: +SKIP
    >>> fit.forecast(10).value_at_risk(0.99)  # doctest: +SKIP
    """
    market = read_market(
        prices, periods_per_year=periods_per_year, outliers=outliers, missing=missing
    )
    return fit_heston_to(market, method, prior, seed, **options)


def fit_heston_to(
    market: Market, method: str, prior: str | Prior | Ranges, seed: Seed, **options: Any
) -> HestonFit:
    engine, steps = _engine(method), heston_steps(market)
    if method == "grid" and (unknown := sorted(options.keys() - {"ess", "kernel", "paths"})):
        raise InputError(f"The grid engine takes `ess`, `kernel` and `paths`, not {unknown[0]}.")
    whole_number("paths", options.get("paths", 1))
    resolved = resolve_prior(prior, steps.returns, steps.dt)
    root = int(random_generator(seed).integers(2**63))
    posterior = engine(steps.returns, steps.dt, resolved, seed=derive_seed(root, method), **options)
    return HestonFit(market, posterior.require_converged(), prior, root)


def _engine(method: str) -> Callable[..., Posterior]:
    if method == "grid":
        return grid_posterior
    from noisefit.heston.engines import ENGINES

    one_of("method", method, ["grid", *ENGINES])
    return ENGINES[method]
