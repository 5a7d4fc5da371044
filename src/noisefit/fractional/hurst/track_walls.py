"""Tracks of unlike speed between walls, which the fast ones reach sooner.

Their mixture of rates looks like a power law, and only its tie to speed tells it from subdiffusion.
So each track's scale is integrated over a free law, fitted by EM, with a rate of confinement in
proportion to it. The domains' size and the localisation error are log-normal among the tracks.
Sorting the tracks by their observed speed instead would sort them by shape too, and bias H.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from noisefit.core.arrays import Floats
from noisefit.fractional.hurst.families import Models, signal_variances
from noisefit.fractional.hurst.posterior import Posterior, log_sum_exp
from noisefit.fractional.hurst.scales import Units
from noisefit.fractional.hurst.track_fit import KNOTS, TO_GRID, TrackFit, differ, variation_among

FEWEST_FOR_WALLS = 20  # tracks
_PRIORS = {"free": 0.9, "trap": 0.05, "walls": 0.05}
# Fast tracks with a lower H look like walls too, and no rival here has them.
_AGAINST_UNLIKE_EXPONENTS = 0.85
_NEGLIGIBLE = 4.0  # in log odds
# The normal priors of logit H, and of the logs of: the noise over a step, its spread, the rate of a
# track whose scale is a step's variance, and the spread that the domains' sizes give to that.
_CENTRES = np.array([0.0, np.log(0.3), np.log(0.1), np.log(0.05), np.log(0.2)])
_WIDTHS = np.array([1.7, 1.2, 1.0, 1.5, 1.0])
_NODES, _WEIGHTS = np.array([-1, 0, 1]) * 3**0.5, np.array([1, 4, 1]) / 6  # Gauss-Hermite
_MOST_SCALES, _EM_STEPS, _MOST_STEPS, _CONVERGED = 64, 10, 25, 0.1
# In H. Reflected motion has this covariance but is not Gaussian, and few domains are boxes.
_MODEL_ERROR = 0.015
_NUDGE, _DRAWS, _TRACKS_AT_ONCE = 1e-4, 384, 500


@dataclass(frozen=True)
class _Mixture:
    """Motion that is "free", in a "trap" of one rate for all, or between "walls".

    `x` holds the parameters, in their priors' standard deviations, and `law` the chance of each of
    the `scales` of free motion.
    """

    fit: TrackFit
    family: int
    kind: str
    scales: Floats
    law: Floats
    x: Floats

    def models(self, hurst: Floats, noise: Floats, rates: Floats) -> Models:
        hurst, noise, rates = np.broadcast_arrays(hurst, noise, rates)
        none, walls = np.zeros(len(rates)), np.full(len(rates), self.kind == "walls")
        return Models(
            none.astype(int) + self.family, hurst, noise, none, np.exp(-rates), none, walls
        )

    def log_likelihoods(self, units: Units, x: Floats) -> Floats:
        """`(tracks, scales)`."""
        fit, values = self.fit, np.exp(_CENTRES[: len(x)] + _WIDTHS[: len(x)] * x)
        rates, weights = np.full((1, 1), 0.0 if self.kind == "free" else values[3]), np.ones(1)
        if self.kind == "walls":
            sizes = np.exp(values[4] * _NODES)
            rates, weights = rates * np.outer(sizes, self.scales / fit.step_variance), _WEIGHTS
        models = self.models(values[0] / (1 + values[0]), np.zeros(1), rates.ravel())
        signal = signal_variances(fit.contrasts, fit.families, models).reshape(*rates.shape, -1)
        noise = fit.step_variance * (values[1] * np.exp(values[2] * _NODES)) ** 2
        floors = np.outer(noise, fit.contrasts.white)[:, None, None]
        variances = (self.scales[:, None] * signal + floors).reshape(-1, floors.shape[-1])
        logs = -(np.log(variances) @ units.counts.T + (1 / variances) @ units.squares.T) / 2
        logs = logs.reshape(-1, len(self.scales), len(units.counts))
        top = logs.max(axis=(0, 1))
        mixed = np.tensordot(np.outer(_WEIGHTS, weights).ravel(), np.exp(logs - top), 1)
        return (np.log(mixed + 1e-300) + top).T

    @cached_property
    def joint(self) -> Floats:
        return self.log_likelihoods(self.fit.compared, self.x) + np.log(self.law)

    @property
    def height(self) -> float:
        return float(log_sum_exp(self.joint).sum() - self.x @ self.x / 2)

    @cached_property
    def tilts(self) -> Floats:
        """`(2, scales)`: the ways in which the law's mean and spread may move."""
        logs = np.log(self.scales)
        logs = (logs - self.law @ logs) / (
            logs[1] - logs[0] + np.cov(logs, aweights=self.law) ** 0.5
        )
        return np.stack([logs, np.minimum(logs**2, 9) / 2])

    def moved(self, step: Floats) -> "_Mixture":
        """By a step in the parameters, and in the two tilts."""
        law = self.law * np.exp(step[-2:] @ self.tilts)
        return replace(self, x=self.x + step[:-2], law=law / law.sum())

    def with_best_law(self) -> "_Mixture":
        likelihood, law = np.exp(self.joint - log_sum_exp(self.joint)[:, None]) / self.law, self.law
        for _ in range(_EM_STEPS):
            law = law * (1 / (likelihood @ law) @ likelihood) / len(likelihood) + 1e-9
        better = replace(self, law=law)
        better.__dict__["joint"] = self.joint + np.log(law / self.law)
        return better

    def slopes(self) -> tuple[Floats, Floats]:
        """The gradient of the height, and the covariance of that gradient among samples."""
        own, units = log_sum_exp(self.joint), self.fit.compared
        nudged = [
            log_sum_exp(self.log_likelihoods(units, self.x + step) + np.log(self.law))
            for step in _NUDGE * np.eye(len(self.x))
        ]
        by_law = self.tilts @ (np.exp(self.joint - own[:, None]) - self.law).T
        scores = np.vstack([(nudged - own) / _NUDGE, by_law])
        gradient = scores.sum(axis=1) - np.r_[self.x, 0, 0]
        return gradient, len(own) * np.cov(scores) + np.eye(len(scores))


