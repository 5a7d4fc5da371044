"""Where the grid filter puts its nodes.

They lie about one sd of a step's own noise apart, and are geometric near zero, where that sd
exceeds the variance itself.
"""

import math

import numpy as np

from noisefit.arrays import Floats
from noisefit.heston.model import Parameters
from noisefit.heston.priors import Prior
from noisefit.heston.variants import Extension

# Nodes to each unit of log variance, at a spacing of one.
_FEWEST_PER_LOG = 1.5
_MOST_PER_LOG = 500.0


def place_nodes(
    p: Parameters, returns: Floats, dt: float, prior: Prior, extension: Extension, spacing: float
) -> tuple[Floats, Floats]:
    """Variances and cell widths, up to ten times the series' volatility or its largest move."""
    squares = returns[~np.isnan(returns)] ** 2 / dt
    level = max(squares.sum() / max(len(squares), 1), math.exp(prior.log_v0_mean))
    top = max(100 * level, squares.max(initial=0.0))
    noise = math.sqrt((1 - p.rho**2) * dt)
    bottom = np.clip(7.4e-4 * (p.xi * noise) ** 2, 1e-9 * level, 1e-3 * level)

    def per_log(log_v: Floats) -> Floats:
        v = np.exp(log_v)
        with np.errstate(divide="ignore"):
            sds = np.sqrt(v) / (extension.local(p, v).xi * noise)
        return np.minimum(sds / -np.expm1(-sds / _FEWEST_PER_LOG), _MOST_PER_LOG)

    table = np.arange(math.log(bottom), math.log(top), 0.01)
    counted = 0.01 * np.cumulative_sum(per_log(table[:-1] + 0.005), include_initial=True)
    log_nodes = np.interp(np.arange(0, counted[-1], spacing), counted, table)
    nodes = np.exp(log_nodes)
    widths = nodes * spacing / per_log(log_nodes)
    widths[0] /= 1 - math.exp(-widths[0] / nodes[0])  # The lowest cell reaches down to zero.
    return nodes, widths
