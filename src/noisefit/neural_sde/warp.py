"""The Lamperti transform z = ∫ dx / g(x), which makes the noise of dX = f dt + g dB additive."""

from typing import NamedTuple

import torch
from torch import Tensor

_TINY = 1e-6


class Warp(NamedTuple):
    """g takes these positive `values` at the `knots`, and is linear between and beyond them.

    So g(x) = βx is exact. Where g would reach 0, z is infinite, and no path gets there.
    """

    knots: Tensor
    values: Tensor

    def diffusion(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """g and its slope."""
        piece = _piece(self.knots, x)
        slope = self._slopes()[piece]
        return self.values[piece] + slope * (x - self.knots[piece]), slope

    def forward(self, x: Tensor) -> Tensor:
        piece = _piece(self.knots, x)
        return self._images()[piece] + self._rise(piece, x - self.knots[piece])

    def inverse(self, z: Tensor) -> Tensor:
        images = self._images()
        piece = _piece(images, z)
        rise = z - images[piece]
        growth = self._slopes()[piece] * rise
        small = growth.abs() < _TINY
        safe = growth.where(~small, 1)
        ratio = torch.where(small, 1 + growth / 2, safe.expm1() / safe)
        return self.knots[piece] + self.values[piece] * rise * ratio

    def _slopes(self) -> Tensor:
        return self.values.diff() / self.knots.diff()

    def _images(self) -> Tensor:
        pieces = torch.arange(len(self.knots) - 1, device=self.knots.device)
        rises = self._rise(pieces, self.knots.diff())
        return torch.cat([rises.new_zeros(1), rises.cumsum(0)])

    def _rise(self, piece: Tensor, distance: Tensor) -> Tensor:
        straight = distance / self.values[piece]
        growth = self._slopes()[piece] * straight
        small = growth.abs() < _TINY
        safe = growth.where(~small, 1)
        return straight * torch.where(small, 1 - growth / 2, safe.log1p() / safe)


def _piece(knots: Tensor, x: Tensor) -> Tensor:
    return torch.bucketize(x.detach().contiguous(), knots[1:-1].detach())
