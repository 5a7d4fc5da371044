"""The hybrid scheme for Riemann-Liouville mBm, and its FFT form.

With h = h(t_i), a = h + 1/2, w_k = (k^a - (k-1)^a) / a and independent standard normals ξ, η:

    B(t_i) = step^h / Γ(a) [ Σ_j w_(i-j+1) ξ_j + sqrt(1/(2h) - 1/a²) η_i ].

The kernel is averaged over each cell, and η restores what that loses in the newest one.
"""

from abc import abstractmethod

import numpy as np
from scipy import fft
from scipy.interpolate import BarycentricInterpolator
from scipy.special import gamma

from noisefit.arrays import Floats, Integers
from noisefit.fractional.samplers.base import Sampler


def lag_matrix(steps: int) -> Integers:
    """Entry (i, j) counts cells back from output i to cell j: 1 for the newest, 0 if future."""
    index = np.arange(steps)
    return np.maximum(index[:, None] - index + 1, 0)


def cell_weights(lags: Integers, hurst: float | Floats) -> Floats:
    a = hurst + 0.5
    return (lags**a - np.maximum(lags - 1, 0) ** a) / a


def amplitude(hurst: Floats, step: float) -> Floats:
    return step**hurst / gamma(hurst + 0.5)


def residual_variance(hurst: Floats) -> Floats:
    """1/(2h) - 1/a², written so that it cannot round below zero."""
    return (hurst - 0.5) ** 2 / (2 * hurst * (hurst + 0.5) ** 2)


def hybrid_factors(hurst: Floats, step: float) -> tuple[Floats, Floats]:
    """W and d such that the scheme's covariance is W W' + diag(d). Row i depends on h_i alone."""
    scale = amplitude(hurst, step)
    weights = scale[:, None] * cell_weights(lag_matrix(len(hurst)), hurst[:, None])
    return weights, scale**2 * residual_variance(hurst)


class HybridSampler(Sampler):
    """The scheme's frame. Subclasses supply the sum over past cells."""

    def __init__(self, hurst: Floats, step: float) -> None:
        self.steps, self.normals = len(hurst), 2 * len(hurst)
        self._amplitude = amplitude(hurst, step)
        self._residual_sd = np.sqrt(residual_variance(hurst))

    def transform(self, noise: Floats) -> Floats:
        cells, residual = noise[:, : self.steps], noise[:, self.steps :]
        return self._amplitude * (self._weighted_past(cells) + self._residual_sd * residual)

    @abstractmethod
    def _weighted_past(self, cells: Floats) -> Floats:
        """Σ_j w_(i-j+1) ξ_j at every step i."""


class FastHybrid(HybridSampler):
    """The hybrid scheme in O(n log n): convolve at a few Chebyshev values of h, then blend."""

    def __init__(self, hurst: Floats, step: float) -> None:
        super().__init__(hurst, step)
        nodes = _chebyshev_nodes(hurst.min(), hurst.max(), self.steps)
        lagrange = (
            BarycentricInterpolator(nodes, np.eye(len(nodes)), rng=0)(hurst).T
            if len(nodes) > 1
            else np.ones((1, self.steps))
        )
        # Interpolating w / n^(h/2) halves the range of exponents, and so the nodes needed.
        self._blend = lagrange * float(self.steps) ** ((hurst - nodes[:, None]) / 2)
        self._length = fft.next_fast_len(2 * self.steps, real=True)
        lags = np.arange(1, self.steps + 1)
        self._spectra = [fft.rfft(cell_weights(lags, node), self._length) for node in nodes]

    def _weighted_past(self, cells: Floats) -> Floats:
        transformed = fft.rfft(cells, self._length)
        total = np.zeros(cells.shape)
        for blend, spectrum in zip(self._blend, self._spectra, strict=True):
            total += blend * fft.irfft(transformed * spectrum, self._length)[:, : self.steps]
        return total


def _chebyshev_nodes(low: float, high: float, steps: int) -> Floats:
    if high - low < 1e-12:
        return np.array([low])
    count = 5 + int(np.ceil((high - low) * np.log(steps + 1)))
    return (low + high + (high - low) * np.polynomial.chebyshev.chebpts1(count)) / 2
