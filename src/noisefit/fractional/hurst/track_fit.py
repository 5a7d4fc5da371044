"""The pooled posterior of tracks that share H and the noise, and whether they do share H.

Diffusion coefficients may differ by decades. The tracks then fall softly into a few classes of
scale, by EM, and each class is one unit of the likelihood. Such tracks seldom share their noise,
so the default model hands them to `track_noise`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, logit

from noisefit.core.arrays import Floats
from noisefit.fractional.hurst.contrasts import Contrasts, Reference, cut
from noisefit.fractional.hurst.families import Family, Models, signal_variances
from noisefit.fractional.hurst.posterior import (
    Posterior,
    integrate,
    log_sum_exp,
    quantiles,
    scattered,
)
from noisefit.fractional.hurst.robust import clustering
from noisefit.fractional.hurst.scales import Units, curves, noise_variance
from noisefit.fractional.hurst.track_table import TrackTable

GRID = (np.arange(100) + 0.5) / 100

_LONGEST_UNEVEN = 128
_PILOT_POINTS = 20_000
_CLASSES, _LENGTH_GROUPS, _EM_STEPS, _MOST_REFITS = 8, 4, 15, 8
_LEVEL = 0.01
_FEWEST_FOR_SANDWICH = 20
_MOST_COMPARED = 1_500
_SPREADS = np.geomspace(0.01, 0.45, 12)
_LEAST_PERSISTENT = 0.4
_LEAST_SPREAD = 0.05  # a smaller one could be the work of the approximations alone

# Curves are found at Chebyshev points in logit H, and interpolated to the grid. In H itself they
# are singular at both ends, and the small error that this gives each track adds up over many.
_ANGLES = np.pi * (np.arange(16) + 0.5) / 16
KNOTS = expit(logit(GRID[-1]) * np.cos(_ANGLES))
TO_GRID = np.linalg.solve(
    np.cos(np.outer(np.arange(16), _ANGLES)),
    np.cos(np.outer(np.arange(16), np.arccos(np.clip(logit(GRID) / logit(GRID[-1]), -1, 1)))),
)


class Variation(NamedTuple):
    """The tracks' exponents as a normal law cut to (0, 1): its posterior, on a grid."""

    p_value: float  # against one exponent for all
    means: Floats
    spreads: Floats
    weights: Floats

    @property
    def spread(self) -> float:
        return quantiles(self.spreads, self.weights)[0]


class Pooling(NamedTuple):
    """The posterior of the tracks' mean H; the p-value of one H for all; and their spread, or 0."""

    posterior: Posterior
    p_value: float
    spread: float


