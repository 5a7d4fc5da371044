"""Simulation-based calibration of the default Heston engine (Talts et al., 2018)."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy import stats

from noisefit.core.arrays import Floats
from noisefit.core.seeds import derive_seed
from noisefit.evaluation.uncertainty import proportion
from noisefit.heston.continuous import simulate_continuous
from noisefit.heston.grid_posterior import grid_posterior
from noisefit.heston.model import DAY, NAMES, from_z
from noisefit.heston.priors import EQUITY_INDEX, NAMED_PRIORS, Prior, resolve_prior, scaled_prior

# A currency, a stock index and a cryptocurrency.
_VOLATILITIES = (0.07, 0.2, 1.1)


def calibration_ranks(first: int, simulations: int, days: int, ess: int, seed: int) -> pd.DataFrame:
    """For each simulated data set and parameter, the posterior probability below the truth.

    Under `equity-index` the truth is drawn from the prior that fits it, so exact inference gives
    uniform ranks. The `scaled` prior is centred on the data, so nothing can be drawn from it
    beforehand: theta is set, and the rest are drawn from the prior centred on that theta.
    """
    rows = []
    for prior, index in itertools.product(NAMED_PRIORS, range(first, first + simulations)):
        rng = np.random.default_rng(derive_seed(seed, prior, index))
        truth, source = _truth(prior, index, rng)
        first_variance = source.sample_initial(1, rng)
        returns = simulate_continuous(from_z(truth), first_variance, days, seed=rng)[0][0]
        fitted = resolve_prior(prior, returns, DAY)
        posterior = grid_posterior(returns, DAY, fitted, ess=ess, paths=0, seed=rng)
        ranks = posterior.weights @ (posterior.z < truth)
        about = {"prior": prior, "simulation": index, "converged": posterior.converged}
        rows += [{**about, "parameter": n, "rank": r} for n, r in zip(NAMES, ranks, strict=True)]
    return pd.DataFrame(rows)


def _truth(prior: str, index: int, rng: np.random.Generator) -> tuple[Floats, Prior]:
    if prior == "equity-index":
        return EQUITY_INDEX.sample(1, rng)[0], EQUITY_INDEX
    theta = _VOLATILITIES[index % len(_VOLATILITIES)] ** 2
    source = scaled_prior(theta).at_its_centre()
    truth = source.sample(1, rng)[0]
    truth[NAMES.index("theta")] = math.log(theta)
    return truth, source


def summarise_ranks(ranks: pd.DataFrame) -> pd.DataFrame:
    """How often the central 90% interval holds the truth, and a test of uniform ranks."""
    rows = []
    for (prior, parameter), group in ranks.groupby(["prior", "parameter"], sort=False):
        coverage, low, high = proportion(group["rank"].between(0.05, 0.95))
        rows.append(
            {
                "prior": prior,
                "parameter": parameter,
                "simulations": len(group),
                "unconverged": int((~group["converged"]).sum()),
                "coverage": coverage,
                "low": low,
                "high": high,
                "uniform_p": stats.kstest(group["rank"], "uniform").pvalue,
            }
        )
    return pd.DataFrame(rows)
