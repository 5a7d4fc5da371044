"""Between bytes and the unbounded values that the model sees: y = logit(λ + (1 - 2λ) x)."""

import math

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.functional import logsigmoid

from noisefit.data.images import ImageSet
from noisefit.errors import InputError

_MARGIN = 0.05  # λ
SHADES = 256


def checked_images(images: ArrayLike) -> np.ndarray:
    """As uint8 (n, height, width, channels). Grey images may lack the last axis."""
    try:
        array = np.asarray(images)
    except ValueError:
        raise InputError("The images must all have one size.") from None
    return ImageSet(array[..., np.newaxis] if array.ndim == 3 else array).images


def as_batch(images: np.ndarray) -> Tensor:
    """A copy with PyTorch's order of axes."""
    return torch.from_numpy(images.copy()).permute(0, 3, 1, 2)


def to_logits(pixels: Tensor, within_shade: Tensor | float) -> Tensor:
    """`within_shade`, uniform on [0, 1), turns the bytes into values that have a density."""
    return torch.logit(_MARGIN + (1 - 2 * _MARGIN) * (pixels + within_shade) / SHADES)


def to_images(logits: Tensor) -> np.ndarray:
    shades = SHADES * (logits.sigmoid() - _MARGIN) / (1 - 2 * _MARGIN)
    return shades.clamp(0, SHADES - 1).byte().movedim(-3, -1).cpu().numpy()


def to_bits(log_density: Tensor, logits: Tensor) -> Tensor:
    """Bits for each byte of an image, from the density of its logits. Uniform bytes cost 8."""
    squashing = (logsigmoid(logits) + logsigmoid(-logits)).double().mean(dim=(1, 2, 3))
    nats = squashing - log_density / logits[0].numel() + math.log(SHADES / (1 - 2 * _MARGIN))
    return nats / math.log(2)
