"""Exact fractional Gaussian noise by circulant embedding (Davies and Harte 1987)."""

import numpy as np
from scipy import fft

from noisefit.arrays import Floats
from noisefit.fractional.covariance import fgn_autocovariance
from noisefit.fractional.samplers.base import Sampler


class DaviesHarte(Sampler):
    """Standard fBm in O(n log n). The embedding is non-negative for every H in (0, 1)."""

    def __init__(self, steps: int, hurst: float, step: float = 1.0) -> None:
        half = fft.next_fast_len(steps, real=True)
        self.steps, self.normals = steps, 2 * (half + 1)
        spectrum = fft.dct(fgn_autocovariance(half + 1, hurst), type=1)
        if spectrum.min() < -1e-10 * spectrum.max():
            raise FloatingPointError(f"the circulant spectrum is negative at H = {hurst}")
        self._amplitude = step**hurst * np.sqrt(half * np.maximum(spectrum, 0.0))
        # The inverse real FFT drops the imaginary part of both end bins, and half their power.
        self._amplitude[[0, -1]] *= np.sqrt(2.0)

    def transform(self, noise: Floats) -> Floats:
        spectrum = np.ascontiguousarray(noise).view(np.complex128) * self._amplitude
        return np.cumsum(fft.irfft(spectrum, overwrite_x=True)[:, : self.steps], axis=1)
