"""95% intervals for what repeated experiments measure."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy  # Its parts load when used, and most importers of this module need no scipy.stats.
from numpy.typing import ArrayLike

from noisefit.core.arrays import Floats

_RESAMPLES = 2000


class Measured(NamedTuple):
    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        """As part of a table's row."""
        return dict(zip(with_ends(name), self, strict=True))


UNMEASURED = Measured(np.nan, np.nan, np.nan)


def with_ends(*names: str) -> list[str]:
    """The columns that hold these measures and their intervals."""
    return [name + end for name in names for end in ("", "_low", "_high")]


def exactly(value: float) -> Measured:
    """A value that was computed, not sampled."""
    return Measured(float(value), float(value), float(value))


def mean_interval(values: ArrayLike) -> Measured:
    """The mean over independent repeats, with Student's interval."""
    array = np.asarray(values, dtype=float)
    mean = float(array.mean())
    if array.size < 2:
        return Measured(mean, np.nan, np.nan)
    student = scipy.special.stdtrit(array.size - 1, 0.975)
    half = float(student * array.std(ddof=1) / np.sqrt(array.size))
    return Measured(mean, mean - half, mean + half)


def mean_of_known(values: pd.Series) -> Measured:
    """Like `mean_interval`, over the repeats that are not NaN."""
    return mean_interval(values.dropna()) if values.count() else UNMEASURED


def paired_difference(first: ArrayLike, second: ArrayLike) -> Measured:
    """The mean of `first` minus `second`, two scores of the same repeats."""
    return mean_interval(np.asarray(first, dtype=float) - np.asarray(second, dtype=float))


def paired_ratio(first: ArrayLike, second: ArrayLike) -> Measured:
    """The ratio of two positive mean scores of the same repeats: the delta method on its log."""
    above, below = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    ratio = above.mean() / below.mean()
    _, low, high = mean_interval(above / above.mean() - below / below.mean())
    return Measured(float(ratio), float(ratio * np.exp(low)), float(ratio * np.exp(high)))


def proportion(hits: ArrayLike) -> Measured:
    """The share of true values, with Wilson's interval."""
    outcomes = np.asarray(hits, dtype=bool)
    low, high = scipy.stats.binomtest(int(outcomes.sum()), outcomes.size).proportion_ci(
        method="wilson"
    )
    return Measured(float(outcomes.mean()), float(low), float(high))


def bootstrapped(statistic: Callable[..., Floats], *samples: ArrayLike) -> Measured:
    """A percentile interval, resampling each sample apart. `statistic` takes an `axis`."""
    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    if min(map(len, arrays)) < 2:
        return UNMEASURED
    found = scipy.stats.bootstrap(
        arrays, statistic, n_resamples=_RESAMPLES, method="percentile", rng=0
    )
    return Measured(float(statistic(*arrays, axis=-1)), *map(float, found.confidence_interval))


def root_mean_square(errors: Floats, axis: int = -1) -> Floats:
    return np.sqrt(np.mean(errors**2, axis=axis))
