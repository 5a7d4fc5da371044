"""What the models with Student shocks share: their likelihood's mode, and its posterior."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit

from noisefit.core.arrays import Floats
from noisefit.core.errors import DivergedError
from noisefit.heston.laplace import Gaussian, find_mode, importance_sample
from noisefit.heston.posterior import effective_sample_size, resample
from noisefit.volatility.models.base import Draws, History, Model, Process
from noisefit.volatility.predictive import Predictive, SkewT

# No simulated variance passes this multiple of the larger of the past's and today's.
VARIANCE_CEILING = 1e3
_USUAL_DOF = 10.0  # for a past that has measures and no returns
_DIFFERENCE = 1e-5
# Over seeds, a posterior mean's variance is up to this many times what one run's draws suggest.
_UNSEEN_TAILS = 2.0


class ScaledShocks(Process):
    """A return is `mean` plus the root of the variance times a `shock`.

    By default the past fixes the variance, and column 0 of an origin or a particle holds it.
    """

    def __init__(self, p: Mapping[str, float], past: History) -> None:
        self.p, self.past, self.unit = p, past, past.unit
        self.mean = p.get("drift", 0.0) * past.unit
        self.shock = SkewT(p.get("dof", _USUAL_DOF), p.get("skew", 0.0))

    def log_scores(self, history: History) -> Floats:
        """Each step's term of the log-likelihood."""
        scores = self.log_density(self.filter(history)[:-1], history.returns)
        return np.where(np.isnan(history.returns), 0.0, scores)

    def predictive(self, origins: Floats) -> Predictive:
        return Predictive.single(self.mean, origins[:, 0], self.shock)

    def log_variance(self, origins: Floats) -> tuple[Floats, Floats]:
        return np.log(origins[:, 0]), np.zeros(len(origins))

    def particles(self, origins: Floats, count: int, rng: np.random.Generator) -> Floats:
        return np.repeat(origins, count, axis=0)

    def variance(self, particles: Floats) -> Floats:
        return particles[:, 0]

    def draw(self, particles: Floats, rng: np.random.Generator) -> Floats:
        return self.mean + np.sqrt(self.variance(particles)) * self.shock.draw(len(particles), rng)

    def log_density(self, particles: Floats, returns: Floats | float) -> Floats:
        sd = np.sqrt(self.variance(particles))
        return self.shock.log_density((returns - self.mean) / sd) - np.log(sd)


class Parameter(NamedTuple):
    """A normal prior on the real line, which is then mapped to between `low` and `high`."""

    mean: float
    sd: float
    low: float = -math.inf
    high: float = math.inf

    def value(self, x: float) -> float:
        z = min(max(self.mean + self.sd * x, -30.0), 30.0)
        if self.high < math.inf:
            return self.low + (self.high - self.low) * float(expit(z))
        return self.low + math.exp(z) if self.low > -math.inf else z


SHOCK_PRIORS = {
    "dof": Parameter(-3.0, 1.5, 2.05, 120.0),
    "skew": Parameter(0.0, 0.5, -0.9, 0.9),
    "drift": Parameter(0.0, 0.1),
}


