"""Values too wild to belong to their series: bad ticks, and codes such as -999."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from noisefit.arrays import Floats

_FEWEST_VALUES, _FEWEST_LEVELS = 12, 8
_CODE_RANGES, _SPIKE_STEPS = 10, 20
_SPIKE_SHARE = 0.01  # beyond this, spikes are the nature of the series


def wild_values(values: Floats) -> NDArray[np.bool_]:
    """Flags for observed values in order of time. One of them would spoil the whole fit."""
    wild, levels = np.zeros(len(values), dtype=bool), np.unique(values)
    if len(values) < _FEWEST_VALUES or len(levels) < _FEWEST_LEVELS:
        return wild
    for extreme, others in ((levels[0], levels[1:]), (levels[-1], levels[:-1])):
        apart = np.abs(others - extreme).min() > _CODE_RANGES * np.ptp(others)
        if apart and np.mean(values == extreme) < 0.5:
            wild |= values == extreme
    rest = values[~wild]
    large_step = np.quantile(np.abs(np.diff(rest)), 0.85)
    spikes = np.abs(rest - median_filter(rest, 5, mode="mirror")) > _SPIKE_STEPS * large_step
    if large_step > 0 and spikes.sum() <= max(2, _SPIKE_SHARE * len(rest)):
        wild[~wild] = spikes
    return wild
