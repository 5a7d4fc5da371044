"""The samplers of Tong et al. (2022): their baseline, their sparse GP, and a repair of that."""

import numpy as np
from scipy.linalg import block_diag, solve_triangular
from scipy.special import gamma

from noisefit.core.arrays import Floats
from noisefit.fractional.covariance import increment_covariance, riemann_liouville_covariance
from noisefit.fractional.samplers.base import MatrixSampler, Sampler, semidefinite_root
from noisefit.fractional.samplers.hybrid import lag_matrix

INDUCING_POINTS = 70
_JITTER = 1e-6


def riemann_sum(hurst: Floats, step: float, *, as_printed: bool = False) -> MatrixSampler:
    """Eq 24-25: one normal per cell, weighted by the kernel's RMS. Only the variances are exact.

    Tong et al. index h by the lag. That is `as_printed`, and for a varying h it samples another
    process; h belongs to the output time.
    """
    lags = lag_matrix(len(hurst))
    h = hurst[lags - 1] if as_printed else hurst[:, None]
    cell_variance = (lags ** (2 * h) - np.maximum(lags - 1, 0) ** (2 * h)) / (2 * h)
    return MatrixSampler(step**h * np.sqrt(cell_variance) / gamma(h + 0.5))


class SparseGP(Sampler):
    """Algorithm 1: the noise is a GP, drawn at inducing times and interpolated between them.

    What interpolation leaves out is drawn independently at each step. That drops its negative
    correlation for H < 1/2, so the path's variance is too large, and more so for finer steps.
    The cells equal the steps and the inducing times lie on the grid, so H = 1/2 is exact.
    """

    def __init__(self, hurst: Floats, step: float, inducing: int = INDUCING_POINTS) -> None:
        self.steps = len(hurst)
        features = np.diff(riemann_sum(hurst, step).matrix, axis=0, prepend=0.0) / step
        margin = min(5, (self.steps - 1) // 4)
        chosen = np.unique(np.linspace(margin, self.steps - 1 - margin, inducing).round())
        at_inducing = features[chosen.astype(int)]
        root = np.linalg.cholesky(at_inducing @ at_inducing.T + _JITTER * np.eye(len(chosen)))
        loadings = solve_triangular(root, at_inducing @ features.T, lower=True)
        unexplained = np.sum(features**2, axis=1) - np.sum(loadings**2, axis=0)
        self._loadings = step * loadings
        self._residual_sd = step * np.sqrt(np.maximum(unexplained, 0.0))
        self.normals = len(chosen) + self.steps

    def transform(self, noise: Floats) -> Floats:
        inducing, fresh = np.split(noise, [len(self._loadings)], axis=1)
        return np.cumsum(inducing @ self._loadings + self._residual_sd * fresh, axis=1)


class BlockSparseGP(Sampler):
    """Induce on the sums of increments over blocks, and keep each block's residual covariance.

    The residuals of a block sum to zero, so the path is exact at the ends of the blocks.
    """

    def __init__(self, hurst: Floats, step: float, inducing: int = INDUCING_POINTS) -> None:
        self.steps = len(hurst)
        times = step * np.arange(1, self.steps + 1)
        kernel = increment_covariance(riemann_liouville_covariance(times, hurst))
        edges = np.unique(np.linspace(0, self.steps, inducing + 1).round().astype(int))
        with_sums = np.add.reduceat(kernel, edges[:-1], axis=0)
        root = np.linalg.cholesky(np.add.reduceat(with_sums, edges[:-1], axis=1))
        loadings = solve_triangular(root, with_sums, lower=True)
        residual = kernel - loadings.T @ loadings
        blocks = map(slice, edges[:-1], edges[1:])
        roots = [semidefinite_root(residual[block, block]) for block in blocks]
        self._responses = np.vstack([loadings, block_diag(*roots).T])
        self.normals = len(self._responses)

    def transform(self, noise: Floats) -> Floats:
        return np.cumsum(noise @ self._responses, axis=1)
