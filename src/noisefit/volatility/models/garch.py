"""GARCH(1, 1), and its asymmetric form by Glosten, Jagannathan and Runkle (1993)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from noisefit.core.arrays import Floats
from noisefit.core.compiled import compiled
from noisefit.volatility.models.base import History
from noisefit.volatility.models.likelihood import (
    SHOCK_PRIORS,
    VARIANCE_CEILING,
    LikelihoodModel,
    Parameter,
    ScaledShocks,
)


def first_variance(history: History, past: History, unit: float) -> float:
    """Where a recursion over `history` starts: from the first squared returns, weights falling.

    They are those of the fitted `past`, unless `history` is longer and so may begin before it.
    No more are taken than `past` has, so that the start never looks beyond the fit.
    """
    returns = max(past, history, key=len).returns
    count = min(75, np.count_nonzero(~np.isnan(past.returns)))
    squares = returns[~np.isnan(returns)][:count] ** 2
    weights = 0.94 ** np.arange(len(squares))
    return float((weights @ squares + 0.01 * unit**2) / (weights.sum() + 0.01))


class GarchProcess(ScaledShocks):
    """v' = omega + (alpha + gamma [r < 0]) r^2 + beta v. A particle is v and its ceiling."""

    def __init__(self, p: Mapping[str, float], past: History) -> None:
        super().__init__(p, past)
        news, asymmetry = p["persistence"] * p["news"], p.get("asymmetry", 0.0)
        self.omega = p["floor"] * past.unit**2
        self.alpha, self.gamma = news * (1 - asymmetry), 2 * news * asymmetry
        self.beta = p["persistence"] - news

    def filter(self, history: History) -> Floats:
        coefficients = self.omega, self.alpha, self.gamma, self.beta
        start = first_variance(history, self.past, self.unit)
        return _variances(history.returns - self.mean, *coefficients, start)[:, None]

    def particles(self, origins: Floats, count: int, rng: np.random.Generator) -> Floats:
        ceiling = VARIANCE_CEILING * np.maximum(origins[:, 0], self.unit**2)
        return np.repeat(np.column_stack([origins[:, 0], ceiling]), count, axis=0)

    def advance(self, particles: Floats, returns: Any, rng: np.random.Generator) -> Floats:
        (v, ceiling), surprise = particles.T, returns - self.mean
        v = self.omega + (self.alpha + self.gamma * (surprise < 0)) * surprise**2 + self.beta * v
        return np.array([np.minimum(v, ceiling), ceiling]).T


class GjrSkewT(LikelihoodModel):
    """The priors are wide, so that on a few years of returns this is maximum likelihood."""

    process = GarchProcess
    left_out: tuple[str, ...] = ()

    def priors(self) -> dict[str, Parameter]:
        priors = {
            "floor": Parameter(-3.5, 2.5, 0.0),
            "persistence": Parameter(3.5, 2.0, 0.0, 1.0),
            "news": Parameter(-2.4, 1.5, 0.0, 1.0),
            "asymmetry": Parameter(0.0, 3.0, -1.0, 1.0),
            **SHOCK_PRIORS,
        }
        return {name: prior for name, prior in priors.items() if name not in self.left_out}

    def parameters(self, x: Floats) -> dict[str, float]:
        found = GarchProcess(self.values(x), self.past)
        names = ["omega", "alpha", "beta"] + ["gamma"] * ("asymmetry" in self.free)
        shock = {k: v for k, v in super().parameters(x).items() if k in SHOCK_PRIORS}
        return {name: getattr(found, name) for name in names} | shock


class GjrT(GjrSkewT):
    left_out = ("skew",)


class GarchT(GjrSkewT):
    left_out = ("skew", "asymmetry")


@compiled
def _variances(
    surprises: Floats, omega: float, alpha: float, gamma: float, beta: float, start: float
) -> Floats:
    variances = np.empty(len(surprises) + 1)
    variances[0] = v = start
    for t, r in enumerate(surprises):
        news = (alpha + gamma / 2) * v if np.isnan(r) else (alpha + gamma * (r < 0)) * r * r
        variances[t + 1] = v = omega + news + beta * v
    return variances
