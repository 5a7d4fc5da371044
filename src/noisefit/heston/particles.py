"""Particle filters for the variance, at fixed parameters.

Each gives an unbiased estimate of the likelihood. From noisiest to quietest:

bootstrap
    Draws the variance shock blindly, then weights by the return given that shock.
adapted
    Weights by g(r | v), then moves with f(v' | v, r), so no weight depends on the new draw.
lattice
    The adapted filter with particles sorted and resampled daily, and moved by a randomly
    shifted golden-ratio lattice in place of independent shocks.

A return that is NaN is unobserved.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numba
import numpy as np
from scipy.special import ndtri

from noisefit.arrays import Floats, Integers, Seed
from noisefit.checks import one_of, whole_number
from noisefit.heston.model import KERNELS, Kernel, Parameters, return_moments, step_moments
from noisefit.heston.priors import Prior

Scheme = Literal["adapted", "bootstrap", "lattice"]
SCHEMES: tuple[Scheme, ...] = ("adapted", "bootstrap", "lattice")
_BOOTSTRAP, _LATTICE = SCHEMES.index("bootstrap"), SCHEMES.index("lattice")
_GOLDEN = (math.sqrt(5) - 1) / 2
# SciPy's quantile function cannot be called from cached numba code, so it is tabulated.
_CELLS = 4096
_QUANTILES = ndtri(np.arange(_CELLS + 1) / _CELLS)


@dataclass(frozen=True)
class Filtered:
    """One run of a filter. Without `history`, the arrays hold the last price alone.

    Row t of `variances` and `weights` stands for v_t given the returns up to and including
    r_t; the last row has no return of its own. Particle i of row t + 1 descends from particle
    `ancestors[t, i]` of row t.
    """

    log_likelihood: float
    variances: Floats
    weights: Floats
    ancestors: Integers


def particle_filter(
    p: Parameters,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    particles: int = 2048,
    scheme: Scheme = "adapted",
    kernel: Kernel = "reflected",
    history: bool = False,
    seed: Seed = None,
) -> Filtered:
    """Filter `returns`. The log-likelihood is -inf if no particle can explain some return."""
    one_of("scheme", scheme, SCHEMES)
    one_of("kernel", kernel, KERNELS)
    whole_number("particles", particles, least=2)
    rng = np.random.default_rng(seed)
    return Filtered(
        *_filter(
            Parameters(*map(float, p)),
            np.array(returns, dtype=np.float64),
            float(dt),
            prior.sample_initial(particles, rng),
            SCHEMES.index(scheme),
            kernel == "killed",
            history,
            rng,
        )
    )


@numba.njit(cache=True, error_model="numpy")
def _filter(
    p: Parameters,
    returns: Floats,
    dt: float,
    v: Floats,
    scheme: int,
    killed: bool,
    history: bool,
    rng: np.random.Generator,
) -> tuple[float, Floats, Floats, Integers]:
    n = len(v)
    kept = len(returns) if history else 0
    variances, weights = np.zeros((kept + 1, n)), np.zeros((kept + 1, n))
    ancestors = np.zeros((kept, n), dtype=np.int64)
    w, moved, blind = np.full(n, 1 / n), np.empty(n), np.zeros(n)
    parents = np.arange(n)
    log_likelihood = 0.0
    for t, r in enumerate(returns):
        observed = not math.isnan(r)
        blindly = observed and scheme == _BOOTSTRAP
        if blindly:
            for i in range(n):
                blind[i] = rng.standard_normal()
        if observed:
            log_likelihood += _weigh(p, v, w, r, dt, blind, p.rho if blindly else 0.0)
            if not math.isfinite(log_likelihood):
                return -math.inf, variances, weights, ancestors
        if history:
            variances[t], weights[t] = v, w

        if scheme == _LATTICE:
            _resample(w, _rough_order(v), rng.random(), parents)
        elif np.sum(w * w) > 2 / n:
            _resample(w, np.arange(n), rng.random(), parents)
        else:
            parents[:] = np.arange(n)
        if history:
            ancestors[t] = parents

        shift = rng.random()
        for i in range(n):
            start = v[parents[i]]
            if scheme == _LATTICE:
                shock = normal_quantile((shift + _GOLDEN * i) % 1.0)
            elif blindly:
                mean, variance = return_moments(p, start, dt)
                explained = p.rho * (r - mean) / math.sqrt(variance)
                shock = (blind[parents[i]] - explained) / math.sqrt(1 - p.rho**2)
            else:
                shock = rng.standard_normal()
            mean, variance = step_moments(p, start, r, dt)
            moved[i] = mean + math.sqrt(variance) * shock
        if killed:
            w *= moved > 0
            survival = w.sum()
            if survival == 0:
                return -math.inf, variances, weights, ancestors
            log_likelihood += math.log(survival)
            w /= survival
        np.abs(moved, v)
    variances[-1], weights[-1] = v, w
    return log_likelihood, variances, weights, ancestors


@numba.njit(cache=True, error_model="numpy")
def _weigh(
    p: Parameters, v: Floats, w: Floats, r: float, dt: float, shocks: Floats, correlation: float
) -> float:
    """Multiply `w` by the return's density given `shocks`, normalise, and give the log mass."""
    exponents, sds = np.empty(len(v)), np.empty(len(v))
    largest = -math.inf
    for i in range(len(v)):
        mean, variance = return_moments(p, v[i], dt)
        sd = math.sqrt(variance)
        sds[i] = sd * math.sqrt(1 - correlation**2)
        exponents[i] = -0.5 * ((r - mean - correlation * sd * shocks[i]) / sds[i]) ** 2
        if w[i] > 0:
            largest = max(largest, exponents[i])
    # Without the shift, a crash day underflows every weight.
    for i in range(len(v)):
        if w[i] > 0:
            w[i] *= math.exp(exponents[i] - largest) / sds[i]
    total = w.sum()
    w /= total
    return math.log(total) + largest - 0.5 * math.log(2 * math.pi)