@dataclass(eq=False)
class TrackFit:
    table: TrackTable
    families: Sequence[Family]
    reference: Reference
    most_points: float = np.inf

    def __post_init__(self) -> None:
        table, runs = self.table, self.table.runs
        chosen = scattered(len(runs)) * len(table.times) < self.most_points
        runs = [run for run, is_chosen in zip(runs, chosen, strict=True) if is_chosen]
        stretches = cut(table.times, runs, _LONGEST_UNEVEN)
        self.contrasts = Contrasts(table.times, stretches, self.reference, slopes=True)
        owners = np.unique(table.track[[part.start for part in stretches]], return_inverse=True)[1]
        self.units = Units.of(self.contrasts, table.positions, owners)
        self.step_variance = _step_variance(table)
        self.shares = np.ones((len(self.units.counts), 1))  # of each track, in each class

    @cached_property
    def pilot(self) -> Posterior:
        """With one scale for all tracks."""
        return self._integrated()

    @cached_property
    def posterior(self) -> Posterior:
        posterior = self.pilot
        if self.scales_differ:
            for _ in range(_MOST_REFITS):
                before = posterior.interval(posterior.models.hurst)[0]
                self.sort_into_classes(posterior.best)
                posterior = self._integrated()
                hurst, low, high = posterior.interval(posterior.models.hurst)
                if abs(hurst - before) < (high - low) / 50 or len(self.shares) <= _CLASSES:
                    break
        inflation = self._inflation(posterior.best)
        return self._integrated(inflation) if inflation > 1.5 else posterior.inflated(inflation)

    @property
    def classes(self) -> Units:
        return Units(self.shares.T @ self.units.squares, self.shares.T @ self.units.counts)

    @property
    def is_compared(self) -> np.ndarray:
        """The tracks by which it is judged whether they differ."""
        return scattered(len(self.shares)) * len(self.shares) < _MOST_COMPARED

    @cached_property
    def compared(self) -> Units:
        return self.units.take(self.is_compared)

    @property
    def track_inflation(self) -> float:
        """Of one track's likelihood. Among many, the sandwich measures how they differ instead."""
        return self.posterior.inflation if len(self.shares) < _FEWEST_FOR_SANDWICH else 1.0

    def noise_variance(self, models: Models) -> Floats:
        return noise_variance(models, self.families[0], self.step_variance)

    def parts(self, models: Models) -> tuple[Floats, Floats]:
        """`(models, bands)` twice: the variances of the signal at unit scale, and of the noise."""
        floor = np.outer(self.noise_variance(models), self.contrasts.white)
        return signal_variances(self.contrasts, self.families, models), floor

    def curves(self, model: Models, units: Units | None = None) -> Floats:
        """`(tracks, GRID)`: each track's log-likelihood of its own H."""
        own = self.units if units is None else units
        found = curves(self.contrasts, own, self.families, model, KNOTS, self.step_variance)
        return found @ TO_GRID

    def _integrated(self, inflation: float = 1.0) -> Posterior:
        classes = self.classes

        def log_likelihood(models: Models) -> Floats:
            return classes.profile(*self.parts(models))[0].sum(1) + against_twins(models)

        return integrate(self.families, log_likelihood, inflation)

    def _class_variances(self, model: Models) -> tuple[Floats, Floats]:
        """`(classes, bands)` twice: of the signal alone, and with the noise."""
        signal, floor = self.parts(model)
        signal = self.classes.profile(signal, floor)[1].T * signal
        return signal, signal + floor

    def _sizes(self, model: Models) -> Floats:
        """Each track's mean square, over what the model expects of the average track."""
        variances = self._class_variances(model)[1].mean(axis=0)
        return self.units.squares @ (1 / variances) / self.units.counts.sum(axis=1)

    @cached_property
    def scales_differ(self) -> bool:
        """Bartlett's test."""
        sizes, dof = self._sizes(self.pilot.best), self.units.counts.sum(axis=1)
        statistic = dof.sum() * np.log(dof @ sizes / dof.sum()) - dof @ np.log(sizes)
        return (
            len(dof) > 1 and chdtrc(len(dof) - 1, statistic / np.mean(1 + 1 / (3 * dof))) < _LEVEL
        )

    def sort_into_classes(self, model: Models) -> None:
        count = len(self.shares)
        if count <= _CLASSES:
            self.shares = np.eye(count)
            return
        if self.shares.shape[1] == 1:
            logs = np.log(self._sizes(model))
            centres = np.linspace(np.quantile(logs, 0.02), np.quantile(logs, 0.99), _CLASSES)
            self.shares = np.eye(_CLASSES)[np.abs(logs[:, None] - centres).argmin(axis=1)] + 1e-9
        # Fast particles leave the focus sooner, so the classes' weights depend on the length.
        lengths = self.units.counts.sum(axis=1)
        edges = np.quantile(lengths, np.arange(1, _LENGTH_GROUPS) / _LENGTH_GROUPS)
        groups = np.eye(_LENGTH_GROUPS)[np.searchsorted(edges, lengths)]
        for _ in range(_EM_STEPS):
            variances = self._class_variances(model)[1].T
            logs = (
                -(self.units.counts @ np.log(variances) + self.units.squares @ (1 / variances)) / 2
            )
            logs += groups @ np.log(groups.T @ self.shares + 1e-3)
            self.shares = np.exp(logs - log_sum_exp(logs)[:, None]) + 1e-12

    def _inflation(self, model: Models) -> float:
        """The sandwich variance of H over the textbook one. Tracks are the independent units."""
        signal, variances = self._class_variances(model)
        if len(self.shares) < _FEWEST_FOR_SANDWICH:
            return self._clustering(variances)
        below, above = (
            self.parts(model._replace(hurst=np.clip(model.hurst + move, 0.003, 0.997)))[0]
            for move in (-1e-3, 1e-3)
        )
        counts, by_scale = self.classes.counts, signal / variances

        def less_scales(slope: Floats) -> Floats:
            shared = np.vecdot(counts * by_scale, slope) / np.vecdot(counts * by_scale, by_scale)
            return slope - shared[:, None] * by_scale

        slope = less_scales(by_scale * np.log(above / below))
        by_noise = less_scales(self.contrasts.white / variances)
        slope -= by_noise * np.sum(counts * slope * by_noise) / np.sum(counts * by_noise**2)
        scores = (self.units.squares @ (slope / variances).T - self.units.counts @ slope.T) / 2
        own = np.vecdot(self.shares, scores)
        complete = np.sum(counts * slope**2) / 2
        # Louis's formula: not knowing the classes loses the scores' variance between them.
        observed = max(complete - np.sum(self.shares * scores**2) + own @ own, complete / 4)
        return max(1.0, float(complete * (own @ own) / observed**2))

    def _clustering(self, variances: Floats) -> float:
        contrasts = self.contrasts
        errors = contrasts.of(self.table.positions) / np.sqrt(variances.mean(0)[contrasts.band])
        white = np.stack([contrasts.transposed(row) for row in errors])
        sizes = np.bincount(self.table.track, (white**2).mean(axis=0)) / np.bincount(
            self.table.track
        )
        return clustering((white / np.sqrt(sizes[self.table.track])).ravel())

    def variation(self) -> Pooling:
        """Whether the exponents differ, given the pooled fit's noise."""
        if len(self.shares) == 1:
            return Pooling(self.posterior, 1.0, 0.0)
        best = self.posterior.best
        found = variation_among(self.curves(best, self.compared) / self.track_inflation)
        if not differ(found.p_value, found.spread):
            return Pooling(self.posterior, found.p_value, 0.0)
        models = best.take(np.zeros(len(found.means), int))._replace(hurst=found.means)
        posterior = Posterior(models, np.log(found.weights + 1e-300), np.zeros(len(found.means)))
        return Pooling(posterior, found.p_value, found.spread)