class _Mode(NamedTuple):
    mixture: _Mixture
    log_evidence: float  # by Laplace's approximation, with the prior of its kind


def _mode(mixture: _Mixture, needed: float = -np.inf) -> _Mode:
    """Newton's method with the scores' covariance. It gives up if it will not reach `needed`."""
    prior = _PRIORS[mixture.kind] * mixture.fit.families[mixture.family].prior
    for number in range(_MOST_STEPS):
        mixture = mixture.with_best_law()
        gradient, information = mixture.slopes()
        step = np.linalg.solve(information, gradient)
        volume = np.linalg.slogdet(information)[1] - np.linalg.slogdet(information[-2:, -2:])[1]
        evidence = mixture.height - volume / 2 + np.log(prior)
        is_hopeless = number >= 2 and evidence + 2 * gradient @ step < needed
        if gradient @ step < _CONVERGED or is_hopeless:
            break
        step /= max(1.0, np.abs(step).max())
        tried = (mixture.moved(shrink * step) for shrink in 0.4 ** np.arange(5))
        if (better := next((own for own in tried if own.height > mixture.height), None)) is None:
            break
        mixture = better
    return _Mode(mixture, evidence)


def _start(fit: TrackFit, family: int) -> _Mixture:
    """The scales lie closer than a track can tell. Noise hides slow ones, and walls fast ones."""
    units, pilot = fit.compared, fit.pilot.best
    dof = units.counts.sum(axis=1)
    walk = fit.contrasts.variances(fit.families[family].shape, np.array([0.5]))[0]
    sizes = units.squares @ (1 / walk) / dof
    low, high = np.quantile(sizes, 0.01) / 10, 3 * sizes.max()
    spacing = min(1.5 * np.sqrt(2 / np.median(dof)), 0.5)
    count = min(int(np.log(high / low) / spacing) + 2, _MOST_SCALES)
    x = np.array([logit(np.clip(pilot.hurst[0], 0.2, 0.8)) / _WIDTHS[0], 0, 0])
    return _Mixture(fit, family, "free", np.geomspace(low, high, count), np.ones(count) / count, x)


