"""Particle filters for the variance, at fixed parameters, under Euler's kernels.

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

import numpy as np
from scipy.special import ndtri

from noisefit.core.arrays import Floats, Integers, Seed
from noisefit.core.checks import one_of, whole_number
from noisefit.core.compiled import compiled, compiled_with
from noisefit.core.simd import LOG2_E, exp2
from noisefit.heston.model import EULER_KERNELS, Kernel, Parameters, return_moments, step_moments
from noisefit.heston.priors import Prior

Scheme = Literal["adapted", "bootstrap", "lattice"]
SCHEMES: tuple[Scheme, ...] = ("adapted", "bootstrap", "lattice")
_BOOTSTRAP, _LATTICE = SCHEMES.index("bootstrap"), SCHEMES.index("lattice")
_GOLDEN = (math.sqrt(5) - 1) / 2
# SciPy's quantile function cannot be called from cached numba code, so it is tabulated.
_CELLS = 4096
_QUANTILES = ndtri(np.arange(_CELLS + 1) / _CELLS)
_INFINITY_BITS, _ALL_BUT_SIGN = int(np.float64(math.inf).view(np.int64)), 2**63 - 1
_UNDERFLOW = -900.0
# All of fast maths that keeps NaN and infinity. These and what they call avoid `**`, whose rounding
# would depend on what numba had compiled before.
_vectorised = compiled_with(fastmath={"arcp", "contract", "reassoc"})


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
    one_of("kernel", kernel, EULER_KERNELS)
    whole_number("particles", particles, least=2)
    rng = np.random.default_rng(seed)
    return Filtered(
        *_filter(
            Parameters(*map(float, p)),
            np.array(returns, dtype=np.float64),
            float(dt),
            prior.sample_initial(particles, rng, given=p),
            SCHEMES.index(scheme),
            kernel == "killed",
            history,
            rng,
        )
    )


@compiled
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
    w, starts, shocks, blind = np.full(n, 1 / n), np.empty(n), np.empty(n), np.zeros(n)
    parents, in_order, scratch = np.arange(n), np.arange(n), np.empty((2, n))
    log_likelihood = 0.0
    for t, r in enumerate(returns):
        observed = not math.isnan(r)
        blindly = observed and scheme == _BOOTSTRAP
        if blindly:
            for i in range(n):
                blind[i] = rng.standard_normal()
        if observed:
            log_likelihood += _weigh(p, v, w, r, dt, blind, p.rho if blindly else 0.0, scratch)
            if not math.isfinite(log_likelihood):
                return -math.inf, variances, weights, ancestors
        if history:
            _record(v, w, variances[t], weights[t])

        origins = in_order
        if scheme == _LATTICE or _sum_of_squares(w) > 2 / n:
            _resample(w, _rough_order(v) if scheme == _LATTICE else in_order, rng.random(), parents)
            origins = parents
        for i in range(n):
            starts[i] = v[np.uint64(origins[i])]
        for i in range(n if history else 0):
            ancestors[t, i] = origins[i]

        shift = rng.random()
        if scheme == _LATTICE:
            for i in range(n):
                point = shift + _GOLDEN * i
                shocks[i] = normal_quantile(point - math.floor(point))
        elif blindly:
            for i in range(n):
                mean, variance = return_moments(p, starts[i], dt)
                explained = p.rho * (r - mean) / math.sqrt(variance)
                shocks[i] = (blind[origins[i]] - explained) / math.sqrt(1 - p.rho**2)
        else:
            for i in range(n):
                shocks[i] = rng.standard_normal()
        survival = _move(p, starts, shocks, r, dt, killed, v, w)
        if survival == 0:
            return -math.inf, variances, weights, ancestors
        log_likelihood += math.log(survival)
    _record(v, w, variances[-1], weights[-1])
    return log_likelihood, variances, weights, ancestors


@_vectorised
def _record(v: Floats, w: Floats, variances: Floats, weights: Floats) -> None:
    for i in range(len(v)):
        variances[i], weights[i] = v[i], w[i]


@_vectorised
def _sum_of_squares(w: Floats) -> float:
    total = 0.0
    for i in range(len(w)):
        total += w[i] * w[i]
    return total


@_vectorised
def _normalise(w: Floats) -> float:
    total = 0.0
    for i in range(len(w)):
        total += w[i]
    for i in range(len(w)):
        w[i] /= total
    return total


@_vectorised
def _weigh(
    p: Parameters,
    v: Floats,
    w: Floats,
    r: float,
    dt: float,
    shocks: Floats,
    correlation: float,
    scratch: Floats,
) -> float:
    """Multiply `w` by the return's density given `shocks`, normalise, and give the log mass."""
    squares, precisions = scratch[0], scratch[1]
    unexplained = 1 - correlation * correlation
    for i in range(len(v)):
        mean, variance = return_moments(p, v[i], dt)
        precisions[i] = 1 / math.sqrt(variance * unexplained)
        z = (r - mean) * precisions[i] - correlation / math.sqrt(unexplained) * shocks[i]
        squares[i] = z * z if w[i] > 0 else math.inf
    # Without the shift, a crash day underflows every weight. Positive floats sort as their bits
    # do, and the least of integers is the only one that vectorises.
    bits, lowest = squares.view(np.int64), _INFINITY_BITS
    for i in range(len(v)):
        lowest = min(lowest, bits[i] & _ALL_BUT_SIGN)
    shift = np.int64(lowest).view(np.float64)
    for i in range(len(v)):
        exponent = 0.5 * LOG2_E * (shift - squares[i])
        w[i] = w[i] * exp2(exponent) * precisions[i] if exponent > _UNDERFLOW else 0.0
    return math.log(_normalise(w)) - 0.5 * (shift + math.log(2 * math.pi))