def against_twins(models: Models) -> Floats:
    """A log prior. Persistent steps with a low H are confinement under another name."""
    return -1e4 * (models.persistence > 0) * np.maximum(_LEAST_PERSISTENT - models.hurst, 0) ** 2


def differ(p_value: float, spread: float) -> bool:
    return p_value <= _LEVEL and spread >= _LEAST_SPREAD


def hurst_laws(centres: Floats, spreads: Floats) -> Floats:
    """`(centres, spreads, GRID)`: normal laws cut to (0, 1)."""
    distances = (GRID - centres[:, None, None]) / spreads[:, None]
    laws = np.exp(-np.minimum(distances**2 / 2, 200))
    return laws / laws.sum(axis=2, keepdims=True)


def fit_tracks(table: TrackTable, families: Sequence[Family]) -> TrackFit:
    """A first fit, on some of the tracks, chooses the model that makes contrasts independent."""
    fit = TrackFit(table, families, Reference(0.5, 0.5), _PILOT_POINTS)
    if not fit.contrasts.uses_reference and len(fit.shares) == len(table.runs):
        return fit
    hurst, noise = (fit.pilot.interval(values)[0] for values in fit.pilot.models[1:3])
    reference = Reference(min(max(round(hurst, 1), 0.1), 0.9), min(round(4 * noise) / 4, 3.0))
    return TrackFit(table, families, reference)


def _step_variance(table: TrackTable) -> float:
    """Of a step of one frame along one axis, about its own track's mean."""
    moves, frames, track = table.steps()
    velocity = np.stack([np.bincount(track, row) for row in moves]) / np.bincount(track, frames)
    squares = np.mean((moves - velocity[:, track] * frames) ** 2, axis=0)
    short = frames <= max(1.5, np.median(frames))
    return float(squares[short].mean() / (1 - (track[-1] + 1) / len(track)))


def variation_among(logs: Floats) -> Variation:
    """From `(tracks, GRID)`: each track's log-likelihood of its own H."""
    top = logs.max(axis=1)
    likelihoods, centres = np.exp(logs - top[:, None]), np.linspace(0, 1, 21)
    for remaining in (3, 2, 1, 0):
        laws = hurst_laws(centres, _SPREADS)
        totals = np.log(laws @ likelihoods.T).sum(axis=2)
        near = np.flatnonzero(totals.max(axis=1) > totals.max() - 8)
        if len(near) > 8 or not remaining:
            break
        centres = np.linspace(centres[max(near[0] - 1, 0)], centres[min(near[-1] + 1, 20)], 21)
    gain = max(totals.max() - _alike(logs - top[:, None]), 0.0)
    # A flat prior on the spread. Its grid is geometric.
    joint = (totals + np.log(_SPREADS)).ravel()
    evidence = float(log_sum_exp(joint))
    means = laws @ GRID
    spreads = np.sqrt(np.maximum(laws @ GRID**2 - means**2, 0))
    p_value = float(chdtrc(1, 2 * gain)) / 2
    return Variation(p_value, means.ravel(), spreads.ravel(), np.exp(joint - evidence))


def _alike(logs: Floats) -> float:
    """The log-likelihood of the best single H, which lies between points of the grid."""
    total = logs.sum(axis=0)
    before, top, after = total[np.clip(total.argmax(), 1, len(GRID) - 2) + np.arange(-1, 2)]
    if top < max(before, after):
        return float(total.max())
    return float(top + (after - before) ** 2 / (8 * (2 * top - before - after) + 1e-300))
