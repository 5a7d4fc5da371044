"""Euler's method for scalar states, with gradients that need no graph along the steps."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def with_gradients(
    path: Tensor, start: Tensor, drift: Callable[[Tensor], Tensor], shocks: Tensor, step: float
) -> tuple[Tensor, Tensor]:
    """The solved `path` of x' = x + drift(x) step + shock and its drifts, made differentiable.

    `drift` acts elementwise on all steps at once. The first derivatives are those of stepping
    with autograd, but only a linear recursion runs step by step.
    """
    before = path[:-1].detach().requires_grad_()
    drifts = drift(before)
    (slopes,) = torch.autograd.grad(drifts, before, torch.ones_like(drifts), retain_graph=True)
    pushes = torch.cat([start[None], step * drifts + shocks])
    changes = _Propagated.apply(pushes, 1 + step * slopes)
    return path + changes, drifts + slopes * changes[:-1]


class _Propagated(torch.autograd.Function):
    """Zero, with the gradient of the recursion x[i + 1] = factors[i] x[i] + pushes[i + 1]."""

    @staticmethod
    def forward(context: Any, pushes: Tensor, factors: Tensor) -> Tensor:
        context.save_for_backward(factors)
        return torch.zeros_like(pushes)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        total = gradient.clone(memory_format=torch.contiguous_format)
        rows, factors = total.unbind(), context.saved_tensors[0].unbind()
        for index in reversed(range(len(factors))):
            rows[index].addcmul_(factors[index], rows[index + 1])
        return total, None