@numba.njit(cache=True)
def _resample(w: Floats, order: Integers, shift: float, parents: Integers) -> None:
    """Fill `parents` by systematic resampling along `order`, and level the weights."""
    n, j, covered = len(w), 0, w[order[0]]
    for i in range(n):
        while covered <= (shift + i) / n and j < n - 1:
            j += 1
            covered += w[order[j]]
        parents[i] = order[j]
    w[:] = 1 / n


@numba.njit(cache=True, error_model="numpy")
def _rough_order(v: Floats) -> Integers:
    """A counting sort by volatility. Any order is unbiased, and a rough one is quiet enough."""
    n, volatility = len(v), np.sqrt(v)
    lowest = volatility.min()
    bins = ((volatility - lowest) * ((n - 1) / (volatility.max() - lowest + 1e-300))).astype(
        np.int64
    )
    starts, order = np.zeros(n + 1, dtype=np.int64), np.empty(n, dtype=np.int64)
    for b in bins:
        starts[b + 1] += 1
    starts = np.cumsum(starts)
    for i, b in enumerate(bins):
        order[starts[b]] = i
        starts[b] += 1
    return order


@numba.njit(cache=True, error_model="numpy")
def normal_quantile(u: float) -> float:
    """Interpolated to 1e-4, and in the tails by Newton's method on the log probability."""
    tail = max(min(u, 1 - u), 1e-17)
    if tail > 0.005:
        cell = int(u * _CELLS)
        return _QUANTILES[cell] + (u * _CELLS - cell) * (_QUANTILES[cell + 1] - _QUANTILES[cell])
    x = -math.sqrt(-2 * math.log(tail))
    for _ in range(3):
        below = 0.5 * math.erfc(-x / math.sqrt(2))
        x -= math.log(below / tail) * below * math.sqrt(2 * math.pi) * math.exp(x * x / 2)
    return x if u < 0.5 else -x
