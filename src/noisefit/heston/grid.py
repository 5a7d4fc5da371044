"""The grid filter: the likelihood by quadrature over the variance, free of Monte Carlo noise.

Only nodes that carry weight are visited. A return that is NaN is unobserved.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from noisefit.arrays import Floats, Integers, Seed
from noisefit.checks import one_of
from noisefit.heston.model import KERNELS, Kernel, Parameters, step_moments
from noisefit.heston.nodes import place_nodes
from noisefit.heston.priors import Prior
from noisefit.heston.shocks import Mixture
from noisefit.heston.variants import PLAIN, Extension

_VECTORISE = {"arcp", "contract", "reassoc"}  # Fast maths that keeps NaN and infinity.


class Resolution(NamedTuple):
    """Node spacing and a step's reach, both in sds of the step, and the least weight kept."""

    spacing: float = 1.2
    reach: float = 5.0
    cutoff: float = 1e-9


STANDARD = Resolution()


class Filtered(NamedTuple):
    """One run of the filter. Entries `offsets[t]:offsets[t + 1]` of the last three are for v_t.

    `predicted` weighs `variances` given the returns before r_t, and `updated` given r_t too.
    `log_scores[t]` is the log predictive density of r_t. The last step has no return, and its
    score is the log of the mass that the killed kernel left.
    """

    log_scores: Floats
    offsets: Integers
    variances: Floats
    predicted: Floats
    updated: Floats


def grid_filter(
    p: Parameters,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    kernel: Kernel = "reflected",
    extension: Extension = PLAIN,
    resolution: Resolution = STANDARD,
    history: bool = True,
) -> Filtered:
    """Filter `returns`. Without `history`, only the scores are kept."""
    one_of("kernel", kernel, KERNELS)
    p, returns = Parameters(*map(float, p)), np.array(returns, dtype=np.float64)
    nodes, widths = place_nodes(p, returns, dt, prior, extension, resolution.spacing)
    log_start = prior.log_initial_density(nodes) + np.log(widths)
    start = np.exp(log_start - log_start.max())
    return Filtered(
        *_filter(
            p,
            returns,
            float(dt),
            nodes,
            widths,
            extension.local(p, nodes).xi,
            start / start.sum(),
            _densities(p, nodes, dt, extension.mixture),
            float(resolution.reach),
            resolution.cutoff,
            kernel == "killed",
            history,
        )
    )


def log_likelihood(
    p: Parameters,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    kernel: Kernel = "reflected",
    extension: Extension = PLAIN,
    resolution: Resolution = STANDARD,
) -> float:
    """The log density of all returns, with the variance path integrated out."""
    run = grid_filter(
        p,
        returns,
        dt,
        prior,
        kernel=kernel,
        extension=extension,
        resolution=resolution,
        history=False,
    )
    return float(run.log_scores.sum())


def sample_paths(
    run: Filtered,
    p: Parameters,
    returns: Floats,
    dt: float,
    paths: int,
    *,
    kernel: Kernel = "reflected",
    seed: Seed = None,
) -> Floats:
    """`(paths, returns + 1)` draws of the variance given all returns, by backward sampling."""
    return _backward(
        Parameters(*map(float, p)),
        np.array(returns, dtype=np.float64),
        float(dt),
        run.offsets,
        run.variances,
        run.updated,
        kernel == "killed",
        np.random.default_rng(seed).random((len(returns) + 1, paths)),
    )


def _densities(p: Parameters, nodes: Floats, dt: float, mixture: Mixture) -> Floats:
    """`(nodes, components, 3)`: g(r | v) is the sum of c exp(-b (r - a)^2) over its (a, b, c)."""
    mean, variance = mixture.return_moments(p, nodes[:, None], dt)
    height = mixture.probability / np.sqrt(2 * math.pi * variance)
    return np.stack([mean, 0.5 / variance, height], axis=-1)


