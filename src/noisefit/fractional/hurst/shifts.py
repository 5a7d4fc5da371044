"""Several shifts in the level of noise, whose spectrum is much like that of long memory.

Binary segmentation proposes their rows, clearest first. The first two, the first three and so on
are then rival sets of regressors, which each model of the noise weighs by its own likelihood.
"""

from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from noisefit.core.arrays import Floats, Integers
from noisefit.fractional.hurst.contrasts import Contrasts

_ODDS = 0.08  # of two or more against none. A share 1 / (k (k - 1)) of that goes to k shifts.
_SIZE = 1.3  # a shift's prior standard deviation, over that of the values
_MOST_SHIFTS, _MOST_VALUES, _SHORTEST_LEVEL = 48, 8_000_000, 6
_PENALTY = 0.7  # times log(points): the log-likelihood that a cut must add, on average
_PATIENCE, _WEAKEST, _BLOCKS = 2, 0.5, 16
_LOUDEST = 1.4
_HUBER = 4.0  # standard deviations. A spike would otherwise pass for a shift up and one down.


class Shifts(NamedTuple):
    """`log_odds` are the prior's, for the first 2, 3, ... `rows` and the rows that fit as well.

    `size_variance` is the prior variance of a shift, over the variance of the noise.
    """

    rows: Integers
    log_odds: Floats
    size_variance: float

    def columns(self, points: int) -> Floats:
        return (np.arange(points) >= self.rows[:, None]).astype(float)

    def as_jumps(self, values: Floats) -> "Shifts":
        """The same rows for a path: the largest step first, and sizes relative to its steps."""
        steps = np.abs(np.diff(values))
        size_variance = _SIZE**2 * values.var() / np.median(steps[steps > 0]) ** 2
        return Shifts(self.rows[np.argsort(-steps[self.rows - 1])], self.log_odds, size_variance)