class LikelihoodModel(Model):
    """A model with a `Parameter` for each coordinate, whose process scores each step."""

    process: ClassVar[type[ScaledShocks]]
    nuisance: tuple[str, ...] = ()

    @abstractmethod
    def priors(self) -> dict[str, Parameter]: ...

    @cached_property
    def free(self) -> dict[str, Parameter]:
        return {k: v for k, v in self.priors().items() if k != "drift" or self.assumptions.drift}

    def values(self, x: Floats) -> dict[str, float]:
        pairs = zip(self.free.items(), x.tolist(), strict=True)
        return {name: prior.value(one) for (name, prior), one in pairs}

    def at(self, x: Floats) -> ScaledShocks:
        return self.process(self.values(x), self.past)

    def parameters(self, x: Floats) -> dict[str, float]:
        values = self.values(x)
        if "drift" in values:
            values["drift"] *= self.past.unit / self.past.dt
        return values

    def log_posterior(self, x: Floats) -> float:
        return _height(self._scores(x), x)

    @property
    def mode(self) -> Floats:
        return self.laplace.centre

    @cached_property
    def laplace(self) -> Gaussian:
        """Newton's method with the outer product of the scores (Berndt et al., 1974).

        That curvature is wrong where the model is, so BFGS updates correct it along the way.
        """
        x = np.zeros(len(self.free))
        if self.previous is not None and self.previous.free == self.free:
            x = max(x, self.previous.laplace.centre, key=self.log_posterior)
        scores, last = self._scores(x), None
        if not np.isfinite(scores).all():
            raise DivergedError("The model gives these returns no finite likelihood.")
        for _ in range(80):
            nudged = np.array([self._scores(x + step) for step in _DIFFERENCE * np.eye(len(x))])
            slopes = np.nan_to_num((nudged - scores) / _DIFFERENCE, posinf=0, neginf=0)
            gradient, information = slopes.sum(axis=1) - x, slopes @ slopes.T + np.eye(len(x))
            curvature = information if last is None else _bfgs(information, x, gradient, *last)
            step = np.linalg.solve(curvature, gradient)
            if gradient @ step < 0.02:
                break
            step /= max(1.0, np.abs(step).max())
            last, height = (x, gradient), _height(scores, x)
            for shrink in 0.4 ** np.arange(8):
                tried = self._scores(x + shrink * step)
                if _height(tried, x + shrink * step) > height:
                    x, scores = x + shrink * step, tried
                    break
            else:
                break
        values, vectors = np.linalg.eigh(information)
        return Gaussian(x, vectors / np.sqrt(np.maximum(values, 1.0)))

    def sample(self, count: int, ess: int, rng: np.random.Generator) -> Draws:
        """By importance sampling. The `nuisance` follow the rest as under Laplace's normal law."""
        # One Newton step, for the true curvature.
        centre, axes = find_mode(self.log_posterior, self.laplace, tolerance=math.inf)
        covariance, main = axes @ axes.T, np.array([k not in self.nuisance for k in self.free])
        slopes = np.linalg.solve(covariance[main][:, main], covariance[main])

        def completed(points: Floats) -> Floats:
            return centre + (points - centre[main]) @ slopes

        proposal = Gaussian(centre[main], _axes(covariance[main][:, main]))
        found = importance_sample(lambda x: self.log_posterior(completed(x)), proposal, ess, rng)
        points = completed(found.points[rng.permutation(resample(found.weights, count, rng))])
        left = _axes((covariance - covariance[:, main] @ slopes)[~main][:, ~main])
        points[:, ~main] += rng.standard_normal((count, len(left))) @ left.T
        values = np.array([[*self.values(x).values()] for x in completed(found.points)])
        return Draws(points, least_ess(values[:, main], found.weights))

    def _scores(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.at(x).log_scores(self.past)


def least_ess(values: Floats, weights: Floats) -> float:
    """How many independent draws would give the worst column's mean as precisely.

    The weights' own ESS ignores that the largest fall in some parameter's tail. The delta method
    allows for that, but not for tails that no draw has reached yet.
    """
    squares = (values - weights @ values) ** 2
    each = weights @ squares / (weights**2 @ squares + 1e-300)
    return max(float(min(each.min(), effective_sample_size(weights))) / _UNSEEN_TAILS, 1.0)


def _axes(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0))


def _height(scores: Floats, x: Floats) -> float:
    height = float(scores.sum() - x @ x / 2)
    return height if math.isfinite(height) else -math.inf


def _bfgs(
    curvature: Floats, x: Floats, gradient: Floats, last_x: Floats, last_gradient: Floats
) -> Floats:
    step, fall = x - last_x, last_gradient - gradient
    pushed = curvature @ step
    if fall @ step < 0.1 * (step @ pushed):
        return curvature
    return (
        curvature
        - np.outer(pushed, pushed) / (step @ pushed)
        + np.outer(fall, fall) / (fall @ step)
    )
