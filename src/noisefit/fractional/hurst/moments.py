"""Moment scaling, as used for rough volatility (Gatheral, Jaisson and Rosenbaum 2018)."""

import numpy as np

from noisefit.arrays import Floats
from noisefit.data.spacing import LONGEST_BRIDGED_GAP
from noisefit.fractional.hurst.scaling import log_log_slope

POWERS = np.array([0.5, 1.0, 1.5, 2.0, 3.0])
LONGEST_LAG = 100


def moment_estimate(paths: Floats) -> Floats:
    """E|X(t + lag) - X(t)|^q grows as lag^ζ(q), and H is the slope of ζ(q) through the origin."""
    # No pair of values spans a long gap, and the lags suit the length of the stretches between.
    times = np.flatnonzero(~np.isnan(np.atleast_2d(paths)[0]))
    breaks = times[1:][np.diff(times) > LONGEST_BRIDGED_GAP + 1]
    stretch = np.searchsorted(breaks, np.arange(paths.shape[-1]), side="right")
    lags = np.arange(1, np.clip(len(times) // (len(breaks) + 1) // 10, 3, LONGEST_LAG) + 1)
    moments = np.empty((*paths.shape[:-1], len(POWERS), len(lags)))
    for index, lag in enumerate(lags):
        size = np.abs(paths[..., lag:] - paths[..., :-lag])
        missing = np.isnan(size) | (stretch[lag:] != stretch[:-lag])
        size[missing] = 0.0
        root = np.sqrt(size)
        products = [np.vecdot(factor, size) for factor in (root, size, size * size)]
        sums = np.stack([root.sum(axis=-1), size.sum(axis=-1), *products], axis=-1)
        moments[..., index] = sums / np.sum(~missing, axis=-1, keepdims=True)
    return log_log_slope(lags, moments) @ POWERS / (POWERS @ POWERS)
