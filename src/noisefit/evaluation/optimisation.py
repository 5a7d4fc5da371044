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
    objective: Observations,
    evaluations: int,
    seeds: Sequence[int],
    paths: int = 1000,
) -> Integers:
    """The candidates that each seed's run evaluates, in order, as (runs, evaluations).

    `objective` holds the value of every candidate, of which a run sees those it has evaluated.
    Its first three are random and depend on its seed alone; with no `model`, all are. No candidate
    is evaluated twice. Runs advance together so that a model can fit them as one batch.
    """
    values = objective.values.ravel()
    if whole_number("evaluations", evaluations) > len(values):
        raise InputError(f"`evaluations` cannot exceed the {len(values)} candidates.")
    shuffled = np.array([np.random.default_rng(seed).permutation(len(values)) for seed in seeds])
    chosen = shuffled[:, :evaluations].copy()
    if model is None:
        return chosen
    for step in range(FIRST_POINTS, evaluations):
        masks = [np.isin(np.arange(len(values)), run[:step]) for run in chosen]
        known = [objective.only(mask.reshape(objective.shape)) for mask in masks]
        fits = model.fit_many(known, [derive_seed(seed, "fit", step) for seed in seeds])
        for run, (fit, seed) in enumerate(zip(fits, seeds, strict=True)):
            mean, sd, _ = fit.marginals([0.5], paths, derive_seed(seed, "draw", step))
            gain = log_expected_improvement(mean.ravel(), sd.ravel(), values[masks[run]].min())
            # Taken in shuffled order, so that ties fall at random.
            untried = shuffled[run, ~masks[run][shuffled[run]]]
            chosen[run, step] = untried[np.argmax(gain[untried])]
    return chosen
