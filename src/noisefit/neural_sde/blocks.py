"""The covariance of mBm's increments within blocks of a path, at a cost linear in its length.

Each block sees the hybrid scheme's unit cells, and before them cells that widen geometrically.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from noisefit.neural_sde import hybrid

_WIDENING = 1.5
_NEAREST_PAST, _FARTHEST_PAST, _PAST_CELLS = 1e-4, 1e3, 20  # in steps, and in whole paths


class Blocks(nn.Module):
    """Equal blocks of at most `longest` steps. To be equal, neighbours may share one step."""

    rows: Tensor
    edges: Tensor

    def __init__(self, steps: int, longest: int) -> None:
        super().__init__()
        count = math.ceil(steps / longest)
        length = math.ceil(steps / count)
        starts = np.linspace(0, steps - length, count).round()[:, None]
        reach = math.ceil(math.log(starts.max() + 1, _WIDENING))
        back = np.unique(np.ceil(_WIDENING ** np.arange(reach + 1)))[::-1]
        self.steps, rows = steps, starts + np.arange(length + 1)
        edges = np.hstack([starts - back, rows]).clip(0)
        self.register_buffer("rows", torch.tensor(rows).long(), persistent=False)
        self.register_buffer("edges", torch.tensor(edges), persistent=False)

    def covariance(self, hurst: Tensor, amplitude: Tensor, past: Tensor) -> Tensor:
        """(blocks, length, length), from h and the factor on B at times 0 to n, in unit steps.

        `past` weighs the noise from before time 0: 0 is Riemann-Liouville mBm, and for a
        constant h, 1 is standard fBm.
        """
        h, times, edges = hurst[self.rows], self.rows.to(hurst), self.edges[:, None]
        a = h[..., None] + 0.5
        # Cells before time 0 have no width and no weight.
        widths = edges.diff().clamp(min=1)
        cells = -hybrid.powers(times[..., None] - edges, a).diff() / (a * widths.sqrt())
        newest, previous = hybrid.details(h)
        details = nn.functional.pad((newest * (times > 0)).diag_embed(), (1, 0))
        details = details + nn.functional.pad((previous * (times > 1)).diag_embed(), (0, 1))
        weights = torch.cat([cells, details, past * past_weights(h, times, self.steps)], dim=-1)
        factor = (amplitude[self.rows, None] * weights).diff(dim=1)
        return factor @ factor.mT


def past_weights(hurst: Tensor, times: Tensor, steps: int) -> Tensor:
    """How a few normals, which stand for all noise before time 0, move the path at `times`."""
    ago = np.r_[0, np.geomspace(_NEAREST_PAST, _FARTHEST_PAST * steps, _PAST_CELLS)]
    edges, a = hurst.new_tensor(ago), hurst[..., None] + 0.5
    integrals = hybrid.powers(times[..., None] + edges, a) - hybrid.powers(edges, a)
    return integrals.diff() / (a * edges.diff().sqrt())
