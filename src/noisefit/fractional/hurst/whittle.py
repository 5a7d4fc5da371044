"""The Whittle likelihood of fGn, with the expected periodogram in place of the spectrum.

That choice removes the bias which leakage gives the textbook form in short, rough series.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from noisefit.core.arrays import Floats, Integers
from noisefit.core.progress import progress
from noisefit.fractional.covariance import expected_periodogram
from noisefit.fractional.hurst.curve import NODES

_MOST_BANDS = 8192


def whittle_log_likelihoods(noise: Floats) -> Floats:
    """`(rows, nodes)` for rows of noise of any mean. Noise in single precision stays in it."""
    n = noise.shape[1]
    parts = fft.rfft(noise).view(noise.dtype)
    parts *= parts
    return from_periodogram(parts[:, 2 : n + n % 2 : 2] + parts[:, 3 : n + n % 2 : 2], n)


def from_periodogram(periodogram: Floats, n: int) -> Floats:
    """Along the last axis, at the Fourier frequencies strictly between 0 and Nyquist's."""
    count, (starts, weights) = (n - 1) // 2, _bands(n, periodogram.dtype)
    if len(starts) < count:
        periodogram = np.add.reduceat(periodogram, starts, axis=-1)
    return -count * np.log((periodogram @ weights).astype(float, copy=False) + 1e-300)


@lru_cache(maxsize=8)
def _bands(n: int, dtype: np.dtype) -> tuple[Integers, Floats]:
    """Where each band of frequencies starts, and its 1/f, with f scaled to geometric mean 1.

    A band is one frequency in short series, and under 0.2% of its frequency wide in long ones.
    """
    count = (n - 1) // 2
    starts = np.arange(count)
    if count > _MOST_BANDS:
        starts = np.unique(np.geomspace(1, count, _MOST_BANDS).astype(int)) - 1
    widths = np.diff(starts, append=count)
    spectra = (expected_periodogram(n, h)[1 : count + 1] for h in progress(NODES, "Spectra"))
    log_f = np.log([np.add.reduceat(spectrum, starts) / widths for spectrum in spectra])
    return starts, np.exp(log_f @ widths / count - log_f.T).astype(dtype, order="C")
