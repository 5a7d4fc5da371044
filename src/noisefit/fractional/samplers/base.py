"""What all samplers share."""

from abc import ABC, abstractmethod

import numpy as np

from noisefit.arrays import Floats, Seed

_NORMALS_PER_BATCH = 1 << 18  # small enough to stay in the cache


class Sampler(ABC):
    """A linear map from `normals` standard normals to a path's values at steps 1 to `steps`.

    Samplers of a varying h take its values at those steps, and the length of one step.
    """

    steps: int
    normals: int

    @abstractmethod
    def transform(self, noise: Floats) -> Floats:
        """Map `(paths, normals)` to `(paths, steps)`."""

    def sample(self, paths: int = 1, seed: Seed = None) -> Floats:
        """Draw `(paths, steps + 1)` values that start at 0."""
        rng = np.random.default_rng(seed)
        values = np.zeros((paths, self.steps + 1))
        batch = max(1, _NORMALS_PER_BATCH // self.normals)
        for start in range(0, paths, batch):
            rows = values[start : start + batch, 1:]
            rows[:] = self.transform(rng.standard_normal((len(rows), self.normals)))
        return values

    def implied_covariance(self) -> Floats:
        """The covariance of what `transform` draws, free of Monte Carlo noise."""
        responses = self.transform(np.eye(self.normals))
        return responses.T @ responses


class MatrixSampler(Sampler):
    """A sampler given by its `(steps, normals)` matrix."""

    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.steps, self.normals = matrix.shape

    def transform(self, noise: Floats) -> Floats:
        return noise @ self.matrix.T


def semidefinite_root(covariance: Floats) -> Floats:
    """A matrix R with R R' = covariance, which may be singular."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(np.maximum(values, 0.0))
