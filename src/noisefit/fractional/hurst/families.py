"""What else could explain the data: the families of models that the default averages over.

A model is a point of four coordinates, each with the standard logistic law as its prior: H, the
measurement noise, the time scale of short memory, and a track's drift. A family uses some of them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from noisefit.core.arrays import Floats, Integers
from noisefit.fractional.hurst.contrasts import (
    LEAST_HURST,
    MOST_HURST,
    Contrasts,
    Shape,
    filter_gain,
)

PATH, BLURRED, NOISE = Shape(True), Shape(True, exposure=1.0), Shape(False)


class LogLogistic(NamedTuple):
    """A heavy-tailed prior. Nine tenths of it lie within a factor exp(3 width) of the median."""

    median: float
    width: float

    def at(self, coordinate: Floats) -> Floats:
        return self.median * np.exp(self.width * np.minimum(coordinate, 20))


class Family(NamedTuple):
    """`noise` and `drift` are in standard deviations of a step, and the memories in steps.

    `persistence` passes the noise, or a path's steps, through an AR(1) filter. `reversion` pulls
    a path back to its level, as in the fractional Ornstein-Uhlenbeck process, or with `walls`
    reflects it. The prior of H is flat, or thins towards 0 and 1 if `hurst_width` is below 1.
    """

    prior: float
    shape: Shape
    noise: LogLogistic | None = None
    persistence: LogLogistic | None = None
    reversion: LogLogistic | None = None
    drift: LogLogistic | None = None
    hurst_width: float = 1.0
    noise_follows_scale: bool = False  # where the scale changes with time
    walls: bool = False

    @property
    def coordinates(self) -> tuple[bool, ...]:
        return True, bool(self.noise), bool(self.persistence or self.reversion), bool(self.drift)


_NOISE = LogLogistic(0.72, 0.33)
_OVERSAMPLED = LogLogistic(4.0, 0.6)
_NOISE_ON_NOISE = LogLogistic(0.6, 0.2)
_LOCALISATION, _ANY_LOCALISATION = LogLogistic(0.65, 0.23), LogLogistic(0.5, 1.0)
_NOISE_WITH_OTHERS = LogLogistic(0.4, 0.5)
_SAMPLING_ERROR = LogLogistic(0.55, 0.5)
_PERSISTENCE = LogLogistic(1.0, 0.25)
_LONG_PERSISTENCE = LogLogistic(6.0, 0.4)
_REVERSION = LogLogistic(20.0, 0.55)
_DRIFT = LogLogistic(0.4, 0.6)

# Reflected Brownian motion has the covariance of a sum of Ornstein-Uhlenbeck modes. That of each
# odd k has k² times the slowest rate, and 8 / (π k)² of the free motion's shocks.
# The last stands for all from k = 7 on, with their share and their variance.
_MODE_SHARES = np.array([0.8106, 0.0901, 0.0324, 0.0669])
_MODE_RATES = np.array([1.0, 9.0, 25.0, 112.8])

# Noise with H near 0 is a difference of white noise, which a long memory would sum back to white
# noise. Under a flat prior, that twin would stretch the interval of any white noise down to 0.
FOR_NOISE = (
    Family(0.62, NOISE),
    Family(0.28, NOISE, persistence=_PERSISTENCE, hurst_width=0.6),
    Family(0.02, NOISE, persistence=_LONG_PERSISTENCE, hurst_width=0.35),
    Family(0.07, NOISE, _NOISE_ON_NOISE),
    Family(0.01, NOISE, _NOISE_ON_NOISE, _LONG_PERSISTENCE, hurst_width=0.35),
)
FOR_PATHS = (
    Family(0.31, PATH),
    Family(0.41, PATH, _NOISE),
    Family(0.03, PATH, _OVERSAMPLED),
    Family(0.12, BLURRED),
    Family(0.04, BLURRED, _NOISE),
    Family(0.03, PATH, persistence=_PERSISTENCE, hurst_width=0.6),
    Family(0.01, PATH, _NOISE, _PERSISTENCE, hurst_width=0.6),
    Family(0.03, PATH, reversion=_REVERSION),
    Family(0.02, BLURRED, _NOISE, reversion=_REVERSION),
)
FOR_VARIANCE = (
    Family(0.48, BLURRED, _SAMPLING_ERROR),
    Family(0.48, BLURRED, _SAMPLING_ERROR, reversion=_REVERSION),
    Family(0.02, PATH, _SAMPLING_ERROR),
    Family(0.02, PATH, _SAMPLING_ERROR, reversion=_REVERSION),
)


def for_windows(families: Sequence[Family]) -> list[Family]:
    """Those with one coordinate besides H at most. Noise is steady, or follows the volatility."""
    simple = [family for family in families if sum(family.coordinates) <= 2]
    noisy = next(family for family in simple if family.noise)
    return [*simple, noisy._replace(prior=noisy.prior / 4, noise_follows_scale=True)]


def for_tracks(exposure: float | None, *, walls: bool) -> tuple[Family, ...]:
    """An unknown exposure is none or the whole frame. With noise, those two span the rest."""
    shapes = {PATH: 0.92, BLURRED: 0.08} if exposure is None else {Shape(True, exposure): 1.0}
    confined = {False: 0.005, True: 0.005} if walls else {False: 0.01}
    return tuple(
        family
        for shape, share in shapes.items()
        for family in (
            Family(0.24 * share, shape),
            Family(0.67 * share, shape, _LOCALISATION),
            Family(0.03 * share, shape, _ANY_LOCALISATION),
            Family(0.04 * share, shape, _NOISE_WITH_OTHERS, drift=_DRIFT),
            Family(0.01 * share, shape, _NOISE_WITH_OTHERS, _PERSISTENCE, hurst_width=0.6),
            *(
                Family(prior * share, shape, _NOISE_WITH_OTHERS, reversion=_REVERSION, walls=hard)
                for hard, prior in confined.items()
            ),
        )
    )


class Models(NamedTuple):
    """Arrays with an entry for each model. The memories are AR(1) coefficients.

    Between `walls` a path is reflected, and `reversion` is that of its slowest mode.
    """

    family: Integers
    hurst: Floats
    noise: Floats
    persistence: Floats
    reversion: Floats
    drift: Floats
    walls: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Models":
        return Models._make(values[rows] for values in self)


def models_at(families: Sequence[Family], family: Integers, points: Floats) -> Models:
    """The models at `(models, 4)` coordinates, each in the family of that number."""
    widths = np.array([own.hurst_width for own in families])[family]
    hurst = LEAST_HURST + (MOST_HURST - LEAST_HURST) * expit(widths * points[:, 0])
    noise, persistence, drift = np.zeros((3, len(points)))
    reversion = np.ones(len(points))
    for number, own in enumerate(families):
        rows = family == number
        if own.noise:
            noise[rows] = own.noise.at(points[rows, 1])
        if own.persistence:
            persistence[rows] = np.exp(-1 / (own.persistence.at(points[rows, 2]) + 1e-3))
        if own.reversion:
            reversion[rows] = np.exp(-1 / (own.reversion.at(points[rows, 2]) + 1e-3))
        if own.drift:
            drift[rows] = own.drift.at(points[rows, 3])
    walls = np.array([own.walls for own in families])[family]
    return Models(family, hurst, noise, persistence, reversion, drift, walls)


def memory_gain(
    models: Models, frequency: Floats, reversion_gain: Callable[[Floats], Floats] | None = None
) -> Floats:
    """`(models, frequency)`: the squared gain of their AR(1) filters, at 4 sin²(ω/2).

    `reversion_gain` may give that of a pull more exactly than its filter does.
    """
    pulled = reversion_gain or partial(filter_gain, frequency=frequency)
    phi = models.persistence[:, None]
    gain = (1 - phi**2) / ((1 - phi) ** 2 + phi * frequency)
    if (rows := (models.reversion < 1) & ~models.walls).any():
        gain[rows] *= pulled(models.reversion[rows])
    if models.walls.any():
        # A mode's shocks are those of the free motion, less what decays within a step.
        rates = np.outer(_MODE_RATES, -np.log(models.reversion[models.walls] + 1e-300)) + 1e-9
        shares = _MODE_SHARES[:, None] * -np.expm1(-2 * rates) / (2 * rates)
        modes = pulled(np.exp(-rates).ravel()).reshape(*rates.shape, -1)
        gain[models.walls] *= np.einsum("km,kmb->mb", shares, modes)
    return gain


def signal_variances(contrasts: Contrasts, families: Sequence[Family], models: Models) -> Floats:
    """`(models, bands)` without the measurement noise."""
    frequency = contrasts.frequency
    variances = np.empty((len(models.hurst), len(frequency)))
    for shape in {family.shape for family in families}:
        rows = np.array([family.shape == shape for family in families])[models.family]
        variances[rows] = contrasts.variances(shape, models.hurst[rows])
    if (rows := (models.persistence > 0) | (models.reversion < 1)).any():
        exact = contrasts.reversion_gain if contrasts.is_slope.any() else None
        variances[rows] *= memory_gain(models.take(rows), frequency, exact)
    if models.drift.any():
        variances += np.outer(models.drift**2, contrasts.drift)
    return variances


def total_variances(contrasts: Contrasts, families: Sequence[Family], models: Models) -> Floats:
    signal = signal_variances(contrasts, families, models)
    return signal + np.outer(models.noise**2, contrasts.white)
