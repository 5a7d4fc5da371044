"""How each column departs from a table's common factor, judged by rows in a like state.

Stations of one network differ by the hour, by the common level and by whether it rises, and those
differences change with the time of year. The estimate is a kernel mean (Nadaraya 1964).
"""

import numpy as np

from noisefit.core.arrays import Floats
from noisefit.surrogates.imputation.masks import Mask
from noisefit.surrogates.imputation.regression import harmonics
from noisefit.surrogates.imputation.seasons import local_mean

_COMMON_SHARE = 0.6  # of the variance
_MEMORY, _CYCLES = 700, 30  # the longer of so many rows and so many cycles
_REACH = 2.2  # memories
_OWN_ROWS = 8  # these would tell an observed cell what no gap can know
_PRIOR_ROWS, _ROWS_AT_ONCE = 3.0, 256
_LEVEL, _PHASE, _SLOPE = 1.3, 2.0, 0.6  # inverse bandwidths


def has_common_factor(filled: Floats) -> bool:
    variances = np.linalg.eigvalsh(np.cov(filled.T))
    return bool(variances[-1] > _COMMON_SHARE * variances.sum())


def departures(filled: Floats, missing: Mask, period: float) -> Floats:
    """Expected for each cell, from the observed cells of other rows. `period` may be 0."""
    centred = filled - filled.mean(axis=0)
    loadings = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    factor = centred @ loadings
    slope = np.gradient(local_mean(factor, 2.0))
    slope = np.arcsinh(2 * slope / slope.std())
    phases = harmonics(np.arange(len(filled)), [period] if period else [], 1)
    parts = [_LEVEL * factor / factor.std(), _SLOPE * slope / slope.std()]
    states = np.array(parts + [_PHASE * wave for wave in phases], np.float32).T
    known = np.hstack([(centred - np.outer(factor, loadings)) * ~missing, ~missing], dtype="f")

    memory = max(_MEMORY, _CYCLES * period)
    rows, halves = np.arange(len(filled), dtype=np.float32), np.sum(states**2, axis=1) / 2
    reach, stride, sums = int(_REACH * memory), int(memory / _MEMORY), np.empty(known.shape)
    for first in range(0, len(filled), _ROWS_AT_ONCE):
        own = slice(first, first + _ROWS_AT_ONCE)
        near = slice(max(first - reach, 0), own.stop + reach, stride)
        apart = np.abs(rows[own, None] - rows[near])
        logs = states[own] @ states[near].T - halves[own, None] - halves[near] - apart / memory
        sums[own] = (np.exp(logs.clip(-30)) * (apart > _OWN_ROWS * stride)) @ known[near]
    totals, weights = np.split(sums, 2, axis=1)
    return totals / (weights + _PRIOR_ROWS)