def propose_shifts(times: Floats, values: Floats) -> Shifts | None:
    """None unless two or more stand out from short-memory noise about a straight line."""
    n, bar = len(values), _PENALTY * np.log(len(values))
    # Least squares would take a staircase for a slope. Most pairs of blocks have no shift.
    blocks = np.arange(_BLOCKS) * n // _BLOCKS
    rises, runs = (np.diff(_means(own, np.r_[blocks, n])) for own in (values, times))
    level = values - np.median(rises / runs) * times
    edges, kept, surplus = np.array([0, n]), 0, 0.0
    most = min(_MOST_SHIFTS, n // (2 * _SHORTEST_LEVEL), _MOST_VALUES // n)
    # Shifts that are yet to be found raise the errors' autocorrelation, but hardly the steps'.
    # Those of an AR(1) have (phi - 1) / 2, and a third of its 1 - phi leaves room for long memory.
    steps = np.diff(level)
    steps = steps.clip(*np.quantile(steps, [0.02, 0.98]))
    highest_phi = 1 + 2 / 3 * float(steps[1:] @ steps[:-1] / (steps @ steps + 1e-24))
    while len(edges) - 2 < min(kept + _PATIENCE, most):
        noise = _Noise.about(level, edges)
        gains = noise._replace(phi=min(noise.phi, highest_phi)).gains(edges)
        if gains.max() <= 0:
            break
        edges, surplus = np.sort(np.r_[edges, gains.argmax()]), surplus + gains.max() - bar
        if surplus > 0:
            kept, surplus = len(edges) - 2, 0.0
    if kept < 2:
        return None

    # Each cut moves to its best row between its neighbours, and the weakest go one by one.
    for sweep in count():
        centred = _centred(times, edges)
        level = values - times * (centred @ values / (centred @ centred))
        noise = _Noise.about(level, edges)
        heights, widths = np.zeros((2, len(edges) - 2))
        for k in range(len(heights)):
            own = noise.gains(edges[[k, k + 2]])
            edges[k + 1], heights[k] = edges[k] + own.argmax(), own.max()
            widths[k] = np.exp(own - heights[k]).sum()
        loudness = _loudness(level, edges)
        heights /= np.maximum(loudness, 1)
        if sweep and heights.min() > _WEAKEST * bar:
            break
        if sweep and len(edges := np.delete(edges, heights.argmin() + 1)) < 4:
            return None
    # The likelihood has one variance, so bursts of traffic or volatility would count as shifts.
    if loudness.mean() > _LOUDEST:
        return None
    order, sets = np.argsort(-heights), np.arange(2, len(heights) + 1)
    places = gammaln(sets + 1) + np.cumsum(np.log(widths[order] / n))[1:]
    log_odds = np.log(_ODDS / (sets * (sets - 1))) + places
    return Shifts(edges[1:-1][order], log_odds, _SIZE**2 * values.var() / noise.variance)


def _means(values: Floats, edges: Integers) -> Floats:
    return np.add.reduceat(values, edges[:-1]) / (edges[1:] - edges[:-1])


def _centred(values: Floats, edges: Integers) -> Floats:
    return values - _means(values, edges).repeat(edges[1:] - edges[:-1])


def _loudness(values: Floats, edges: Integers) -> Floats:
    """For each cut, Welch's variance of its shift over the one that pools all levels' noise."""
    squares, shares = _centred(values, edges) ** 2 + 1e-24, 1 / np.diff(edges)
    own = shares * _means(squares, edges) / squares.mean()
    return (own[:-1] + own[1:]) / (shares[:-1] + shares[1:])


class _Noise(NamedTuple):
    """The running `sums` of values without spikes, and their AR(1) noise about some levels."""

    sums: Floats
    variance: float
    phi: float

    @classmethod
    def about(cls, values: Floats, edges: Integers) -> "_Noise":
        errors = _centred(values, edges)
        variance = float(errors @ errors) / len(errors) + 1e-24
        phi = float(errors[1:] @ errors[:-1]) / (len(errors) * variance)
        spikes = errors - errors.clip(-_HUBER * variance**0.5, _HUBER * variance**0.5)
        sums = np.concatenate([[0], (values - spikes).cumsum()])
        return cls(sums, variance, min(max(phi, 0.0), 0.99))

    def gains(self, edges: Integers) -> Floats:
        """For each row between these edges, the log-likelihood that a cut before it would add."""
        lengths = edges[1:] - edges[:-1]
        start, stop = edges[:-1].repeat(lengths), edges[1:].repeat(lengths)
        before, whole = np.arange(edges[0], edges[-1]) - start, stop - start
        first, share = self.sums[start], before / whole
        bridge = self.sums[edges[0] : edges[-1]] - first - share * (self.sums[stop] - first)
        gains = bridge**2 / np.maximum(before * (1 - share), 1)
        gains[np.minimum(before, whole - before) < _SHORTEST_LEVEL] = -np.inf
        return gains * (1 - self.phi) / (2 * self.variance * (1 + self.phi))


class ShiftRegression:
    """Generalised least squares of a series' contrasts on the first 2, 3, ... of these shifts."""

    def __init__(self, contrasts: Contrasts, shifts: Shifts, data: Floats) -> None:
        self.shifts = shifts
        own = np.vstack([contrasts.of(shifts.columns(len(contrasts.times))), data])
        self._products = contrasts.products(own)

    def log_odds(self, precision: Floats, dof: float) -> Floats:
        """`(models, sets)`: the log posterior odds against no shift. One factor serves all sets."""
        normal = self._normal(precision)
        roots = np.linalg.cholesky(normal)
        volumes = np.diagonal(roots, axis1=1, axis2=2)[:, :-1] ** 2 * self.shifts.size_variance
        explained = np.cumsum(roots[:, -1, :-1] ** 2, axis=1) / normal[:, -1, -1:]
        costs = np.log(volumes).cumsum(axis=1) + dof * np.log1p(-explained)
        return self.shifts.log_odds - costs[:, 1:] / 2

    def sizes(self, precision: Floats, first: int) -> Floats:
        """`(models, first)`: the posterior means of the `first` shifts."""
        normal = self._normal(precision)
        means = np.linalg.solve(normal[:, :first, :first], normal[:, :first, -1:])
        return means[..., 0].astype(float)

    def _normal(self, precision: Floats) -> Floats:
        """The normal equations with the prior, bordered by the data."""
        normal = np.tensordot(precision, self._products, 1)
        shifts = np.arange(len(self.shifts.rows))
        normal[:, shifts, shifts] += 1 / self.shifts.size_variance
        normal[:, -1, -1] *= 1 + 1e-10  # levels without any noise would leave it singular
        return normal
