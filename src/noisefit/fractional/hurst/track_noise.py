"""Tracks that each have their own localisation error, as dim and bright particles do.

Under one shared error a dim particle passes for a subdiffusive one. Here each track's scale is
integrated out, which leaves its H and its ratio of noise to step. The law of that ratio among the
tracks is left free and fitted by EM (Kiefer and Wolfowitz 1956), so it takes in immobile ones too.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, stdtrit

from noisefit.core.arrays import Floats
from noisefit.fractional.hurst.families import Models, models_at, signal_variances
from noisefit.fractional.hurst.posterior import Posterior, scattered
from noisefit.fractional.hurst.scales import Units
from noisefit.fractional.hurst.track_fit import (
    GRID,
    TrackFit,
    against_twins,
    differ,
    hurst_laws,
)

_RATIOS = np.r_[0, np.geomspace(0.2, 8, 16), 1000]  # of the noise to a step
_SPREADS = np.array([0.008, 0.07, 0.13, 0.2, 0.32])  # of H; the first stands for none
_SPREAD_PRIOR = np.array([0.68, 0.08, 0.08, 0.08, 0.08])
_CENTRES, _EM_STEPS, _OVERRELAXATION = 16, 25, 1.8
_TRACKS_A_GROUP, _MOST_GROUPS = 100, 4
_MOTIONS, _PILOT_INFLATION = 5, 3.0
_NEGLIGIBLE = 8.0  # in log-likelihood
# Blur acts as a negative noise, so it gives the ratio's law more room and fits better by chance.
_BLUR_PENALTY = 5.0
_FAST = 4.0  # times the lower quartile of the tracks' mean squares
_LEVELS = (np.r_[10:21, 0:10] + 0.5) / 21  # the median first, so that it is the best model


def _signal(fit: TrackFit, motion: Models) -> Floats:
    """`(GRID, bands)`: the variances of this motion at each H, without noise."""
    models = motion.take(np.zeros(len(GRID), int))._replace(hurst=GRID)
    return signal_variances(fit.contrasts, fit.families, models)


class _Tracks(NamedTuple):
    """By `(tracks, ratios, GRID)`: the likelihood over exp(`top`), and the best scale."""

    likelihood: Floats
    scale: Floats
    top: Floats

    @classmethod
    def of(cls, fit: TrackFit, units: Units, model: Models) -> "_Tracks":
        variances = _signal(fit, model) + _RATIOS[:, None, None] ** 2 * fit.contrasts.white
        dof = units.counts.sum(axis=1)[:, None, None]
        scales = np.tensordot(units.squares, 1 / variances, (1, 2)) / dof
        logs = np.tensordot(units.counts, np.log(variances), (1, 2)) + dof * np.log(scales)
        logs /= -2 * fit.track_inflation
        top = logs.max(axis=(1, 2))
        return cls(np.exp(np.maximum(logs - top[:, None, None], -200)), scales, top)


class _Cells(NamedTuple):
    """Laws of H among the tracks, each with the best law of the ratio."""

    laws: Floats  # (cells, GRID)
    ratios: Floats  # (cells, ratios)
    width: Floats  # in H
    log_likelihood: Floats


def _cells(tracks: _Tracks, lengths: Floats) -> _Cells:
    # Fast particles leave the focus sooner, so the ratio's law depends on the length.
    count = int(np.clip(len(lengths) // _TRACKS_A_GROUP, 1, _MOST_GROUPS))
    groups = np.array_split(np.argsort(lengths, kind="stable"), count)

    def around(centres: Floats) -> _Cells:
        laws = hurst_laws(centres, _SPREADS).reshape(-1, len(GRID))
        likelihood = np.tensordot(laws, tracks.likelihood, (1, 2))
        ratios = np.empty(likelihood.shape)
        for rows in groups:
            ratios[:, rows] = _ratio_laws(likelihood[:, rows])
        totals = np.log(np.vecdot(likelihood, ratios)).sum(axis=1) + tracks.top.sum()
        width = np.full(len(laws), centres[1] - centres[0])
        return _Cells(laws, ratios.mean(axis=1), width, totals)

    centres = np.linspace(0, 1, _CENTRES)
    logs = around(centres).log_likelihood
    near = np.flatnonzero(logs > logs.max() - _NEGLIGIBLE) // len(_SPREADS)
    low, high = centres[np.clip([near[0] - 1, near[-1] + 1], 0, _CENTRES - 1)]
    return around(np.linspace(low, high, _CENTRES))


def _ratio_laws(likelihood: np.ndarray) -> np.ndarray:
    """`(laws, 1, ratios)`: the mixing weights that best fit `(laws, tracks, ratios)`."""
    likelihood = (likelihood / likelihood.max(axis=2, keepdims=True) + 1e-9).astype(np.float32)
    weights = np.ones((len(likelihood), 1, len(_RATIOS)), np.float32)
    for _ in range(_EM_STEPS):
        gains = 1 / (weights @ likelihood.mT) @ likelihood
        weights *= gains**_OVERRELAXATION
        weights = weights / weights.sum(axis=2, keepdims=True) + np.float32(1e-9)
    return weights


def _motions(fit: TrackFit) -> Iterator[Models]:
    """Plain motion with each exposure, and any drift or memory that the pooled tracks show."""
    for number, family in enumerate(fit.families):
        if sum(family.coordinates) == 1:
            yield models_at(fit.families, np.array([number]), np.zeros((1, 4)))
    draws = fit.pilot.inflated(_PILOT_INFLATION).draws(_MOTIONS)
    for row, number in enumerate(draws.family):
        if sum(fit.families[number].coordinates) > 2:
            yield draws.take(slice(row, row + 1))
    # Confinement that is overlooked would pass for subdiffusion, so its best case is always heard.
    confined = np.flatnonzero(fit.pilot.models.reversion < 1)
    if len(confined) and np.all(draws.reversion == 1):
        yield fit.pilot.models.take(confined[[fit.pilot.log_likelihood[confined].argmax()]])


def _mean_variances(fit: TrackFit, motion: Models, laws: Floats) -> tuple[Floats, Floats]:
    """`(laws, 2)` twice: the tracks' mean scale and noise variance, and their standard errors.

    A track's spectrum is linear in those two, so its least-squares estimates are unbiased.
    """
    (squares, counts), white = fit.units, fit.contrasts.white
    signal = laws @ _signal(fit, motion)
    weights = (signal + white / 4) ** -2
    ss, sw, ww = (weights * own @ counts.T for own in (signal**2, signal * white, white**2))
    by_signal, by_white = (weights * own @ squares.T for own in (signal, white))
    each = np.stack([ww * by_signal - sw * by_white, ss * by_white - sw * by_signal], axis=1)
    each /= (ss * ww - sw**2)[:, None]

    # The fastest tracks say little of the noise, and would drown those that do. Measured against
    # the signal alone, their size is independent of their estimate of it.
    dof = counts.sum(axis=1)
    sizes = squares @ (1 / signal.mean(axis=0)) / dof
    slow = np.quantile(sizes, 0.25, weights=dof, method="inverted_cdf")
    shares = np.stack([np.ones(len(dof)), dof * np.minimum(_FAST * slow / sizes, 1) ** 2])
    shares /= shares.sum(axis=1, keepdims=True)
    means = np.vecdot(each, shares)
    variances = np.vecdot((each - means[..., None]) ** 2, shares**2)
    return means, np.sqrt(variances * len(dof) / (len(dof) - 1))


class OwnNoise:
    """The posterior of the tracks' mean H, whose models hold their mean noise variance.

    `scales` is their mean scale under each of those models.
    """

    def __init__(self, fit: TrackFit) -> None:
        self._fit, units, motions = fit, fit.compared, list(_motions(fit))
        parts = [_cells(_Tracks.of(fit, units, own), units.counts.sum(axis=1)) for own in motions]
        cells = _Cells._make(map(np.concatenate, zip(*parts, strict=True)))
        motion, kind = np.indices((len(motions), _CENTRES, len(_SPREADS))).reshape(3, -1)[::2]
        models = Models._make(np.concatenate(own)[motion] for own in zip(*motions, strict=True))
        priors = np.array([family.prior for family in fit.families])[models.family]
        priors /= np.bincount([own.family[0] for own in motions])[models.family]
        log_mass = np.log(priors * _SPREAD_PRIOR[kind] * cells.width)
        models = models._replace(hurst=cells.laws @ GRID)
        is_blurred = np.array([family.shape.exposure > 0 for family in fit.families])[models.family]
        log_mass += against_twins(models) - _BLUR_PENALTY * is_blurred
        plain = Posterior(models, cells.log_likelihood, log_mass)
        spreads = np.sqrt(np.maximum(cells.laws @ GRID**2 - models.hurst**2, 0))
        gain = cells.log_likelihood.max() - cells.log_likelihood[kind == 0].max()
        p_value, spread = float(chdtrc(1, 2 * gain)) / 2, plain.interval(spreads)[0]
        self._motion, self._ratios = plain.best, plain.weights @ cells.ratios

        # Copies of each cell span its width, and the sampling error of the scale and the noise.
        found = [_mean_variances(fit, m, own.laws) for m, own in zip(motions, parts, strict=True)]
        means, errors = map(np.concatenate, zip(*found, strict=True))
        rows, copy = np.indices((len(log_mass), len(_LEVELS))).reshape(2, -1)
        scores = stdtrit(len(fit.shares) - 1, _LEVELS)[copy, None]
        self.scales, noise = np.maximum(means[rows] + scores * errors[rows], 0).T
        share = noise / np.maximum(fit.step_variance - 2 * noise, 1e-6 * fit.step_variance)
        within = ((scattered(len(_LEVELS)) + 0.5) % 1 - 0.5)[copy] * cells.width[rows]
        hurst = np.clip(models.hurst[rows] + within, GRID[0], GRID[-1])
        copies = models.take(rows)._replace(hurst=hurst, noise=np.sqrt(share))
        self.posterior = Posterior(copies, cells.log_likelihood[rows], log_mass[rows])
        self.p_value, self.spread = p_value, spread if differ(p_value, spread) else 0.0

    def each_track(self, hurst: float) -> tuple[Floats, Floats]:
        """Each track's `(tracks, GRID)` likelihood of its own H, and its scale at this one."""
        fit, cell = self._fit, np.abs(GRID - hurst).argmin()
        likelihoods, scales = [], []
        for start in range(0, len(fit.shares), 500):
            own = _Tracks.of(fit, fit.units.take(slice(start, start + 500)), self._motion)
            likelihoods.append(self._ratios @ own.likelihood)
            scales.append(
                np.average(own.scale[..., cell], 1, own.likelihood[..., cell] * self._ratios)
            )
        return np.vstack(likelihoods), np.concatenate(scales)