class Walls:
    """The posterior of H between walls, whose models hold the tracks' mean noise variance and rate.

    `scales` is their mean scale of free motion under each of those models.
    """

    def __init__(self, modes: list[_Mode], probability: float) -> None:
        self.probability = probability
        self._mixture = max(modes, key=lambda mode: mode.log_evidence).mixture
        models, scales = zip(*(_draws(mode.mixture) for mode in modes), strict=True)
        self.scales = np.concatenate(scales)
        logs = np.repeat([mode.log_evidence for mode in modes], len(scales[0]))
        self.posterior = Posterior(_joined(models), logs, np.zeros(len(logs)))

    def averaged(self, other: Posterior, scales: Floats) -> tuple[Posterior, Floats]:
        """The posterior and its `scales`, with those of the motions without walls."""
        chance = self.probability
        weights = np.r_[chance * self.posterior.weights, (1 - chance) * other.weights]
        models = _joined([self.posterior.models, other.models])
        posterior = Posterior(models, np.log(weights + 1e-300), np.zeros(len(weights)))
        return posterior, np.r_[self.scales, scales]

    def by_speed(self) -> tuple[Models, Floats]:
        """The best model at each scale, and that scale times its share of the tracks."""
        mixture, best = self._mixture, self.posterior.best
        parts = mixture.law * mixture.scales
        rates = -np.log(best.reversion + 1e-300) * mixture.scales / parts.sum()
        return mixture.models(best.hurst, best.noise, rates), parts

    def each_track(self, hurst: float) -> tuple[tuple[Floats, Floats], float, float]:
        """Each track's likelihood of its own H and its scale; the p-value of one H; its spread."""
        mixture, units = self._mixture, self._mixture.fit.units

        def joint(some: Units, own: float) -> Floats:
            x = np.r_[logit(own) / _WIDTHS[0], mixture.x[1:]]
            return mixture.log_likelihoods(some, x) + np.log(mixture.law)

        curves, scales = [], []
        for start in range(0, len(units.counts), _TRACKS_AT_ONCE):
            some = units.take(slice(start, start + _TRACKS_AT_ONCE))
            curves.append(np.column_stack([log_sum_exp(joint(some, knot)) for knot in KNOTS]))
            logs = joint(some, hurst)
            scales.append(np.exp(logs - log_sum_exp(logs)[:, None]) @ mixture.scales)
        logs = np.vstack(curves) @ TO_GRID
        found = variation_among(logs[mixture.fit.is_compared])
        spread = found.spread if differ(found.p_value, found.spread) else 0.0
        likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))
        return (likelihoods, np.concatenate(scales)), found.p_value, spread


def _joined(models: Sequence[Models]) -> Models:
    return Models._make(map(np.concatenate, zip(*models, strict=True)))


def _draws(mixture: _Mixture) -> tuple[Models, Floats]:
    """Models and mean scales, the mode first."""
    information = mixture.slopes()[1]
    size, tracks = len(information), len(mixture.joint)
    covariance = np.linalg.inv(information) * tracks / (tracks - size)
    covariance[0, 0] += (4 * _MODEL_ERROR / _WIDTHS[0]) ** 2
    moves = np.vstack([np.zeros(size), _normal_points(size) @ np.linalg.cholesky(covariance).T])
    odds, noise, unlike, rate, _ = np.exp(_CENTRES + _WIDTHS * (mixture.x + moves[:, :-2])).T
    laws = mixture.law * np.exp(moves[:, -2:] @ mixture.tilts)
    scales = laws @ mixture.scales / laws.sum(axis=1)
    share = noise**2 * (np.exp(2 * np.outer(np.minimum(unlike, 1), _NODES)) @ _WEIGHTS)
    noise = np.sqrt(share / np.maximum(1 - 2 * share, 1e-6))
    return mixture.models(
        odds / (1 + odds), noise, rate * scales / mixture.fit.step_variance
    ), scales


def _normal_points(size: int) -> Floats:
    """Always the same, with a mean of exactly 0 and a covariance of exactly 1."""
    points = np.random.default_rng(0).standard_normal((_DRAWS // 2, size))
    points = np.vstack([points, -points])
    return points @ np.linalg.inv(np.linalg.cholesky(points.T @ points / _DRAWS)).T


def fit_walls(fit: TrackFit, exponents_differ: bool) -> Walls | None:
    """None if free motion, or one rate of confinement for all, explains the tracks far better."""
    if not (confined := [number for number, family in enumerate(fit.families) if family.walls]):
        return None
    # Blur is tried if the pooled fit shows it. Walls that are overlooked make it likelier there.
    shapes = fit.families[0].shape, fit.families[fit.pilot.best.family[0]].shape
    starts = [_start(fit, number) for number in confined if fit.families[number].shape in shapes]
    rivals = [_mode(start).log_evidence for start in starts]
    # From the low H of free motion, Newton's method would not find the walls.
    walled = [replace(start, kind="walls", x=np.array([0, 0, 0, 0.3, 0])) for start in starts]
    modes = [_mode(start, max(rivals) - _NEGLIGIBLE) for start in walled]
    best, evidence = max(modes, key=lambda mode: mode.log_evidence)
    if evidence < max(rivals) - _NEGLIGIBLE:
        return None
    trap = replace(best, kind="trap", x=best.x[:-1])
    rivals.append(_mode(trap, evidence - _NEGLIGIBLE).log_evidence)
    modes = [mode for mode in modes if mode.log_evidence > evidence - _NEGLIGIBLE]
    odds = log_sum_exp(np.array([mode.log_evidence for mode in modes])) - log_sum_exp(
        np.array(rivals)
    )
    chance = min(float(expit(odds)), _AGAINST_UNLIKE_EXPONENTS if exponents_differ else 1.0)
    return Walls(modes, chance) if odds > -_NEGLIGIBLE else None
