"""Nelson's (1991) exponential GARCH, with skewed Student shocks."""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from noisefit.core.arrays import Floats
from noisefit.core.compiled import compiled
from noisefit.volatility.models.base import History
from noisefit.volatility.models.garch import first_variance
from noisefit.volatility.models.likelihood import (
    SHOCK_PRIORS,
    LikelihoodModel,
    Parameter,
    ScaledShocks,
)

_MEAN_SIZE = math.sqrt(2 / math.pi)
# The recursion is exponential in the shock, so one crash could otherwise overflow it.
_FARTHEST = 9.0


class EgarchProcess(ScaledShocks):
    """h' = omega + beta h + alpha (|z| - sqrt(2 / pi)) + gamma z, for h = log v."""

    def _coefficients(self) -> tuple[float, float, float, float]:
        p = self.p
        return p["omega"], p["alpha"], p["gamma"], p["beta"]

    def filter(self, history: History) -> Floats:
        start = math.log(first_variance(history, self.past, self.unit) / self.unit**2)
        logs = _log_variances(
            (history.returns - self.mean) / self.unit, self._coefficients(), start
        )
        return self.unit**2 * np.exp(logs)[:, None]

    def advance(self, particles: Floats, returns: Any, rng: np.random.Generator) -> Floats:
        v = particles[:, 0]
        z = (returns - self.mean) / np.sqrt(v)
        return (
            self.unit**2 * np.exp(_next(np.log(v / self.unit**2), z, self._coefficients()))[:, None]
        )


class Egarch(LikelihoodModel):
    process = EgarchProcess

    def priors(self) -> dict[str, Parameter]:
        return {
            "omega": Parameter(0.0, 0.1),
            "alpha": Parameter(-2.0, 1.0, 0.0),
            "gamma": Parameter(0.0, 0.2),
            "beta": Parameter(3.5, 2.0, 0.0, 1.0),
            **SHOCK_PRIORS,
        }


@register_jitable
def _next(h: Any, z: Any, coefficients: tuple[float, float, float, float]) -> Any:
    omega, alpha, gamma, beta = coefficients
    moved = omega + beta * h + alpha * (np.abs(z) - _MEAN_SIZE) + gamma * z
    return np.minimum(np.maximum(moved, -_FARTHEST), _FARTHEST)


@compiled
def _log_variances(
    surprises: Floats, coefficients: tuple[float, float, float, float], start: float
) -> Floats:
    logs = np.empty(len(surprises) + 1)
    logs[0] = h = start
    for t, r in enumerate(surprises):
        if np.isnan(r):
            h = coefficients[0] + coefficients[3] * h
        else:
            h = _next(h, r * math.exp(-h / 2), coefficients)
        logs[t + 1] = h
    return logs
