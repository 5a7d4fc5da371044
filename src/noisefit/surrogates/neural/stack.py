"""Many small networks of one shape, trained side by side as one.

A network is a function of a dictionary of weights. Every weight has a leading axis with one entry
for each member of the stack, and no operation mixes members. Each member draws from its own random
generator, so what it learns does not depend on its neighbours.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.fft import next_fast_len
from torch import Tensor, nn
from torch.nn import functional

from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.neural_sde.training import Adam, Batch, train

# With larger kernels, PyTorch's own convolution can be thirty times slower than an FFT.
_WIDEST_DIRECT, _LONGEST_DIRECT = 13, 63
_VALUES_AT_ONCE, _MOST_STEPS_AT_ONCE = 100_000, 100  # of one member's noise

Weights = dict[str, Tensor]


def tensor(values: ArrayLike, device: torch.device | str = "cpu") -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32, device=device)


def noise(
    rngs: Sequence[np.random.Generator],
    device: torch.device,
    *shape: int,
    draw: Callable[..., Tensor] = torch.randn,
) -> Iterator[Tensor]:
    """`(members, *shape)` for each step of training, drawn on the device for many steps at once."""
    sources = [torch.Generator(device).manual_seed(int(rng.integers(2**62))) for rng in rngs]
    size = (min(1 + _VALUES_AT_ONCE // math.prod(shape), _MOST_STEPS_AT_ONCE), *shape)
    while True:
        yield from torch.stack([draw(size, generator=g, device=device) for g in sources], dim=1)


def new_layer(
    name: str, rng: np.random.Generator, inputs: int, outputs: int, *kernel: int
) -> Weights:
    """A dense layer, or with `kernel` a convolution, drawn as PyTorch draws its own."""
    bound = 1 / math.sqrt(inputs * math.prod(kernel))
    shape = (outputs, inputs, *kernel) if kernel else (inputs, outputs)
    return {
        f"{name}.weight": tensor(rng.uniform(-bound, bound, (1, *shape))),
        f"{name}.bias": tensor(rng.uniform(-bound, bound, (1, outputs))),
    }


def dense(weights: Weights, name: str, x: Tensor) -> Tensor:
    """From `(members, ..., inputs)` to `(members, ..., outputs)`."""
    rows = x.reshape(len(x), -1, x.shape[-1])
    found = torch.baddbmm(weights[f"{name}.bias"][:, None], rows, weights[f"{name}.weight"])
    return found.reshape(*x.shape[:-1], found.shape[-1])


def convolve(weights: Weights, name: str, maps: Tensor) -> Tensor:
    """One grouped convolution of `as_maps` output, padded with zeros to keep its size."""
    kernels, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
    if min(kernels.shape[-2:]) > _WIDEST_DIRECT or kernels.shape[-1] > _LONGEST_DIRECT:
        return _convolve_by_fft(kernels, maps) + bias.reshape(-1, 1, 1)
    padding = [size // 2 for size in kernels.shape[-2:]]
    return functional.conv2d(
        maps, kernels.flatten(0, 1), bias.flatten(), padding=padding, groups=len(kernels)
    )


def _convolve_by_fft(kernels: Tensor, maps: Tensor) -> Tensor:
    (height, width), (up, left) = maps.shape[-2:], (side // 2 for side in kernels.shape[-2:])
    size = [next_fast_len(max(n + k, 2 * k + 1), True) for n, k in ((height, up), (width, left))]
    spectra = torch.fft.rfft2(maps, size).unflatten(1, (len(kernels), 1, -1))
    products = (spectra * torch.fft.rfft2(kernels.flip(-1, -2), size)).sum(dim=3).flatten(1, 2)
    whole = torch.fft.irfft2(products, size)[..., up : up + height, left : left + width]
    return whole.contiguous(memory_format=torch.channels_last)


def as_maps(x: Tensor) -> Tensor:
    """From `(members, draws, height, width, channels)` to `(draws, members * channels, ...)`.

    Channels come last in memory: without that, grouped convolutions gain little over a loop.
    """
    return x.permute(1, 2, 3, 0, 4).flatten(3).contiguous().permute(0, 3, 1, 2)


def from_maps(maps: Tensor, members: int) -> Tensor:
    return maps.unflatten(1, (members, -1)).permute(1, 0, 3, 4, 2)


def train_stack(
    starts: Sequence[Weights],
    losses: Callable[[Weights, Batch], Tensor],
    batches: Iterable[Batch],
    rate: Callable[[int], float],
    steps: int,
    device: torch.device,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> list[Weights]:
    """Adam on each member's own loss, which takes its randomness from the step's batch."""
    weights = {
        name: nn.Parameter(torch.cat([one[name] for one in starts]).to(device))
        for name in starts[0]
    }
    train(
        nn.ParameterList(weights.values()),
        lambda step, batch: losses(dict(weights), batch).sum(),
        batches,
        Adam(rate),
        steps=steps,
        checkpoint=checkpoint,
        save_last=False,  # a job may hold thousands of brief trainings
    )
    return [
        {name: weight.detach()[[member]] for name, weight in weights.items()}
        for member in range(len(starts))
    ]
