"""One-step forecasts from parameters fitted on the past: Heston's, and GARCH rivals from `arch`.

A forecaster takes the past and the returns that follow, and gives one row for each of the latter:
`log_score`, `pit`, and at each level the log return's `quantile_*` and mean beyond it, `tail_*`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtr

from noisefit.arrays import Floats
from noisefit.checks import one_of
from noisefit.heston.grid_posterior import Target, posterior_mode
from noisefit.heston.laplace import Ellipse
from noisefit.heston.priors import Prior, Ranges, resolve_prior
from noisefit.heston.variants import VARIANTS

Forecaster = Callable[[Floats, Floats], pd.DataFrame]
LEVELS = (95, 99)
_GARCH = {"garch-t": (0, "t"), "gjr-t": (1, "t"), "gjr-skew-t": (1, "skewt")}
RIVALS = tuple(_GARCH)
MODELS = (*VARIANTS, *RIVALS)


def forecaster(model: str, dt: float, prior: str | Prior | Ranges = "scaled") -> Forecaster:
    one_of("models", model, MODELS)
    if model in _GARCH:
        return _Garch(*_GARCH[model])
    return _Heston(model, dt, prior)


@dataclass
class _Heston:
    """Forecasts at the posterior mode. Each search starts where the last one ended."""

    model: str
    dt: float
    prior: str | Prior | Ranges
    start: Ellipse | None = None

    def __call__(self, past: Floats, later: Floats) -> pd.DataFrame:
        prior = resolve_prior(self.prior, past, self.dt)
        mode = posterior_mode(Target(past, self.dt, prior, self.model), self.start)
        self.start = mode.ellipse
        p, (mixture, *_) = mode.target.dynamics(mode.ellipse.centre)
        run = mode.target.filter(mode.ellipse.centre, later=later)
        rows = []
        for t, r in enumerate(later, start=len(past)):
            live = slice(run.offsets[t], run.offsets[t + 1])
            mean, variance = mixture.return_moments(p, run.variances[live, None], self.dt)
            weights = np.outer(run.predicted[live], mixture.probability)
            risks = _mixture_risks(weights.ravel(), mean.ravel(), np.sqrt(variance).ravel(), r)
            rows.append({"log_score": run.log_scores[t], **risks})
        return pd.DataFrame(rows)


def _mixture_risks(weights: Floats, mean: Floats, sd: Floats, r: float) -> dict[str, float]:
    def excess(x: float, chance: float) -> float:
        return weights @ ndtr((x - mean) / sd) - chance

    centre = weights @ mean
    spread = math.sqrt(weights @ (sd**2 + (mean - centre) ** 2))
    risks = {"pit": excess(r, 0.0)}
    for level in LEVELS:
        chance = 1 - level / 100
        # Chebyshev's inequality brackets the quantile.
        bracket = centre - spread / math.sqrt(chance), centre + spread
        quantile = brentq(excess, *bracket, args=(chance,), xtol=1e-6 * spread)
        z = (quantile - mean) / sd
        partial = mean * ndtr(z) - sd * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
        risks[f"quantile_{level}"], risks[f"tail_{level}"] = quantile, weights @ partial / chance
    return risks


@dataclass(frozen=True)
class _Garch:
    """A GARCH(1, 1) with a constant mean, by maximum likelihood. It skips unobserved steps."""

    asymmetric_terms: int
    distribution: Any

    def __call__(self, past: Floats, later: Floats) -> pd.DataFrame:
        from arch import arch_model  # Slow to import, and only backtests need it.

        past, seen = past[~np.isnan(past)], ~np.isnan(later)
        unit = float(past.std())
        model = arch_model(past / unit, o=self.asymmetric_terms, dist=self.distribution)
        fit = model.fit(disp="off", show_warning=False)
        fitted, law = fit.params, model.distribution
        mean, shape = unit * fitted["mu"], fitted.to_numpy()[-law.num_params :]
        # The recursion is continued here: arch would start it from the mean of all returns.
        variances, surprise = [(unit * fit.conditional_volatility[-1]) ** 2], later[seen] - mean
        for last in [past[-1] - mean, *surprise[:-1]]:
            news = (fitted["alpha[1]"] + fitted.get("gamma[1]", 0.0) * (last < 0)) * last**2
            variances.append(unit**2 * fitted["omega"] + news + fitted["beta[1]"] * variances[-1])
        sd = np.sqrt(variances[1:])
        columns = {
            "log_score": law.loglikelihood(shape, surprise, sd**2, individual=True),
            "pit": law.cdf(surprise / sd, shape),
        }
        for level in LEVELS:
            chance = 1 - level / 100
            z = float(law.ppf(chance, shape))
            columns[f"quantile_{level}"] = mean + sd * z
            columns[f"tail_{level}"] = mean + sd * law.partial_moment(1, z, shape) / chance
        return pd.DataFrame(columns, index=np.flatnonzero(seen)).reindex(range(len(later)))
