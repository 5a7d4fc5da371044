"""Riemann-Liouville noise from a few Markov states, differentiable in h."""

import math

import numpy as np
import torch
from torch import Tensor

from noisefit.neural_sde import hybrid


def markov_paths(hurst: Tensor, step: float, cells: Tensor, details: Tensor) -> Tensor:
    """B at steps 1 to n, from h at those steps and two `(n, paths)` sets of standard normals.

    The hybrid scheme's weights beyond the newest cell are fitted by geometric sequences. None
    grows, so any step is stable, and one is constant, so H = 1/2 is Brownian motion.
    """
    steps = len(hurst)
    rates = np.geomspace(0.3 / steps, 1.5, max(6, math.ceil(0.8 * math.log(15 * steps))))
    decays = np.exp(-np.r_[0, rates])
    lags = np.unique(np.geomspace(1, steps, 200).round()) + 1
    fit = hurst.new_tensor(np.linalg.pinv(decays ** (lags[:, None] - 2)))
    a, ends = hurst[:, None] + 0.5, hurst.new_tensor(lags)
    weights = (hybrid.powers(ends, a) - hybrid.powers(ends - 1, a)) / a @ fit.T

    # The states do not depend on h, so their scan needs no gradient.
    states = cells.new_zeros(steps, len(decays), cells.shape[1])
    kept = cells.new_tensor(decays)[:, None]
    for index in range(1, steps):
        states[index] = torch.addcmul(cells[index - 1], kept, states[index - 1])
    newest, previous = hybrid.details(hurst)
    earlier = torch.cat([torch.zeros_like(details[:1]), details[:-1]])
    total = (weights[:, None] @ states)[:, 0] + cells / a
    total = total + newest[:, None] * details + previous[:, None] * earlier
    return hybrid.amplitude(hurst, step)[:, None] * total