@numba.njit(cache=True, error_model="numpy", fastmath=_VECTORISE)
def _filter(
    p: Parameters,
    returns: Floats,
    dt: float,
    nodes: Floats,
    widths: Floats,
    local_xi: Floats,
    a: Floats,
    densities: Floats,
    reach: float,
    cutoff: float,
    killed: bool,
    history: bool,
) -> tuple[Floats, Integers, Floats, Floats, Floats]:
    n, steps = len(nodes), len(returns)
    log_scores, offsets = np.zeros(steps + 1), np.zeros(steps + 2, dtype=np.int64)
    kept = np.empty((n + 64 * steps if history else 0, 3))
    w, row = np.empty(n), np.empty(n)
    first, last = 0, n - 1
    for t in range(steps + 1):
        r = returns[t] if t < steps else math.nan
        live = slice(first, last + 1)
        log_scores[t] = _weigh(r, densities[live], a[live], w[live])
        if not math.isfinite(log_scores[t]):
            log_scores[t] = -math.inf
            break
        if history:
            offsets[t + 1] = offsets[t] + last + 1 - first
            if offsets[t + 1] > len(kept):
                kept = np.concatenate((kept, kept))
            for i in range(first, last + 1):
                entry = offsets[t] + i - first
                kept[entry, 0], kept[entry, 1], kept[entry, 2] = nodes[i], a[i], w[i]
        a[live] = 0.0

        low = high = first
        rows, first, last = range(first, last + 1), n - 1, 0
        for i in rows:
            if w[i] < cutoff:
                continue
            local = Parameters(p.mu, p.kappa, p.theta, local_xi[i], p.rho)
            mean, variance = step_moments(local, nodes[i], r, dt)
            centre, span, rate = abs(mean), reach * math.sqrt(variance), 0.5 / variance
            # Neighbouring rows have neighbouring bands, so walking beats searching.
            while low < n - 1 and nodes[low + 1] <= centre - span:
                low += 1
            while low > 0 and nodes[low] > centre - span:
                low -= 1
            while high > low and nodes[high - 1] >= centre + span:
                high -= 1
            while high < n - 1 and nodes[high] < centre + span:
                high += 1
            first, last = min(first, low), max(last, high)
            band = range(np.uint64(low), np.uint64(high + 1))  # Unsigned: no wraparound checks.
            total = 0.0
            for j in band:
                row[j] = widths[j] * _decay(rate * (nodes[j] - centre) ** 2)
                total += row[j]
            lost = killed and mean < 0
            if centre < span:
                for j in band:
                    mirror = widths[j] * _decay(rate * (nodes[j] + centre) ** 2)
                    total += mirror
                    row[j] = mirror if lost else row[j] if killed else row[j] + mirror
            elif lost:
                continue
            if total < 1e-250:  # The step is far narrower than a cell, or lands above the grid.
                a[low] += w[i]
                continue
            share = w[i] / total
            for j in band:
                a[j] += share * row[j]
    kept = kept[: offsets.max()]
    return log_scores, offsets, kept[:, 0].copy(), kept[:, 1].copy(), kept[:, 2].copy()


@numba.njit(cache=True, error_model="numpy", fastmath=_VECTORISE)
def _decay(x: float) -> float:
    """exp(-x) in arithmetic that vectorises. Its relative error at five sds is 4e-6."""
    y = x / 64
    return 1 / (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y / 120))))) ** 64


@numba.njit(cache=True, error_model="numpy", fastmath=_VECTORISE)
def _weigh(r: float, densities: Floats, a: Floats, w: Floats) -> float:
    """Set `w` to `a` times the return's density, normalised, and give the log of its mass."""
    shift = 0.0
    w[:] = a
    if not math.isnan(r):
        # The top node explains a crash best. Without its exponent taken out, all would underflow.
        shift = math.inf
        for top in densities[-1]:
            shift = min(shift, top[1] * (r - top[0]) ** 2)
        for i in range(len(a)):
            density = 0.0
            for k in range(densities.shape[1]):
                exponent = shift - densities[i, k, 1] * (r - densities[i, k, 0]) ** 2
                density += densities[i, k, 2] * math.exp(exponent)
            w[i] *= density
    total = w.sum()
    w /= total
    return math.log(total) - shift


@numba.njit(cache=True, error_model="numpy")
def _backward(
    p: Parameters,
    returns: Floats,
    dt: float,
    offsets: Integers,
    variances: Floats,
    updated: Floats,
    killed: bool,
    uniforms: Floats,
) -> Floats:
    paths = np.empty(uniforms.shape)
    chosen = np.zeros(uniforms.shape[1], dtype=np.int64)
    for t in range(len(returns), -1, -1):
        v, w = variances[offsets[t] : offsets[t + 1]], updated[offsets[t] : offsets[t + 1]]
        following, scores = chosen.copy(), np.log(w)
        # Paths that sit on one node share one backward law.
        for node in range(following.min(), following.max() + 1):
            if not (following == node).any():
                continue
            if t < len(returns):
                target = variances[offsets[t + 1] + node]
                for i in range(len(v)):
                    mean, variance = step_moments(p, v[i], returns[t], dt)
                    exponent = -0.5 * (target - mean) ** 2 / variance
                    if not killed and target * mean < 15 * variance:
                        exponent = np.logaddexp(exponent, -0.5 * (target + mean) ** 2 / variance)
                    scores[i] = exponent + math.log(w[i] / math.sqrt(variance))
            cumulative = np.cumsum(np.exp(scores - scores.max()))
            for k in range(len(chosen)):
                if following[k] == node:
                    chosen[k] = np.searchsorted(cumulative, uniforms[t, k] * cumulative[-1])
                    paths[t, k] = v[chosen[k]]
    return paths.T
