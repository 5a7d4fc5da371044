"""The hybrid scheme of `fractional.samplers.hybrid`, differentiable in h. All is in float64."""

import numpy as np
import torch
from numpy.polynomial import Polynomial
from torch import Tensor

from noisefit.fractional.samplers.hybrid import detail_weights

# PyTorch has no 2F1, but the weight that needs it is smooth in the root of h.
_ROOTS = (1 + np.polynomial.chebyshev.chebpts1(40)) / 2
_PREVIOUS_DETAIL = Polynomial.fit(_ROOTS, detail_weights(_ROOTS**2)[1], 12, domain=[0, 1]).coef


def powers(bases: Tensor, exponents: Tensor) -> Tensor:
    """max(base, 0)^exponent for fixed bases, with a gradient in the exponent at 0 too."""
    positive = bases > 0
    return (exponents * bases.where(positive, 1).log()).exp() * positive


def amplitude(hurst: Tensor, step: float) -> Tensor:
    return step**hurst / torch.lgamma(hurst + 0.5).exp()


def details(hurst: Tensor) -> tuple[Tensor, Tensor]:
    """The weights of the newest cell's detail, and of the one before."""
    terms = torch.linalg.vander(2 * hurst.sqrt() - 1, N=len(_PREVIOUS_DETAIL))
    newest = (hurst - 0.5) / ((hurst + 0.5) * (2 * hurst).sqrt())
    return newest, terms @ hurst.new_tensor(_PREVIOUS_DETAIL)


def variance(hurst: Tensor, times: Tensor) -> Tensor:
    """Of Riemann-Liouville mBm."""
    return powers(times, 2 * hurst) * amplitude(hurst, 1.0) ** 2 / (2 * hurst)


def normals(like: Tensor, generator: torch.Generator | None, *shape: int) -> Tensor:
    """Drawn on the generator's device, so that one seed gives a CPU and a GPU the same noise."""
    device = like.device if generator is None else generator.device
    return torch.randn(shape, generator=generator, dtype=like.dtype, device=device).to(like.device)
