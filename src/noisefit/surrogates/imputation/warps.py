"""Maps from a column's possible values to the whole line, on which it is closer to Gaussian."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import boxcox, inv_boxcox

from noisefit.core.arrays import Floats

_POWERS = (1.0, 0.5, 0.25, 0.0)
_CONVINCING = 4.0  # gain in log-likelihood that a power must bring
_FEWEST_VALUES, _MOST_VALUES = 30, 50_000
_KNEE, _CAUTION = 0.9, 0.08
_SOFTNESS = 0.2  # standard deviations


class Warp(NamedTuple):
    """A Box-Cox power of the height above `low`, then a softplus at each bound, then scaling.

    A bound that the data reach has no softness. Latent values beyond it all give the bound itself,
    so an observation there is censored, as in Tobin's (1958) model. Among the greatest values, from
    `knee` units up, the power goes on as a straight line, lest a logarithm's tail decide the mean.
    """

    low: float = -np.inf
    high: float = np.inf
    power: float = 1.0
    unit: float = 1.0
    knee: float = 1.0
    soft_low: float = 0.0
    soft_high: float = 0.0
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def fit(cls, y: Floats, low: float, high: float, lags: Sequence[int] = ()) -> Self:
        """`y` is in order of time, with NaN in its gaps. `lags` are those of its seasons."""
        values = y[~np.isnan(y)]
        warp = cls(low, high)
        if np.ptp(values) == 0:
            return warp._replace(centre=float(warp._powered(values[0])), scale=0.0)
        if np.isfinite(low):
            heights = values[values > low] - low
            unit = heights.mean()
            # A series that grows has its future beyond its latest values.
            grows = np.median(heights[-len(heights) // 10 :]) > np.quantile(heights, 0.7)
            knee = 1.5 * heights.max() if grows else np.quantile(heights, _KNEE)
            warp = warp._replace(unit=unit, knee=knee / unit)
            warp = warp._replace(power=_best_power((y[-_MOST_VALUES:] - low) / warp.unit, lags))
        powered = warp._powered(values)
        softness = [
            min(_SOFTNESS * powered.std(), np.quantile(np.abs(powered - edge), 0.02))
            if np.isfinite(edge) and not np.any(values == bound)
            else 0.0
            for bound, edge in zip((low, high), warp._powered(np.array([low, high])), strict=True)
        ]
        return warp._replace(soft_low=softness[0], soft_high=softness[1]).standardising(values)

    def standardising(self, y: Floats) -> Self:
        """With the centre and the scale of these values."""
        latent = self.latent(y)
        return self._replace(centre=float(np.nanmean(latent)), scale=float(np.nanstd(latent)))

    @property
    def censoring(self) -> tuple[float, float]:
        """The latent values at which observations are censored, or infinite ones."""
        floor, ceiling = self.latent(np.array([self.low, self.high]))
        return floor, ceiling

    def latent(self, y: Floats) -> Floats:
        floor, ceiling = self._edges()
        z = _opened(self._powered(y), floor, self.soft_low)
        z = -_opened(-z, -ceiling, self.soft_high)
        return (z - self.centre) / (self.scale or 1)

    def values(self, z: Floats) -> Floats:
        floor, ceiling = self._edges()
        z = -_closed(-(self.centre + self.scale * z), -ceiling, self.soft_high)
        z = _closed(z, floor, self.soft_low)
        if np.isfinite(self.low):
            bend = boxcox(self.knee, self.power)
            heights = np.where(z > floor, inv_boxcox(np.minimum(z, bend), self.power), 0)
            heights += np.maximum(z - bend, 0) * self.knee ** (1 - self.power)
            z = self.low + self.unit * heights
        return np.minimum(z, self.high)

    def _powered(self, y: Floats) -> Floats:
        if not np.isfinite(self.low):
            return y
        heights = (y - self.low) / self.unit
        beyond = np.maximum(heights - self.knee, 0) * self.knee ** (self.power - 1)
        return boxcox(np.minimum(heights, self.knee), self.power) + beyond

    def _edges(self) -> tuple[float, float]:
        floor, ceiling = self._powered(np.array([self.low, self.high]))
        return floor, float(_opened(ceiling, floor, self.soft_low))


def _opened(z: Floats, edge: float, softness: float) -> Floats:
    if not softness:
        return z
    with np.errstate(divide="ignore"):
        return z + softness * np.log(-np.expm1((edge - z) / softness))


def _closed(z: Floats, edge: float, softness: float) -> Floats:
    if not softness:
        return np.maximum(z, edge)
    return edge + softness * np.logaddexp(0, (z - edge) / softness)


def _best_power(heights: Floats, lags: Sequence[int]) -> float:
    """By the likelihood of a short autoregression with Laplace errors, which bursts do not sway."""
    observed = heights[~np.isnan(heights)]
    if np.count_nonzero(observed) < _FEWEST_VALUES:
        return 1.0
    wanted = sorted(
        {1, 2, *(lag + more for lag in lags for more in (0, 1) if 3 * lag < len(heights))}
    )
    table = np.column_stack([np.roll(heights, lag) for lag in (0, *wanted)])[wanted[-1] :]
    table = table[(table[:, 0] > 0) & ~np.isnan(table).any(axis=1)]
    if len(table) < max(_FEWEST_VALUES, np.count_nonzero(observed) / 5):
        table = np.c_[observed[2:], observed[1:-1], observed[:-2]][observed[2:] > 0]

    def log_likelihood(power: float) -> float:
        z = boxcox(table, power)
        design = np.c_[np.ones(len(z)), z[:, 1:]]
        errors = z[:, 0] - design @ np.linalg.lstsq(design, z[:, 0])[0]
        jacobian = (power - 1) * np.log(table[:, 0]).sum()
        fit = jacobian - len(z) * np.log(np.abs(errors).mean() + 1e-9)
        # Neighbouring values are far from independent, and a stronger power is riskier to undo.
        return fit - (1 - power) * _CONVINCING - _CAUTION * len(z) * (1 - power) ** 2

    return max(_POWERS if observed.min() > 0 else _POWERS[:2], key=log_likelihood)
