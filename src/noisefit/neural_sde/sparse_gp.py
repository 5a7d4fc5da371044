"""The noise of Algorithm 1 in Tong et al., for the whole grid at once and differentiable in h."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from noisefit.neural_sde import hybrid

_JITTER = 1e-6


class NoiseTerms(NamedTuple):
    """Over step i, ΔB = ν Δt + ζ_i ΔW, where ν = `loadings[i]` @ (standard normals)."""

    loadings: Tensor
    zeta: Tensor

    def final_variance(self, step: float) -> Tensor:
        return (step * self.loadings.sum(dim=0)).square().sum() + step * self.zeta.square().sum()


def noise_terms(hurst: Tensor, step: float, inducing: int, *, between: bool = False) -> NoiseTerms:
    """From h at steps 1 to n, in float64.

    With the inducing times on the grid, H = 1/2 gives Brownian motion exactly, but ζ vanishes at
    them. The Girsanov bound divides by ζ, so it puts them `between` the grid's times.
    """
    steps = len(hurst)
    margin = min(5, (steps - 1) // 4)
    last = steps - 1 - margin - between
    chosen = np.unique(np.linspace(margin, last, inducing).round()).astype(int).tolist()
    grid = torch.arange(steps + 1, dtype=hurst.dtype, device=hurst.device)
    on_grid = torch.cat([hurst[:1], hurst])
    features = _cell_weights(on_grid, grid, steps, step).diff(dim=0) / step
    if between:
        halfway, middles = (on_grid[1:] + on_grid[:-1]) / 2, grid[1:] - 0.5
        both = [*chosen, *(index + 1 for index in chosen)]
        early, late = _cell_weights(halfway[both], middles[both], steps, step).chunk(2)
        at_inducing = (late - early) / step
    else:
        at_inducing = features[chosen]
    jitter = _JITTER * torch.eye(len(chosen), dtype=hurst.dtype, device=hurst.device)
    # Relative to the kernel where that is small, as it is for long steps.
    jitter = jitter * min(1.0, step**-2)
    root = torch.linalg.cholesky(at_inducing @ at_inducing.T + jitter)
    loadings = torch.linalg.solve_triangular(root, at_inducing @ features.T, upper=False).T
    total = features.square().sum(dim=1)
    unexplained = torch.maximum(total - loadings.square().sum(dim=1), 1e-12 * total)
    return NoiseTerms(loadings, (step * unexplained).sqrt())


def _cell_weights(hurst: Tensor, times: Tensor, cells: int, step: float) -> Tensor:
    """Eq 5 at `times`, which count steps: the kernel's root mean square over each cell."""
    lags = times[:, None] - torch.arange(cells + 1, dtype=times.dtype, device=times.device)
    squares = -hybrid.powers(lags, 2 * hurst[:, None]).diff(dim=1)
    future = lags[:, :-1] <= 0
    scale = hybrid.amplitude(hurst, step) / (2 * hurst).sqrt()
    return scale[:, None] * ((squares + future).sqrt() * ~future)
