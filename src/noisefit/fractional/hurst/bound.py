"""The least error that an unbiased estimator of H can have."""

import numpy as np
from scipy.linalg import solve, toeplitz

from noisefit.fractional.covariance import fgn_autocovariance

_STEP = 1e-5


def cramer_rao_sd(n: int, hurst: float) -> float:
    """The Cramér-Rao bound for n values of fGn with unknown mean and scale.

    A Gaussian mean is orthogonal to the covariance's parameters, so it does not enter the bound.
    """
    slope = fgn_autocovariance(n, hurst + _STEP) - fgn_autocovariance(n, hurst - _STEP)
    covariance = toeplitz(fgn_autocovariance(n, hurst))
    relative = solve(covariance, toeplitz(slope / (2 * _STEP)), assume_a="pos")
    return float(((np.sum(relative * relative.T) - np.trace(relative) ** 2 / n) / 2) ** -0.5)