@_vectorised
def _move(
    p: Parameters,
    starts: Floats,
    shocks: Floats,
    r: float,
    dt: float,
    killed: bool,
    v: Floats,
    w: Floats,
) -> float:
    """Set `v` to the steps from `starts`, and give the share of the weight that survives."""
    for i in range(len(v)):
        mean, variance = step_moments(p, starts[i], r, dt)
        moved = mean + math.sqrt(variance) * shocks[i]
        v[i], w[i] = abs(moved), 0.0 if killed and moved <= 0 else w[i]
    return _normalise(w) if killed else 1.0


@compiled
def _resample(w: Floats, order: Integers, shift: float, parents: Integers) -> None:
    """Fill `parents` by systematic resampling along `order`, and level the weights.

    Counting the parents that end before each child avoids a branch that no processor can predict.
    """
    n, covered = len(w), 0.0
    for i in range(n):
        parents[i] = 0
    for j in range(n - 1):
        covered += w[np.uint64(order[j])]
        first_after = math.ceil(covered * n - shift)
        if first_after < n:
            parents[np.uint64(first_after)] += 1
    ended = 0
    for i in range(n):
        ended += parents[i]
        parents[i], w[i] = order[np.uint64(ended)], 1 / n


@compiled
def _rough_order(v: Floats) -> Integers:
    """A counting sort by volatility. Any order is unbiased, and a rough one is quiet enough."""
    n, lowest, highest = len(v), v[0], v[0]
    for value in v:
        lowest, highest = min(lowest, value), max(highest, value)
    lowest, highest = math.sqrt(lowest), math.sqrt(highest)
    scale = (n - 1) / (highest - lowest + 1e-300)
    bins, order = np.empty(n, dtype=np.int64), np.empty(n, dtype=np.int64)
    starts = np.zeros(n + 1, dtype=np.int64)
    for i in range(n):
        bins[i] = int((math.sqrt(v[i]) - lowest) * scale)
    for b in bins:
        starts[b + 1] += 1
    for i in range(n):
        starts[i + 1] += starts[i]
    for i, b in enumerate(bins):
        order[starts[b]] = i
        starts[b] += 1
    return order


@compiled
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
