"""Bayesian optimisation over a finite set of candidates, by expected improvement."""

from collections.abc import Sequence

import numpy as np
from scipy import special, stats

from noisefit.arrays import Floats, Integers
from noisefit.checks import whole_number
from noisefit.errors import InputError
from noisefit.seeds import derive_seed
from noisefit.surrogates.base import Surrogate
from noisefit.surrogates.observations import Observations

FIRST_POINTS = 3


def log_expected_improvement(mean: Floats, sd: Floats, best: float) -> Floats:
    """The log of E max(best - y, 0) for a normal y, and minus infinity where that is zero.

    An overconfident model expects less than the smallest float everywhere. The logarithm still
    orders its candidates.
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        z = (best - mean) / sd
        near = np.log(stats.norm.pdf(z) + z * stats.norm.cdf(z))
        mills = np.sqrt(np.pi / 2) * special.erfcx(-z / np.sqrt(2))
        far = stats.norm.logpdf(z) + np.where(z > -1e4, np.log1p(z * mills), -2 * np.log(-z))
        certain = np.log(np.maximum(best - mean, 0))
        return np.where(sd > 0, np.log(sd) + np.where(z > -1, near, far), certain)


def minimise(
    model: Surrogate | None,
    objectives: Sequence[Observations],
    seeds: Sequence[int],
    evaluations: int,
    paths: int = 1000,
) -> list[Integers]:
    """For each objective and its seed, the candidates that a run evaluates, in order.

    An objective holds the value of every candidate, of which its run sees those it has evaluated.
    The first three are random and depend on the seed alone; with no `model`, all are. No candidate
    is evaluated twice. Runs advance together so that a model can fit them as one batch.
    """
    sizes = [objective.seen.size for objective in objectives]
    if whole_number("evaluations", evaluations) > min(sizes):
        raise InputError(f"`evaluations` cannot exceed the {min(sizes)} candidates.")
    orders = [np.random.default_rng(k).permutation(n) for k, n in zip(seeds, sizes, strict=True)]
    if model is not None:
        for step in range(FIRST_POINTS, evaluations):
            known = [
                objective.only(np.argsort(order).reshape(objective.shape) < step)
                for objective, order in zip(objectives, orders, strict=True)
            ]
            fits = model.fit_many(known, [derive_seed(seed, "fit", step) for seed in seeds])
            for fit, order, seed in zip(fits, orders, seeds, strict=True):
                mean, sd, _ = fit.marginals([0.5], paths, derive_seed(seed, "draw", step))
                gains = log_expected_improvement(mean, sd, fit.data.seen_values.min()).ravel()
                # The untried candidates are in random order, so ties fall at random.
                best = step + int(np.argmax(gains[order[step:]]))
                order[[step, best]] = order[[best, step]]
    return [order[:evaluations] for order in orders]
