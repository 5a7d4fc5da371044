"""95% intervals for what repeated experiments measure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from noisefit.arrays import Floats

_RESAMPLES = 2000


class Measured(NamedTuple):
    value: float
    low: float
    high: float


def exactly(value: float) -> Measured:
    """A value that was computed, not sampled."""
    return Measured(float(value), float(value), float(value))


def proportion(hits: ArrayLike) -> Measured:
    """The share of true values, with Wilson's interval."""
    outcomes = np.asarray(hits, dtype=bool)
    low, high = stats.binomtest(int(outcomes.sum()), outcomes.size).proportion_ci(method="wilson")
    return Measured(float(outcomes.mean()), float(low), float(high))


def bootstrapped(statistic: Callable[..., Floats], *samples: ArrayLike) -> Measured:
    """A percentile interval, resampling each sample apart. `statistic` takes an `axis`."""
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    if min(map(len, arrays)) < 2:
        return Measured(np.nan, np.nan, np.nan)
    found = stats.bootstrap(arrays, statistic, n_resamples=_RESAMPLES, method="percentile", rng=0)
    return Measured(float(statistic(*arrays, axis=-1)), *map(float, found.confidence_interval))


def root_mean_square(errors: Floats, axis: int = -1) -> Floats:
    return np.sqrt(np.mean(errors**2, axis=axis))
