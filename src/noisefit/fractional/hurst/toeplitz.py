"""Exact likelihood terms of complete stretches of fGn, in O(n log n).

The covariance is C = S - U N U'. S is the circulant matrix of the spectral density, which the FFT
diagonalises. The rest is the covariance that wraps around the ends. As a mixture of exponentials
in the lag, it lies in a span U of about sixty columns whatever H is, and Woodbury's identity
inverts the sum. Forms agree with dense algebra to ten digits.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.polynomial import chebyshev
from scipy import fft
from scipy.special import gamma, zeta

from noisefit.core.arrays import Floats
from noisefit.fractional.covariance import fgn_autocovariance
from noisefit.fractional.hurst.curve import NODES

_VALUES_PER_BATCH = 1 << 17
_RATES, _LEAST_SINGULAR_VALUE = 56, 1e-9
_ALIAS_DEGREE = 13


class InverseCovariance:
    """C^-1 and log det C of n values of fGn, at every node."""

    def __init__(self, n: int) -> None:
        parts = _span_of_exponentials(n)
        span, density = np.vstack(parts), _spectral_density(n)
        self._span, narrow = _fourier(span, n), _amplitudes(parts, n)
        embedded = fft.dct([fgn_autocovariance(n + 1, h) for h in NODES], type=1)
        wrapped = _in_span(narrow, density) - _in_span(_amplitudes(parts, 2 * n), embedded)
        self._precision = np.repeat(1 / density, 2, axis=1)
        capacitance = np.eye(len(span)) - wrapped @ _in_span(narrow, 1 / density)
        self._correction = np.linalg.solve(capacitance, wrapped)
        self.log_determinant = (
            np.log(density) @ _multiplicity(n) + np.linalg.slogdet(capacitance)[1]
        )
        # Ones are an eigenvector of S.
        in_span = self._correction @ span.sum(axis=1) @ span
        lifted = fft.rfft(in_span) * self._precision[:, ::2]
        self.times_ones = (1 + fft.irfft(lifted, n)) * self._precision[:, :1]

    def quadratic_form(self, rows: Floats) -> Floats:
        """x' C^-1 x for each row x, as `(rows, nodes)`."""
        spectra = _fourier(rows, rows.shape[1])
        forms = spectra**2 @ self._precision.T
        batch = max(1, _VALUES_PER_BATCH // self._precision.size)
        for start in range(0, len(rows), batch):
            solved = self._precision[:, None] * spectra[start : start + batch]
            parts = solved.reshape(-1, solved.shape[2]) @ self._span.T
            parts = parts.reshape(len(NODES), -1, len(self._span))
            forms[start : start + batch] += np.vecdot(parts @ self._correction, parts).T
        return forms


inverse_covariance = lru_cache(maxsize=12)(InverseCovariance)


def _span_of_exponentials(n: int) -> list[Floats]:
    """Orthonormal rows that span every decay from either end: the even ones, and the odd."""
    rates = np.r_[0.0, np.geomspace(0.05 / n, 8.0, _RATES)]
    decays = np.exp(-np.minimum(np.outer(rates, np.arange(n)), 100))
    decays /= np.linalg.norm(decays, axis=1, keepdims=True)
    parts = []
    for sign, half in ((1, (n + 1) // 2), (-1, n // 2)):
        weights = np.where(np.arange(half) < n // 2, np.sqrt(2), 1)  # the middle has no mirror
        folded = (decays + sign * decays[:, ::-1])[:, :half] * weights
        vectors, values, _ = np.linalg.svd(folded.T, full_matrices=False)
        first = vectors.T[values > _LEAST_SINGULAR_VALUE] / weights
        rows = np.zeros((len(first), n))
        rows[:, ::-1][:, :half], rows[:, :half] = sign * first, first
        parts.append(rows)
    return parts


def _spectral_density(n: int) -> Floats:
    """At the Fourier frequencies. Any value serves at 0, and this one is C's own."""
    hurst, turns = NODES[:, None], np.arange(1, n // 2 + 1) / n
    power = 2 * hurst + 1
    others = _alias_series() @ chebyshev.chebvander(8 * turns**2 - 1, _ALIAS_DEGREE).T
    aliases = (turns**-power + others) / (2 * np.pi) ** power
    density = 4 * gamma(power) * np.sin(np.pi * hurst) * np.sin(np.pi * turns) ** 2 * aliases
    return np.hstack([float(n) ** (2 * hurst - 1), density])


@cache
def _alias_series() -> Floats:
    """Σ |q + k|^(-2H-1) over k ≠ 0, as a Chebyshev series in 8q² - 1 for each node."""
    points = chebyshev.chebpts1(_ALIAS_DEGREE + 1)
    turns, power = np.sqrt((points[:, None] + 1) / 8), 2 * NODES + 1
    sums = zeta(power, 1 + turns) + zeta(power, 1 - turns)
    return chebyshev.chebfit(points, sums, _ALIAS_DEGREE).T


def _fourier(rows: Floats, n: int) -> Floats:
    """Real and imaginary parts of the transform of length n, scaled to keep inner products."""
    return np.ascontiguousarray(fft.rfft(rows, n) * np.sqrt(_multiplicity(n) / n)).view(float)


def _multiplicity(n: int) -> Floats:
    counts = np.full(n // 2 + 1, 2.0)
    counts[0], counts[-1] = 1, 1 + n % 2
    return counts


def _amplitudes(parts: list[Floats], n: int) -> list[Floats]:
    """About their middle, the transform of even rows is real, and that of odd rows imaginary."""
    turn = np.exp(1j * np.pi * (parts[0].shape[1] - 1) / n * np.arange(n // 2 + 1))
    even, odd = (_fourier(rows, n).view(complex) * turn for rows in parts)
    return [even.real.copy(), odd.imag.copy()]


def _in_span(amplitudes: list[Floats], eigenvalues: Floats) -> Floats:
    """U' S U for the circulant S of each row of eigenvalues. It keeps even and odd rows apart."""
    even, size = len(amplitudes[0]), sum(map(len, amplitudes))
    found = np.zeros((len(eigenvalues), size, size))
    for matrix, root in zip(found, np.sqrt(eigenvalues), strict=True):
        for block, rows in zip((slice(even), slice(even, size)), amplitudes, strict=True):
            half = rows * root
            matrix[block, block] = half @ half.T  # A symmetric product is half the work.
    return found
