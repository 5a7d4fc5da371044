"""A log-likelihood as a function of H, known at fixed nodes and interpolated between them.

Fixed nodes let everything that depends on H alone be computed once for each length.
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid, trapezoid
from scipy.interpolate import BSpline, make_interp_spline
from scipy.stats import chi2, norm

from noisefit.arrays import Floats
from noisefit.errors import InputError
from noisefit.fractional.hurst.record import Interval

# Evenly spaced in sqrt(H): likelihoods bend sharply towards H = 0.
NODES = np.linspace(0.001**0.5, 0.999**0.5, 32) ** 2
SMALLEST, LARGEST = 0.01, 0.995
_COARSE = np.linspace(NODES[0], NODES[-1], 500)
_FINE_POINTS = 600
_HALF_CHI2 = chi2.ppf(0.95, 1) / 2
_ONE_SIDED = norm.ppf(0.95)


class BoundaryError(InputError):
    """The data ask for an H outside (0, 1)."""

    def __init__(self, too_smooth: bool) -> None:
        super().__init__(f"The best fit lies at or beyond H = {int(too_smooth)}.")
        self.too_smooth = too_smooth


def interpolate(values: Floats) -> BSpline:
    """The quintic spline in sqrt(H) through values at the nodes, which run along axis 0."""
    return make_interp_spline(np.sqrt(NODES), values, k=5, check_finite=False)


class Curve:
    """Where `inflation` exceeds 1 the log-likelihood is divided by it, which widens intervals."""

    def __init__(self, log_likelihood: Floats) -> None:
        self._spline = interpolate(log_likelihood)
        self._coarse = self(_COARSE)
        grid, values = self._peak(drop=2.0)
        self.mode = float(grid[values.argmax()])
        self.height = float(values.max())

    def __call__(self, hurst: Floats) -> Floats:
        return self._spline(np.sqrt(hurst))

    def posterior(self, inflation: float) -> Interval:
        """Median and central interval under a flat prior on (0, 1)."""
        if self.mode < SMALLEST or self._deviations_beyond_one(inflation) > _ONE_SIDED:
            raise BoundaryError(too_smooth=self.mode > 0.5)
        grid, values = self._peak(drop=15 * inflation)
        mass = cumulative_trapezoid(np.exp((values - self.height) / inflation), initial=0.0)
        return Interval(*map(float, np.interp([0.5, 0.025, 0.975], mass / mass[-1], grid)))

    def maximum(self, inflation: float) -> Interval:
        """The mode and its likelihood-ratio interval."""
        if not SMALLEST < self.mode < LARGEST:
            raise BoundaryError(too_smooth=self.mode > 0.5)
        grid, values = self._peak(drop=_HALF_CHI2 * inflation)
        inside = grid[values >= self.height - _HALF_CHI2 * inflation]
        return Interval(self.mode, float(inside[0]), float(inside[-1]))

    def log_evidence(self, least: float = 0.0) -> float:
        """The log of the likelihood averaged over H above `least`."""
        grid, values = self._peak(drop=15.0, least=least)
        top = values.max()
        return float(top + np.log(trapezoid(np.exp(values - top), grid) / (1 - least)))

    def _peak(self, drop: float, least: float = 0.0) -> tuple[Floats, Floats]:
        """A fine grid over the part within `drop` of the top, with the values there."""
        grid, values = _COARSE[least <= _COARSE], self._coarse[least <= _COARSE]
        near = np.flatnonzero(values >= values.max() - drop)
        ends = grid[np.clip([near[0] - 1, near[-1] + 1], 0, len(grid) - 1)]
        fine = np.linspace(ends[0], ends[1], _FINE_POINTS)
        return fine, self(fine)

    def _deviations_beyond_one(self, inflation: float) -> float:
        """By how many standard errors the peak, continued as a parabola, lies past the end."""
        if self.mode < LARGEST:
            return 0.0
        end = np.sqrt(NODES[-1])
        slope, bend = self._spline(end, 1), self._spline(end, 2)
        return float(slope / np.sqrt(-bend * inflation)) if bend < 0 else np.inf
