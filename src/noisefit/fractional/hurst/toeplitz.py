"""Exact likelihood terms of complete stretches of fGn, in O(n log n) once the length is known.

The Durbin recursion gives the best linear predictor, and the Gohberg-Semencul formula turns it
into the inverse covariance: C^-1 = (A'A - B'B) / v, with A and B triangular Toeplitz matrices.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from noisefit.arrays import Floats
from noisefit.fractional.covariance import fgn_autocovariance
from noisefit.fractional.hurst.curve import NODES

_VALUES_PER_BATCH = 1 << 19


class InverseCovariance:
    """C^-1 and log det C of n values of fGn, at every node."""

    def __init__(self, n: int) -> None:
        predictor, variances = _durbin(np.stack([fgn_autocovariance(n, h) for h in NODES]))
        self.log_determinant = np.log(variances).sum(axis=1)
        shifted = np.roll(predictor[:, ::-1], 1, axis=1)
        shifted[:, 0] = 0.0
        columns = np.stack([predictor, shifted]) / np.sqrt(variances[:, -1:])
        self._n, self._length = n, fft.next_fast_len(2 * n, real=True)
        self._spectra = fft.rfft(columns, self._length)
        transposed = self._spectra.conj() * fft.rfft(columns.cumsum(axis=-1), self._length)
        self.times_ones = fft.irfft(transposed[0] - transposed[1], self._length)[:, :n]

    def quadratic_form(self, rows: Floats) -> Floats:
        """x' C^-1 x for each row x, as `(rows, nodes)`."""
        forms = np.empty((len(rows), len(NODES)))
        batch = max(1, _VALUES_PER_BATCH // self._spectra.size)
        for start in range(0, len(rows), batch):
            spectra = fft.rfft(rows[start : start + batch, None, None], self._length)
            products = fft.irfft(spectra * self._spectra, self._length)[..., : self._n]
            squares = np.vecdot(products, products)
            forms[start : start + batch] = squares[:, 0] - squares[:, 1]
        return forms


inverse_covariance = lru_cache(maxsize=12)(InverseCovariance)


def _durbin(autocovariance: Floats) -> tuple[Floats, Floats]:
    """For each row, the last prediction-error filter and the error variances of every order."""
    predictor, variances = np.zeros_like(autocovariance), np.ones_like(autocovariance)
    predictor[:, 0] = 1.0
    backwards = np.ascontiguousarray(autocovariance[:, ::-1])
    for k in range(1, autocovariance.shape[1]):
        reflection = -np.vecdot(predictor[:, :k], backwards[:, -k - 1 : -1]) / variances[:, k - 1]
        predictor[:, 1 : k + 1] += reflection[:, None] * predictor[:, k - 1 :: -1]
        variances[:, k] = variances[:, k - 1] * (1 - reflection**2)
    return predictor, variances
