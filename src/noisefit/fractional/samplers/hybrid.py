"""The hybrid scheme for Riemann-Liouville mBm, and its FFT form.

With h = h(t_i), a = h + 1/2, w_k = (k^a - (k-1)^a) / a and independent standard normals ξ, η:

    B(t_i) = step^h / Γ(a) [ Σ_j w_(i-j+1) ξ_j + c_1(h) η_i + c_2(h) η_(i-1) ].

The kernel is averaged over each cell, and η_i restores what that loses in the newest one. The
next step sees that same detail again through c_2, which removes most of the increments' error.
"""

from abc import abstractmethod

import numpy as np
from scipy import fft
from scipy.interpolate import BarycentricInterpolator
from scipy.special import gamma, hyp2f1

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


def detail_weights(hurst: Floats) -> tuple[Floats, Floats]:
    """c_1 and c_2. Both change sign at h = 1/2, which keeps them smooth in h."""
    a = hurst + 0.5
    newest = (hurst - 0.5) / (a * np.sqrt(2 * hurst))
    overlap = (hyp2f1(1 - a, a, a + 1, -1.0) - (2**a - 1) / a) / a
    return newest, np.divide(overlap, newest, out=np.zeros_like(a), where=np.abs(newest) > 1e-7)


def hybrid_matrix(hurst: Floats, step: float) -> Floats:
    """The `(n, 2n)` map from (ξ, η) to the path. Row i depends on h_i alone."""
    newest, previous = detail_weights(hurst)
    cells = cell_weights(lag_matrix(len(hurst)), hurst[:, None])
    details = np.diag(newest) + np.diag(previous[1:], k=-1)
    return amplitude(hurst, step)[:, None] * np.hstack([cells, details])


class HybridSampler(Sampler):
    """The scheme's frame. Subclasses supply the sum over past cells."""

    def __init__(self, hurst: Floats, step: float) -> None:
        self.steps, self.normals = len(hurst), 2 * len(hurst)
        self._amplitude = amplitude(hurst, step)
        self._newest_detail, self._previous_detail = detail_weights(hurst)

    def transform(self, noise: Floats) -> Floats:
        cells, details = noise[:, : self.steps], noise[:, self.steps :]
        total = self._weighted_past(cells) + self._newest_detail * details
        total[:, 1:] += self._previous_detail[1:] * details[:, :-1]
        return self._amplitude * total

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
