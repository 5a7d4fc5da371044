"""The grid filter: the likelihood by quadrature over the variance, free of Monte Carlo noise.

Nodes lie about one sd of a step's own noise apart, and are geometric near zero, where that sd
exceeds the variance itself. Only those that carry weight are visited. A return that is NaN is
unobserved.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from noisefit.core.arrays import Floats, Integers, Seed
from noisefit.core.checks import one_of
from noisefit.core.compiled import compiled
from noisefit.core.simd import WIDTH
from noisefit.heston import continuous_passes, euler_passes
from noisefit.heston.continuous import Step, return_variance, transition
from noisefit.heston.model import KERNELS, Kernel, Parameters
from noisefit.heston.priors import Prior
from noisefit.heston.variants import PLAIN, Extension, Mixture, local_xi

# Nodes to each unit of log variance, at a spacing of one.
_FEWEST_PER_LOG = 1.5
_MOST_PER_LOG = 500.0
_LEAST_CHANCE = 1e-7  # Of a component of a predictive law.


class Resolution(NamedTuple):
    """Node spacing and a step's reach, both in sds of the step, and the least weight kept."""

    spacing: float = 1.2
    reach: float = 5.0
    cutoff: float = 1e-9


STANDARD = Resolution()


class Filtered(NamedTuple):
    """One run of the filter. Entries `offsets[t]:offsets[t + 1]` of the weights are for v_t.

    `predicted` weighs `variances` given the returns before r_t, and `updated` given r_t too.
    `log_scores[t]` is the log predictive density of r_t. The last step has no return, and its
    score is the log of the mass that the killed kernel left.
    """

    log_scores: Floats
    offsets: Integers
    variances: Floats
    predicted: Floats
    updated: Floats
    kernel: Kernel


def grid_filter(
    p: Parameters,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    kernel: Kernel = "continuous",
    extension: Extension = PLAIN,
    resolution: Resolution = STANDARD,
    history: bool = True,
) -> Filtered:
    """Filter `returns`. Without `history`, only the scores are kept.

    An `extension` is a model in discrete time, so in place of the continuous kernel it has the
    reflected one.
    """
    one_of("kernel", kernel, KERNELS)
    p, returns = Parameters(*map(float, p)), np.array(returns, dtype=np.float64)
    squares = returns[~np.isnan(returns)] ** 2 / dt
    level = max(squares.sum() / max(len(squares), 1), math.exp(prior.log_v0_mean))
    top = max(100 * level, squares.max(initial=0.0))
    spacing, reach, cutoff = map(float, resolution)
    # Where the variance moves by less than the finest cell, Euler's step is as good as exact.
    moves = _step_noise(p, dt) * _MOST_PER_LOG > math.sqrt(level)
    if kernel == "continuous" and extension.is_plain and moves:
        step, nodes, log_widths = _continuous_grid(p, dt, level, top, spacing)
        widths = np.exp(log_widths)
        widths[0] = nodes[0]
        start, band = _start(prior, p, nodes, widths), continuous_passes.bands(step, nodes, reach)
        run = continuous_passes.forward(
            step, returns, nodes, log_widths, start, band, reach, cutoff, history
        )
        return _filtered(kernel, *run)
    noise = p.xi * math.sqrt((1 - p.rho**2) * dt)
    nodes, widths = _place_nodes(noise, level, top, spacing, extension)
    run = euler_passes.forward(
        p,
        returns,
        float(dt),
        nodes,
        np.log2(widths),
        extension.local(p, nodes).xi,
        _start(prior, p, nodes, widths),
        _densities(p, nodes, dt, extension.mixture),
        reach,
        cutoff,
        kernel == "killed",
        history,
    )
    return _filtered("killed" if kernel == "killed" else "reflected", *run)


def _filtered(kernel: Kernel, log_scores: Floats, offsets: Integers, record: Floats) -> Filtered:
    return Filtered._make([log_scores, offsets, *record[:, : offsets.max()], kernel])


def log_likelihood(
    p: Parameters,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    kernel: Kernel = "continuous",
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
    run: Filtered, p: Parameters, returns: Floats, dt: float, paths: int, *, seed: Seed = None
) -> Floats:
    """`(paths, returns + 1)` draws of the variance given all returns, by backward sampling."""
    p, returns = Parameters(*map(float, p)), np.array(returns, dtype=np.float64)
    uniforms = np.random.default_rng(seed).random((len(returns) + 1, paths))
    if run.kernel == "continuous":
        return continuous_passes.backward(
            _step(p, dt), returns, run.offsets, run.variances, run.predicted, uniforms
        )
    killed = run.kernel == "killed"
    return euler_passes.backward(
        p, returns, float(dt), run.offsets, run.variances, run.updated, killed, uniforms
    )


def condition_on_return(
    p: Parameters, v: Floats, returns: Floats | float, dt: float, uniforms: Floats | float = 0.5
) -> tuple[Floats, Floats]:
    """Under the continuous kernel, log p(r | v) and the `uniforms` quantiles of p(v' | v, r)."""
    v, returns, uniforms = np.array(np.broadcast_arrays(v, returns, uniforms), dtype=np.float64)
    step, nodes, log_widths = _grid_above(p, v.max(), dt)
    return continuous_passes.condition(step, v, returns, nodes, log_widths, uniforms, v.argsort())


