"""Our dense variant of the deconvolution-based process transformation (DBPT).

`dbpt_pointwise` is the model as "Noise-to-Process Transformation" describes it.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from noisefit.core.arrays import Floats
from noisefit.core.checkpoints import Checkpoint
from noisefit.core.checks import one_of, positive_number, whole_number
from noisefit.core.devices import gpu_arithmetic
from noisefit.core.errors import InputError
from noisefit.surrogates.base import State
from noisefit.surrogates.neural.base import Neural
from noisefit.surrogates.neural.generator import DECODERS, ENCODERS, Generator
from noisefit.surrogates.neural.stack import Weights, noise, tensor, train_stack
from noisefit.surrogates.observations import Observations

MAX_GRID, MAX_PIXELS = 2048, 256 * 256
_POINTS_PER_DRAW = 20_000


@dataclass(frozen=True, kw_only=True)
class DBPT(Neural):
    """A generator of whole trajectories, trained on the squared error at the seen points.

    That loss rewards zero variance, so the spread is only what training has not yet removed:
    it shrinks as `steps` grow, and is too narrow. `dbpt_calibrated` corrects it.

    encoder: "dense", which can tell positions apart, or "pointwise".
    decoder: "deconvolution", or the DBPT paper's ablations "mlp" and "transformer".
    keep: the chance that a seen point enters a step's loss (the DBPT paper's Bernoulli mask).
    grid: the generator's points along a series; by default one for each row, up to 2,048.
        Times between them are read by linear interpolation.
    """

    draws: ClassVar[tuple[int, int]] = (4, 2)
    """Of the noise in each step, for a series and for an image."""
    steps: int = 200
    image_steps: int = 300
    learning_rate: float = 1e-3
    encoder: str = "dense"
    decoder: str = "deconvolution"
    keep: float = 1.0
    grid: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        whole_number("image_steps", self.image_steps)
        one_of("encoder", self.encoder, ENCODERS)
        one_of("decoder", self.decoder, DECODERS)
        if positive_number("keep", self.keep) > 1:
            raise InputError(f"`keep` is a probability, so it cannot be {self.keep}.")
        if self.grid is not None and whole_number("grid", self.grid, least=2) > MAX_GRID:
            raise InputError(f"`grid` can be {MAX_GRID:,} at most, not {self.grid:,}.")

    def stack_key(self, data: Observations) -> Hashable:
        return data.values.shape

    def learn_stack(
        self, batch: list[Observations], rngs: list[np.random.Generator], checkpoint: Checkpoint
    ) -> list[Weights]:
        device, is_image = self.processor, len(batch[0].shape) == 2
        generator = self._generator(batch[0])
        starts = [generator.start(rng) for rng in rngs]
        sample, draws = self._sampler(batch), self.draws[is_image]
        targets = tensor([np.nan_to_num(data.values) for data in batch], device).flatten(1, -2)
        shares = tensor([data.seen.ravel() / data.seen.sum() for data in batch], device)

        noises = noise(rngs, device, draws, *generator.noise_shape)
        lots = noise(rngs, device, draws, shares.shape[1], draw=torch.rand)
        batches = (
            (z, (next(lots) < self.keep) / self.keep if self.keep < 1 else 1) for z in noises
        )

        def losses(weights: Weights, drawn: tuple[Tensor, Tensor | int]) -> Tensor:
            errors = (sample(weights, drawn[0]) - targets[:, None]).square().sum(dim=-1)
            return ((errors * drawn[1]).mean(dim=1) * shares).sum(dim=1)

        steps = self.image_steps if is_image else self.steps
        return train_stack(
            starts, losses, batches, lambda step: self.learning_rate, steps, device, checkpoint
        )

    def draw(
        self, state: State, data: Observations, paths: int, rng: np.random.Generator
    ) -> Floats:
        weights, sample = self.weights_of(state), self._sampler([data])
        most = max(1, _POINTS_PER_DRAW // data.seen.size)
        shape, parts = self._generator(data).noise_shape, []
        with gpu_arithmetic(self.processor):
            for done in range(0, paths, most):
                z = rng.standard_normal((1, min(most, paths - done), *shape), dtype=np.float32)
                parts.append(sample(weights, tensor(z, self.processor))[0].cpu().numpy())
        return np.concatenate(parts, dtype=float).reshape(paths, *data.values.shape)

    def _generator(self, data: Observations) -> Generator:
        shape = data.shape
        if len(shape) == 1:
            shape = (self.grid or min(shape[0], MAX_GRID),)
        elif math.prod(shape) > MAX_PIXELS:
            raise InputError(f"DBPT fits up to {MAX_PIXELS:,} pixels, not {math.prod(shape):,}.")
        return Generator(shape, data.channels, self.encoder, self.decoder)

    def _sampler(self, batch: list[Observations]) -> Callable[[Weights, Tensor], Tensor]:
        """From noise to draws at the data's own points, `(members, draws, points, channels)`."""
        generator, device = self._generator(batch[0]), self.processor
        if len(generator.shape) == 2:
            return generator.transform
        last = generator.shape[0] - 1
        places = np.array([data.axes[0] * last for data in batch])[:, None, :, None]
        below = np.minimum(np.floor(places), last - 1)
        index, share = tensor(below, device).long(), tensor(places - below, device)

        def sample(weights: Weights, z: Tensor) -> Tensor:
            grid = generator.transform(weights, z)
            return grid.take_along_dim(index, 2).lerp(grid.take_along_dim(index + 1, 2), share)

        return sample
