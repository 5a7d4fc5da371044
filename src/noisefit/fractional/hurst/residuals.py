"""What the one-step prediction errors of a fitted fGn say about the fit."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import fft
from scipy.special import chdtrc

from noisefit.core.arrays import Floats
from noisefit.fractional.covariance import expected_periodogram
from noisefit.fractional.hurst.likelihood import likelihood_curve
from noisefit.fractional.hurst.record import LONGEST_BRIDGED_GAP, Record

_STEP = 1e-3
_LAGS, MISFIT_LEVEL = 24, 1e-3
_LONGEST_KEPT, _KEPT_PER_ROOT = 16384, 64  # Filters for short series are kept on a grid of sqrt(H).


class Residuals:
    """Prediction errors e and their derivative in H, by the causal filter that whitens fGn.

    Gaps are closed up here. That blurs the errors slightly, and no estimate is taken from them.
    """

    def __init__(self, noise: Floats, hurst: float, spectrum: np.ndarray | None = None) -> None:
        """`spectrum` is the transform of the noise less its mean, if that is at hand."""
        n = fft.next_fast_len(len(noise), real=True)
        if spectrum is None or n != len(noise):
            spectrum = np.fft.rfft(noise - noise.mean(), n)
        nearest, filters = _nearest_filters(n, hurst)
        both = np.fft.irfft(filters * spectrum, n)[:, : len(noise)]
        self.errors = both[0]
        self.errors += (_inside(hurst) - nearest) * both[1]
        self._squares = both * both

    @classmethod
    def of(cls, record: Record, hurst: float) -> "Residuals":
        return cls(_closed_up_noise(record, _inside(hurst)), hurst)

    def inflation(self) -> float:
        """As `inflations`, for one row."""
        errors, slopes = self._squares.sum(axis=1)
        together = len(self.errors) * self._squares[0].dot(self._squares[1])
        return max(1.0, float(together / (errors * slopes)))

    def fits(self) -> bool:
        """A portmanteau test of the errors' autocorrelation, robust to changing variance."""
        lags = min(_LAGS, len(self.errors) // 5)
        padded = np.concatenate([self.errors[1:], np.zeros(lags)])
        sums = np.correlate(padded, self.errors)
        squares = np.correlate(padded * padded, self._squares[0])
        return bool(chdtrc(lags - 1, sums.dot(sums / squares)) > MISFIT_LEVEL)


def fits_model(record: Record, hurst: float | None = None) -> bool | None:
    """Whether the best fGn leaves uncorrelated errors; None if gaps alone would fail the test."""
    if np.mean(np.diff(record.observed()[0]) != 1) > 0.1:
        return None
    return Residuals.of(record, hurst or likelihood_curve(record).mode).fits()


def prediction_errors(noise: Floats, hursts: Sequence[float]) -> Floats:
    """`(rows, 2, steps)`: e and de/dH of each row of noise under its own H."""
    steps = noise.shape[1]
    n = fft.next_fast_len(steps, real=True)
    spectra = fft.rfft(noise - noise.sum(axis=1, keepdims=True) / steps, n)
    filters, rests = np.empty((len(noise), 2, spectra.shape[1]), spectra.dtype), []
    for row, hurst in enumerate(map(_inside, hursts)):
        nearest, filters[row] = _nearest_filters(n, hurst)
        rests.append(hurst - nearest)
    filters *= spectra[:, None]
    errors = fft.irfft(filters, n, overwrite_x=True)[..., :steps]
    errors[:, 0] += np.array(rests, errors.dtype)[:, None] * errors[:, 1]
    return errors


def inflations(errors: Floats) -> Floats:
    """For each row, the sandwich variance of the estimate over the textbook one, and at least 1.

    Each step's score is e de/dH. Volatility clustering makes both factors large together.
    """
    squares = errors * errors
    totals = squares.sum(axis=2)
    ratio = np.vecdot(squares[:, 0], squares[:, 1]) / (totals[:, 0] * totals[:, 1])
    return np.fmax(1.0, errors.shape[2] * ratio)


def _inside(hurst: float) -> float:
    return min(max(hurst, 0.02), 0.98)


def _nearest_filters(n: int, hurst: float) -> tuple[float, np.ndarray]:
    if n > _LONGEST_KEPT:
        return _inside(hurst), _filters(n, _inside(hurst))
    nearest = (round(_inside(hurst) ** 0.5 * _KEPT_PER_ROOT) / _KEPT_PER_ROOT) ** 2
    return nearest, _kept_filters(n, nearest)


def _filters(n: int, hurst: float) -> np.ndarray:
    """The whitening filter's spectrum, and its derivative in H."""
    log_filter = _log_whitening_filter(n, hurst)
    log_slope = (_log_whitening_filter(n, hurst + _STEP) - log_filter) / _STEP
    whitening = np.exp(log_filter)
    return np.stack([whitening, whitening * log_slope])


_kept_filters = lru_cache(maxsize=128)(_filters)


def _closed_up_noise(record: Record, hurst: float) -> Floats:
    times, values = record.observed()
    if not record.is_path:
        return values
    steps, changes = np.diff(times), np.diff(values)
    bridged = steps <= LONGEST_BRIDGED_GAP + 1
    steps, changes = steps[bridged], changes[bridged]
    return (changes - steps * changes.sum() / steps.sum()) / steps**hurst


def _log_whitening_filter(n: int, hurst: float) -> np.ndarray:
    """Kolmogorov's factorisation: minus the causal part of the log spectrum."""
    cepstrum = fft.irfft(np.log(expected_periodogram(n, hurst)), n)
    cepstrum[0] = 0.0
    return -fft.rfft(cepstrum[: (n + 1) // 2], n)
