"""What the one-step prediction errors of a fitted fGn say about the fit."""

import numpy as np
from scipy import fft
from scipy.stats import chi2

from noisefit.arrays import Floats
from noisefit.data.spacing import LONGEST_BRIDGED_GAP
from noisefit.fractional.hurst.record import Record
from noisefit.fractional.hurst.whittle import expected_periodogram

_STEP = 1e-3
_LAGS = 24


class Residuals:
    """Prediction errors e and their derivative in H, by the causal filter that whitens fGn.

    Gaps are closed up here. That blurs the errors slightly, and no estimate is taken from them.
    """

    def __init__(self, record: Record, hurst: float) -> None:
        hurst = float(np.clip(hurst, 0.02, 0.98))
        noise = _closed_up_noise(record, hurst)
        n = fft.next_fast_len(len(noise), real=True)
        log_filter = _log_whitening_filter(n, hurst)
        log_slope = (_log_whitening_filter(n, hurst + _STEP) - log_filter) / _STEP
        spectrum = fft.rfft(noise - noise.mean(), n) * np.exp(log_filter)
        self.errors = fft.irfft(spectrum, n)[: len(noise)]
        self._slopes = fft.irfft(spectrum * log_slope, n)[: len(noise)]

    def inflation(self) -> float:
        """The sandwich variance of the estimate over the textbook one, and at least 1.

        Each step's score is e de/dH. Volatility clustering makes both factors large together.
        """
        errors, slopes = self.errors**2, self._slopes**2
        return max(1.0, float(np.mean(errors * slopes) / (errors.mean() * slopes.mean())))

    def misfit_p_value(self) -> float:
        """A portmanteau test of the errors' autocorrelation, robust to changing variance."""
        lags = min(_LAGS, len(self.errors) // 5)
        products = (self.errors[lag:] * self.errors[:-lag] for lag in range(1, lags + 1))
        return float(chi2.sf(sum(p.sum() ** 2 / (p @ p) for p in products), lags - 1))


def _closed_up_noise(record: Record, hurst: float) -> Floats:
    times = np.flatnonzero(~np.isnan(record.values))
    values = record.values[times]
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
