"""The default engine: the grid likelihood, its mode, and importance sampling around it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from noisefit.core.arrays import Floats, Seed
from noisefit.core.checks import whole_number
from noisefit.heston.grid import STANDARD, Filtered, Resolution, grid_filter, sample_paths
from noisefit.heston.laplace import Gaussian, Sample, find_mode, importance_sample
from noisefit.heston.model import NAMES, Kernel, Parameters, from_z
from noisefit.heston.posterior import Posterior, effective_sample_size, resample
from noisefit.heston.priors import Prior
from noisefit.heston.variants import Extension, variant

# A crash is explained by variances that the day before thought all but impossible, and a coarse
# step by nodes that are close together. Each rung is checked against the next.
_LADDER = (
    STANDARD,
    Resolution(1.0, 7.0, 1e-20),
    Resolution(0.8, 10.0, 1e-50),
    Resolution(0.5, 14.0, 1e-120),
)
GRID_TOLERANCE = 0.25
_COARSE, _COARSE_TOLERANCE = Resolution(1.5, 4.0, 1e-6), 0.1
_PATHS_PER_DRAW = 32


@dataclass(frozen=True)
class Target:
    """The posterior density of x: z and the variant's coordinates, in prior sds from its mean."""

    returns: Floats
    dt: float
    prior: Prior
    model: str = "heston"
    kernel: Kernel = "continuous"
    resolution: Resolution = STANDARD

    def coordinates(self, x: Floats) -> Floats:
        extra = variant(self.model)
        return (*self.prior.mean, *extra.prior_mean) + x * (*self.prior.sd, *extra.prior_sd)

    def dynamics(self, x: Floats) -> tuple[Parameters, Extension]:
        z = self.coordinates(x)
        return from_z(z), variant(self.model).extension(z[len(NAMES) :], self._mean_square, self.dt)

    @cached_property
    def _mean_square(self) -> float:
        return float(np.nanmean(self.returns**2))

    def filter(self, x: Floats, *, later: Floats | None = None, history: bool = True) -> Filtered:
        """Run through the returns, and on through `later` ones that the fit has not seen."""
        p, extension = self.dynamics(x)
        return grid_filter(
            p,
            self.returns if later is None else np.concatenate([self.returns, later]),
            self.dt,
            self.prior,
            kernel=self.kernel,
            extension=extension,
            resolution=self.resolution,
            history=history,
        )

    def variance_paths(self, points: Floats, each: int, rng: np.random.Generator) -> Floats:
        """`each` draws of the variance path for every row of `points`."""
        paths = [
            sample_paths(self.filter(x), self.dynamics(x)[0], self.returns, self.dt, each, seed=rng)
            for x in points
        ]
        return np.concatenate([np.empty((0, len(self.returns) + 1)), *paths])

    def __call__(self, x: Floats) -> float:
        own, extra = self.coordinates(x)[: len(NAMES)], x[len(NAMES) :]
        log_prior = self.prior.log_density(own) + math.log(math.prod(self.prior.sd))
        log_prior -= 0.5 * (extra @ extra + len(extra) * math.log(2 * math.pi))
        return float(log_prior + self.filter(x, history=False).log_scores.sum())


@dataclass(frozen=True)
class Mode:
    """The Laplace approximation, with the target at the resolution that it needs.

    `grid_error` is how far the log-likelihood there moves on the next finer grid.
    """

    target: Target
    laplace: Gaussian
    grid_error: float

    def sample(self, ess: int, rng: np.random.Generator) -> Sample:
        return importance_sample(self._cheapest(), self.laplace, ess, rng, [self._low_kappa()])

    def _cheapest(self) -> Target:
        """A coarser grid, if it gives the same density two sds out at both ends of every axis."""
        coarse = replace(self.target, resolution=_COARSE)
        centre, axes = self.laplace
        probes = centre + 2 * np.vstack([axes.T, -axes.T])
        agrees = all(abs(coarse(x) - self.target(x)) < _COARSE_TOLERANCE for x in probes)
        return coarse if agrees else self.target

    def _low_kappa(self) -> Gaussian:
        """A proposal for the mouth of the funnel, where the variance hardly reverts.

        The spread of theta grows like 1 / kappa until the prior bounds it, so a year of data
        leaves mass there at ten and more of the mode's own sds.
        """
        kappa, theta = NAMES.index("kappa"), NAMES.index("theta")
        covariance = self.laplace.axes @ self.laplace.axes.T
        kappa_sd = math.sqrt(covariance[kappa, kappa])
        centre = self.laplace.centre - min(2.5, 2 / kappa_sd) * covariance[kappa] / kappa_sd
        grown = covariance[theta, theta] * math.exp(8 * kappa_sd)
        covariance[theta, theta] = max(covariance[theta, theta], min(grown, 0.6))
        values, vectors = np.linalg.eigh(covariance)
        return Gaussian(centre, vectors * np.sqrt(values))


def posterior_mode(target: Target, start: Gaussian | None = None) -> Mode:
    dimension = len(NAMES) + len(variant(target.model).names)
    laplace = start or Gaussian(np.zeros(dimension), 0.3 * np.eye(dimension))
    laplace = find_mode(target, laplace, tolerance=0.5)
    for finer in _LADDER[1:]:
        refined = replace(target, resolution=finer)
        error = abs(refined(laplace.centre) - target(laplace.centre))
        if error < GRID_TOLERANCE or finer == _LADDER[-1]:
            break
        target, laplace = refined, find_mode(refined, laplace, tolerance=0.5)
    return Mode(target, laplace, error)


def grid_posterior(
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    kernel: Kernel = "continuous",
    ess: int = 400,
    paths: int = 1024,
    seed: Seed = None,
) -> Posterior:
    """Weighted parameters worth about `ess` independent draws, and `paths` variance paths."""
    rng, ess = np.random.default_rng(seed), whole_number("ess", ess, least=20)
    mode = posterior_mode(Target(returns, dt, prior, kernel=kernel))
    target = mode.target
    sample = mode.sample(ess, rng)
    drawn = sample.points[resample(sample.weights, math.ceil(paths / _PATHS_PER_DRAW), rng)]
    return Posterior(
        method="grid",
        z=target.coordinates(sample.points)[:, : len(NAMES)],
        weights=sample.weights,
        variance_paths=target.variance_paths(drawn, _PATHS_PER_DRAW, rng)[:paths],
        diagnostics={
            "kernel": kernel,
            "ess": effective_sample_size(sample.weights),
            "draws": len(sample.points),
            "refits": sample.refits,
            "log_evidence": sample.log_evidence,
            "grid_spacing": target.resolution.spacing,
            "grid_error": mode.grid_error,
        },
        problems=sampling_problems(sample, ess),
    )


def sampling_problems(sample: Sample, ess: int) -> tuple[str, ...]:
    reached = effective_sample_size(sample.weights)
    if reached >= ess / 4:
        return ()
    return (f"Its {len(sample.points):,} draws are worth only {reached:.0f} independent ones.",)