def return_mixture(p: Parameters, v: Floats, dt: float) -> tuple[Floats, Floats, Floats]:
    """p(r | v) under the continuous kernel, as chances, means and variances on a new last axis.

    Each likely node for v' gives one normal, with the return's exact mean and variance there.
    """
    distinct, places = np.unique(v, return_inverse=True)
    step, nodes, log_widths = _grid_above(p, distinct[-1], dt)
    log_densities, law = transition(step, distinct[:, None], nodes, np)
    chances = softmax(log_densities + log_widths, axis=1)
    count = (chances > _LEAST_CHANCE).sum(axis=1).max()
    likely = np.argsort(chances, axis=1)[:, -count:]
    chances, means, variances = (
        np.take_along_axis(part, likely, axis=1)[places.reshape(np.shape(v))]
        for part in (chances, law.mean, return_variance(law))
    )
    return chances / chances.sum(axis=-1, keepdims=True), means, variances


def _step(p: Parameters, dt: float) -> Step:
    return Step(*map(float, Step.of(p, dt)))


def _step_noise(p: Parameters, dt: float) -> float:
    """The sd of v' given the return, over the root of v. Fast reversion narrows it."""
    return p.xi * math.sqrt((1 - p.rho**2) * -math.expm1(-2 * p.kappa * dt) / (2 * p.kappa))


def _grid_above(p: Parameters, v: float, dt: float) -> tuple[Step, Floats, Floats]:
    """Nodes that a step from `v` or below does not leave, and that are no coarser than it."""
    level = max(v, p.theta)
    p = p._replace(xi=p.xi * max(1.0, math.sqrt(level) / _MOST_PER_LOG / _step_noise(p, dt)))
    top = (math.sqrt(level) + 20 * p.xi * math.sqrt(dt)) ** 2
    return _continuous_grid(p, dt, p.theta, top, STANDARD.spacing)


def _continuous_grid(
    p: Parameters, dt: float, level: float, top: float, spacing: float
) -> tuple[Step, Floats, Floats]:
    step = _step(p, dt)
    nodes, widths = _place_nodes(_step_noise(p, dt), level, top, spacing, power=step.feller)
    return step, nodes, np.log(widths)


def _place_nodes(
    noise: float,
    level: float,
    top: float,
    spacing: float,
    extension: Extension = PLAIN,
    power: float = 1.0,
) -> tuple[Floats, Floats]:
    """Variances and cell widths. The lowest cell holds all below it, where mass goes as v^power."""
    # At zero variance a return's spread goes as the Feller ratio, and that cell must not add to it.
    bottom = min(max(7.4e-4 * min(1, 5 * power) * noise**2, 1e-9 * level), 1e-3 * level)
    elastic = float(extension.elasticity), float(extension.pivot)
    nodes, widths = _climb(float(bottom), float(top), float(noise), *elastic, spacing)
    widths[0] /= -math.expm1(-power * widths[0] / nodes[0])
    return nodes, widths


@compiled
def _climb(
    bottom: float, top: float, noise: float, elasticity: float, pivot: float, spacing: float
) -> tuple[Floats, Floats]:
    """Step up in log variance by Kutta's third-order rule, to a multiple of `WIDTH` nodes."""

    def stride(v: float) -> float:
        sds = math.sqrt(v) / (noise if elasticity == 0.5 else local_xi(noise, v, elasticity, pivot))
        return spacing * max(1 / _MOST_PER_LOG, -math.expm1(-sds / _FEWEST_PER_LOG) / sds)

    most = int(math.log(top / bottom) * _MOST_PER_LOG / spacing) + 2 * WIDTH
    nodes, widths = np.empty(most), np.empty(most)
    v, count = bottom, 0
    while (v < top or count % WIDTH) and count < most:
        step = stride(v)
        nodes[count], widths[count] = v, v * step
        middle = stride(v * math.exp(step / 2))
        v *= math.exp((step + 4 * middle + stride(v * math.exp(2 * middle - step))) / 6)
        count += 1
    return nodes[:count], widths[:count]


def _start(prior: Prior, p: Parameters, nodes: Floats, widths: Floats) -> Floats:
    log_start = prior.log_initial_density(nodes, given=p) + np.log(widths)
    start = np.exp(log_start - log_start.max())
    return start / start.sum()


def _densities(p: Parameters, nodes: Floats, dt: float, mixture: Mixture) -> Floats:
    """`(components, 3, nodes)`: g(r | v) is the sum of c exp(-b (r - a)^2) over its (a, b, c)."""
    columns = Mixture(*(field[:, None] for field in mixture))
    table = np.empty((len(mixture.probability), 3, len(nodes)))
    table[:, 0], variance = columns.return_moments(p, nodes, dt)
    table[:, 1] = 0.5 / variance
    table[:, 2] = columns.probability * np.sqrt(table[:, 1] / math.pi)
    return table
