"""The local-level smoother of statsmodels, for comparison."""

import warnings
from dataclasses import dataclass

import numpy as np
from statsmodels.tools.sm_exceptions import ConvergenceWarning
from statsmodels.tsa.statespace.structural import UnobservedComponents

from noisefit.arrays import Floats
from noisefit.surrogates.base import State, Surrogate
from noisefit.surrogates.observations import Observations


@dataclass(frozen=True)
class LocalLevel(Surrogate):
    """A random walk plus noise, by maximum likelihood. It takes the rows as evenly spaced."""

    dimensions = (1,)

    def learn(self, data: Observations, rng: np.random.Generator) -> State:
        return {"variances": np.array([_variances(values) for values in data.values.T])}

    def draw(
        self, state: State, data: Observations, paths: int, rng: np.random.Generator
    ) -> Floats:
        drawn = np.empty((paths, *data.values.shape))
        for channel, variances in enumerate(state["variances"]):
            model = _model(data.values[:, channel])
            model.update(variances)
            smoother = model.simulation_smoother(rng=rng)
            for path in drawn:
                smoother.simulate(rng=rng)
                noise = rng.normal(0, np.sqrt(variances[0]), len(path))
                path[:, channel] = smoother.simulated_state[0] + noise
        return drawn


def _model(values: Floats) -> UnobservedComponents:
    return UnobservedComponents(np.ascontiguousarray(values), "llevel", use_exact_diffuse=True)


def _variances(values: Floats) -> Floats:
    """Of the noise and of the level's steps."""
    seen = np.flatnonzero(~np.isnan(values))
    step = np.mean(np.diff(values[seen]) ** 2 / np.diff(seen))
    if step == 0:
        return np.ones(2)
    with warnings.catch_warnings():
        # The optimum often has no noise, and the optimiser complains of that boundary.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return _model(values).fit([step / 4, step / 2], disp=False, return_params=True)
