"""DBPT's network, which turns independent noise into a whole trajectory.

A series is an image one row high, so one set of layers serves both.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from noisefit.surrogates.neural.stack import (
    Weights,
    as_maps,
    convolve,
    dense,
    from_maps,
    new_layer,
)

ENCODERS = ("dense", "pointwise")
DECODERS = ("deconvolution", "mlp", "transformer")
_HIDDEN, _NOISE_FEATURES, _HEADS = 64, 4, 2


@dataclass(frozen=True)
class Generator:
    """For `shape` (length,) or (height, width). The DBPT paper gives the depths, and no other size.

    `noise` is the length of the vector drawn at each index, or None for one value in each cell of
    the coarsest grid. `width` counts channels, and `reach` is the side of the first block's kernel.
    """

    shape: tuple[int, ...]
    channels: int
    encoder: str
    decoder: str
    noise: int | None = None
    width: int | None = None
    reach: int | None = None

    @property
    def _is_image(self) -> bool:
        return len(self.shape) == 2

    @property
    def _blocks(self) -> int:
        return 2 if self._is_image else 3

    @property
    def _width(self) -> int:
        return self.width or (16 if self._is_image else 8)

    @property
    def _size(self) -> tuple[int, ...]:
        return self.shape if self._is_image else (1, *self.shape)

    @property
    def _patch(self) -> tuple[int, int]:
        """The outputs for each cell of the coarse grid."""
        return (2**self._blocks if self._is_image else 1, 2**self._blocks)

    @property
    def _coarse(self) -> tuple[int, ...]:
        return tuple(-(-size // patch) for size, patch in zip(self._size, self._patch, strict=True))

    def start(self, rng: np.random.Generator) -> Weights:
        layers = self._encoder_layers() | self._decoder_layers()
        return {
            key: weight
            for name, sizes in layers.items()
            for key, weight in new_layer(name, rng, *sizes).items()
        }

    @property
    def noise_shape(self) -> tuple[int, ...]:
        """Of the standard normals behind one trajectory."""
        if self.noise is None:
            return (*self._coarse, 1)
        return (*(c * p for c, p in zip(self._coarse, self._patch, strict=True)), self.noise)

    def transform(self, weights: Weights, noise: Tensor) -> Tensor:
        """From `(members, draws, *noise_shape)` to `(members, draws, grid points, channels)`."""
        decode = {"deconvolution": self._deconvolve, "mlp": self._mlp, "transformer": self._attend}
        whole = decode[self.decoder](weights, self._encode(weights, noise))
        return whole[:, :, : self._size[0], : self._size[1]].flatten(2, 3)

    def _encoder_layers(self) -> dict[str, tuple[int, ...]]:
        cells = math.prod(self._coarse) if self.encoder == "dense" else 1
        if not self._is_image:
            return {"code": (cells * (self.noise or 1), cells * self._width)}
        hidden = _HIDDEN if self.noise is None else self._width
        return {
            "noise": (self.noise or 1, _NOISE_FEATURES, 3, 3),
            "hidden": (cells * _NOISE_FEATURES, hidden),
            "code": (hidden, cells * self._width),
        }

    def _decoder_layers(self) -> dict[str, tuple[int, ...]]:
        width, blocks = self._width, range(self._blocks)
        layers: dict[str, tuple[int, ...]]
        if self.decoder == "deconvolution":
            kernel, last = ((5, 5), (3, 3)) if self._is_image else ((1, 15), (1, 15))
            layers = {f"block{block}": (width, width, *kernel) for block in blocks}
            if self.reach:
                layers["block0"] = (width, width, self.reach if self._is_image else 1, self.reach)
            return layers | {"output": (width, self.channels, *last)}
        if self.decoder == "mlp":
            inputs = [math.prod(self._coarse) * width] + [_HIDDEN] * (self._blocks - 1)
            layers = {f"block{block}": (inputs[block], _HIDDEN) for block in blocks}
            return layers | {"output": (_HIDDEN, math.prod(self._size) * self.channels)}
        parts = {
            "attend": (width, 3 * width),
            "merge": (width, width),
            "widen": (width, _HIDDEN),
            "narrow": (_HIDDEN, width),
        }
        layers = {f"{part}{block}": sizes for block in blocks for part, sizes in parts.items()}
        return layers | {"output": (width, math.prod(self._patch) * self.channels)}

    def _encode(self, weights: Weights, noise: Tensor) -> Tensor:
        x = noise
        if self._is_image:
            x = _activated(from_maps(convolve(weights, "noise", as_maps(x)), len(noise)))
        if self.encoder == "dense":
            x = x.flatten(2)
        if self._is_image:
            x = _activated(dense(weights, "hidden", x))
        code = _activated(dense(weights, "code", x)).reshape(*noise.shape[:-1], self._width)
        if self.noise is None:
            return code
        # The encoder's output has the trajectory's size, yet the decoder enlarges its input.
        return from_maps(functional.avg_pool2d(as_maps(code), self._patch), len(code))

    def _deconvolve(self, weights: Weights, code: Tensor) -> Tensor:
        maps, factor = as_maps(code), (2.0 if self._is_image else 1.0, 2.0)
        for block in range(self._blocks):
            maps = functional.interpolate(maps, scale_factor=factor, mode="bilinear")
            maps = _activated(convolve(weights, f"block{block}", maps))
        return from_maps(convolve(weights, "output", maps), len(code))

    def _mlp(self, weights: Weights, code: Tensor) -> Tensor:
        x = code.flatten(2)
        for block in range(self._blocks):
            x = _activated(dense(weights, f"block{block}", x))
        return dense(weights, "output", x).unflatten(2, (*self._size, self.channels))

    def _attend(self, weights: Weights, code: Tensor) -> Tensor:
        """Each coarse cell is a token with a sinusoidal position, and yields its patch."""
        x = code.flatten(2, 3)
        frequencies = torch.logspace(0, -2, self._width // 2, device=x.device)
        angles = torch.arange(x.shape[2], device=x.device)[:, None] * frequencies
        x = x + torch.cat([angles.sin(), angles.cos()], dim=1)
        for block in range(self._blocks):
            roles = dense(weights, f"attend{block}", _normalised(x)).unflatten(3, (3, _HEADS, -1))
            query, key, value = roles.flatten(0, 1).permute(2, 0, 3, 1, 4)
            heads = functional.scaled_dot_product_attention(query, key, value)
            x = x + dense(weights, f"merge{block}", heads.transpose(1, 2).reshape(x.shape))
            wide = _activated(dense(weights, f"widen{block}", _normalised(x)))
            x = x + dense(weights, f"narrow{block}", wide)
        patches = dense(weights, "output", x).reshape(*code.shape[:-1], *self._patch, -1)
        return patches.transpose(3, 4).flatten(4, 5).flatten(2, 3)


def _activated(x: Tensor) -> Tensor:
    return functional.leaky_relu(x, 0.2)


def _normalised(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:])
