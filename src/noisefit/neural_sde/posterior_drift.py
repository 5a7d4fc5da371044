"""The latent SDE's posterior drift, and Euler's method for it as one differentiable operation."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from noisefit.neural_sde.equations import Grid
from noisefit.neural_sde.euler_loops import WIDTH, adjoint_steps, euler_steps


class PosteriorDrift(nn.Module):
    """(sin t, cos t, x), a ReLU layer and a tanh layer: one network for each observed path."""

    def __init__(self, paths: int) -> None:
        super().__init__()

        def uniform(columns: int, inputs: int) -> nn.Parameter:
            return nn.Parameter((2 * torch.rand(paths, WIDTH, columns) - 1) / math.sqrt(inputs))

        self.of_time, self.of_state = uniform(3, 3), uniform(1, 3)
        self.middle, self.middle_bias = uniform(WIDTH, WIDTH), uniform(1, WIDTH)
        self.last = nn.Parameter(torch.zeros(paths, 1, WIDTH))
        self.last_bias = nn.Parameter(torch.zeros(paths, 1, 1))

    def forward(self, time: Tensor, x: Tensor) -> Tensor:
        """At one `time`. `x` is (paths, samples)."""
        first = torch.addcmul(self._of_times(time.reshape(1)), self.of_state, x[:, None]).relu()
        second = torch.baddbmm(self.middle_bias, self.middle, first).tanh()
        return torch.baddbmm(self.last_bias, self.last, second)[:, 0]

    def solve(
        self, grid: Grid, start: Tensor, scale: Tensor, push: Tensor, brownian: Tensor, share: float
    ) -> tuple[Tensor, Tensor]:
        """What `euler_steps` gives, with gradients."""
        of_times = self._of_times(grid.times(start)[:-1]).mT
        layers = torch.cat([self.middle, self.middle_bias, self.of_state, self.last.mT], dim=2)
        inputs = (of_times, layers, self.last_bias.flatten(), scale, push, brownian, start)
        # A GPU would spend longer on starting each step's kernels than a processor on the step.
        path, squares = _Euler.apply(grid.step, share, *(t.cpu().contiguous() for t in inputs))
        return path.to(start.device), squares.to(start.device)

    def _of_times(self, times: Tensor) -> Tensor:
        return self.of_time @ torch.stack([times.sin(), times.cos(), torch.ones_like(times)])


class _Euler(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, step: float, share: float, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        arrays = [tensor.detach().numpy() for tensor in inputs]
        context.numbers = tuple(map(arrays[0].dtype.type, (step, share)))
        path, squares = map(torch.from_numpy, euler_steps(*context.numbers, *arrays))
        *network, _, push, brownian, _ = inputs
        context.save_for_backward(*network, push, brownian, path)
        return path, squares

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        arrays = [t.detach().contiguous().numpy() for t in (*context.saved_tensors, *gradients)]
        *others, of_start = map(torch.from_numpy, adjoint_steps(*context.numbers, *arrays))
        return None, None, *others, None, of_start
