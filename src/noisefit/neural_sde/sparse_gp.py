"""The noise of Algorithm 1 in Tong et al., for the whole grid at once and differentiable in h."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from noisefit.neural_sde import hybrid

_JITTER = 1e-6
_AUTHORS_CELLS, _AUTHORS_FLOOR = 200, 1e-12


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


def authors_noise_terms(
    hurst_at: Callable[[Tensor], Tensor], times: Tensor, step: float, inducing: int
) -> NoiseTerms:
    """At the starts of the steps, `times`, as the authors' code computes them.

    Their noise starts at 0, and has 200 cells whatever the step. Its features are clipped at 0,
    which removes every negative correlation, and the variance loses αᵀα in place of αᵀKα.
    """
    end = times[-1] + step
    ramp = torch.arange(_AUTHORS_CELLS + 1, dtype=times.dtype, device=times.device)
    edges = end * ramp / _AUTHORS_CELLS
    shares = torch.linspace(0, 1, inducing, dtype=times.dtype, device=times.device)
    margin = torch.clamp(end / 4, max=5.5 * step)
    chosen = margin + (end - 2 * margin) * shares

    at = torch.cat([times, end[None], chosen, chosen + step])
    h = hurst_at(at)[:, None].to(at)
    weights = _authors_roots(at[:, None] - edges, h) * (
        hybrid.amplitude(h, 1.0) / step / (2 * h).sqrt()
    )
    on_grid, early, late = weights.split([len(times) + 1, inducing, inducing])
    features, at_inducing = on_grid.diff(dim=0).relu(), (late - early).relu()
    root = torch.linalg.cholesky(at_inducing @ at_inducing.T + (_JITTER + 0 * chosen).diag())
    loadings = torch.linalg.solve_triangular(root, at_inducing @ features.T, upper=False)
    alpha = torch.linalg.solve_triangular(root.T, loadings, upper=True)
    variance = torch.linalg.vecdot(features, features) - torch.linalg.vecdot(alpha, alpha, dim=0)
    # Not quite 0, where the root has no gradient.
    return NoiseTerms(loadings.T, (step * variance.clamp(min=_AUTHORS_FLOOR)).sqrt())


def _authors_roots(lags: Tensor, hurst: Tensor) -> Tensor:
    """The root of the fall of lag^2h over each cell, with a cheaper derivative than autograd's."""
    with torch.no_grad():
        logs = lags.clamp(min=_AUTHORS_FLOOR).log_()
        powers = (2 * hurst * logs).exp_().masked_fill_(lags <= _AUTHORS_FLOOR, 0)
        roots = (powers[:, :-1] - powers[:, 1:]).add_(_AUTHORS_FLOOR).sqrt_()
        powers *= logs
        slopes = (powers[:, :-1] - powers[:, 1:]).div_(roots)
    return roots.addcmul(slopes, hurst - hurst.detach())
