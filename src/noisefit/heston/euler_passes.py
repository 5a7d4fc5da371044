"""The grid filter's compiled passes under Euler's kernels, which take `WIDTH` nodes at a time.

The number of nodes must be a multiple of `WIDTH`. Exponents and `log_widths` are in base 2.
"""

import math

import numpy as np

from noisefit.core.arrays import Floats, Integers
from noisefit.core.compiled import compiled, compiled_with
from noisefit.core.simd import (
    LOG2_E,
    WIDTH,
    exp2,
    greatest,
    least,
    load,
    rough_exp2,
    spread,
    store,
    total,
    where_less,
)
from noisefit.heston.model import Parameters, step_moments

_VANISHING = 1e-200  # Far above the least that `exp2` gives, and below every cutoff.
# The rows of a table of steps. Each node's step has the mean BASE + SLOPE r, reaches SPAN to either
# side of it, and has a density that halves at 1 / SHARPNESS from it.
_BASE, _SLOPE, _SPAN, _SHARPNESS = range(4)

# Without reference counts, which would cost more than a step's arithmetic. Nothing is allocated.
# Only compiled code may call these: wrappers for Python would lengthen the first call.
inner = compiled_with(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@compiled
def forward(
    p: Parameters,
    returns: Floats,
    dt: float,
    nodes: Floats,
    log_widths: Floats,
    local_xi: Floats,
    a: Floats,
    densities: Floats,
    reach: float,
    cutoff: float,
    killed: bool,
    history: bool,
) -> tuple[Floats, Integers, Floats]:
    """Scores, offsets and the record, from the first day's weights `a`, which are overwritten."""
    n, days = len(nodes), len(returns)
    observed_steps = _steps(p, dt, nodes, local_xi, reach, 0.0)
    unobserved_steps = _steps(p, dt, nodes, local_xi, reach, math.nan)
    log_scores, offsets = np.zeros(days + 1), np.zeros(days + 2, dtype=np.int64)
    record = np.empty((3, 64 * days * history))
    w, band, arrived = np.zeros(n), np.empty(WIDTH * n), np.zeros(WIDTH * n)
    first, last = np.int64(0), n - 1  # A literal would have each callee compiled twice.
    for t in range(days + 1):
        r = returns[t] if t < days else math.nan
        log_scores[t] = _weigh(r, densities, a, w, first, last)
        if not math.isfinite(log_scores[t]):
            log_scores[t] = -math.inf
            break
        if history:
            record = recorded(record, offsets, t, nodes, a, w, 1.0, first, last)
        steps, r = (unobserved_steps, 0.0) if math.isnan(r) else (observed_steps, r)
        for i in range(first, last + 1):
            a[i] = 0.0
        first, last = _move(
            r, steps, nodes, log_widths, w, first, last, cutoff, killed, band, arrived
        )
        first, last = collect(arrived, a, first, last, 1.0)
    return log_scores, offsets, record


@compiled
def _steps(
    p: Parameters, dt: float, nodes: Floats, local_xi: Floats, reach: float, r: float
) -> Floats:
    """The table of steps for observed returns if `r` is 0, and for unobserved ones if it is NaN."""
    steps = np.empty((4, len(nodes)))
    for i, v in enumerate(nodes):
        local = Parameters(p.mu, p.kappa, p.theta, local_xi[i], p.rho)
        steps[_BASE, i], variance = step_moments(local, v, r, dt)
        steps[_SLOPE, i] = step_moments(local, v, r + 1, dt)[0] - steps[_BASE, i]
        steps[_SPAN, i] = reach * math.sqrt(variance)
        steps[_SHARPNESS, i] = math.sqrt(0.5 * LOG2_E / variance)
    return steps


@compiled
def recorded(
    record: Floats,
    offsets: Integers,
    t: int,
    nodes: Floats,
    a: Floats,
    w: Floats,
    mass: float,
    first: int,
    last: int,
) -> Floats:
    """`record`, or a longer copy, with day `t`'s variances, predicted and updated weights added."""
    kept = offsets[t]
    offsets[t + 1] = kept + last + 1 - first
    if offsets[t + 1] > record.shape[1]:
        shorter, record = record, np.empty((3, 2 * offsets[t + 1]))
        for row in range(3):
            for k in range(kept):
                record[row, k] = shorter[row, k]
    for i in range(first, last + 1):
        k = kept + i - first
        record[0, k], record[1, k], record[2, k] = nodes[i], a[i], w[i] / mass
    return record


@inner
def _weigh(r: float, densities: Floats, a: Floats, w: Floats, first: int, last: int) -> float:
    """Set `w` to `a` times the return's density, normalised, and give the log of its mass."""
    n, observed = len(a), not math.isnan(r)
    blocks = range(first - first % WIDTH, last + 1, WIDTH)
    # The top node explains a crash best. Without its exponent taken out, all would underflow.
    shift = math.inf if observed else 0.0
    for k in range(len(densities) * observed):
        shift = min(shift, densities[k, 1, last] * (r - densities[k, 0, last]) ** 2)
    mass = spread(0.0)
    for i in blocks:
        density = spread(0.0 if observed else 1.0)
        for k in range(len(densities) * observed):
            at = 3 * k * n + i
            error = r - load(densities, at)
            exponent = LOG2_E * (shift - load(densities, at + n) * error * error)
            density = density + load(densities, at + 2 * n) * exp2(exponent)
        weight = load(a, i) * density
        store(w, i, weight)
        mass = mass + weight
    scale = 1 / total(mass)
    for i in blocks:
        store(w, i, load(w, i) * scale)
    return math.log(total(mass)) - shift


@inner
def _move(
    r: float,
    steps: Floats,
    nodes: Floats,
    log_widths: Floats,
    w: Floats,
    first: int,
    last: int,
    cutoff: float,
    killed: bool,
    band: Floats,
    arrived: Floats,
) -> tuple[int, int]:
    """Add to `arrived` what each node is sent by each lane, and give the range of those nodes."""
    n, low, high = len(nodes), first, first
    blocks, first, last = range(first - first % WIDTH, last + 1, WIDTH), n - 1, 0
    for i in blocks:
        weight = load(w, i)
        if greatest(weight) < cutoff:
            continue
        mean = load(steps, _BASE * n + i) + load(steps, _SLOPE * n + i) * r
        span, sharpness = load(steps, _SPAN * n + i), load(steps, _SHARPNESS * n + i)
        centre = where_less(mean, 0.0, 0.0 - mean, mean)
        lowest = least(where_less(weight, cutoff, math.inf, centre - span))
        highest = greatest(where_less(weight, cutoff, 0.0, centre + span))
        mirrored = greatest(where_less(weight, cutoff, 0.0, span - mean))
        # Neighbouring blocks have neighbouring bands, so walking beats searching.
        low = _at_or_below(nodes, lowest, low)
        high = min(_at_or_below(nodes, highest, high) + 1, n - 1)
        first, last = min(first, low), max(last, high)

        mass, scaled_mean = spread(0.0), mean * sharpness
        for j in indices(low, high):
            z = sharpness * nodes[j] - scaled_mean
            density = rough_exp2(log_widths[j] - z * z)
            store(band, WIDTH * np.int64(j), density)
            mass = mass + density
        if mirrored > 0:
            for j in indices(low, high):
                z = sharpness * nodes[j] + scaled_mean
                density = rough_exp2(log_widths[j] - z * z)
                if not killed:
                    store(band, WIDTH * np.int64(j), load(band, WIDTH * np.int64(j)) + density)
                mass = mass + density
                if nodes[j] >= mirrored:
                    break

        share = where_less(weight, cutoff, 0.0, where_less(mass, _VANISHING, 0.0, weight / mass))
        for at in range(WIDTH * low, WIDTH * high + 1, WIDTH):
            store(arrived, at, load(arrived, at) + share * load(band, at))
        if least(where_less(weight, cutoff, 1.0, mass)) < _VANISHING:
            # A step is far narrower than a cell, or lands above the grid.
            store(band, 0, mass)
            for lane in range(WIDTH):
                landing = steps[_BASE, i + lane] + steps[_SLOPE, i + lane] * r
                lost = killed and landing < 0
                if band[lane] < _VANISHING and w[i + lane] >= cutoff and not lost:
                    arrived[WIDTH * _at_or_below(nodes, abs(landing), low)] += w[i + lane]
    return first, last


@inner
def indices(low: int, high: int) -> range:
    """Unsigned, which spares the check for a negative index."""
    return range(np.uint64(low), np.uint64(high + 1))


@inner
def _at_or_below(nodes: Floats, v: float, guess: int) -> int:
    """The last node that is at most `v`, or else the first."""
    while guess < len(nodes) - 1 and nodes[np.uint64(guess + 1)] <= v:
        guess += 1
    while guess > 0 and nodes[np.uint64(guess)] > v:
        guess -= 1
    return guess


@inner
def collect(arrived: Floats, a: Floats, first: int, last: int, scale: float) -> tuple[int, int]:
    """Empty `arrived` into `a`, times `scale`, and give the range of nodes that carry weight."""
    for j in indices(first, last):
        weight = scale * total(load(arrived, WIDTH * np.int64(j)))
        a[j] = weight if weight > _VANISHING else 0.0
        store(arrived, WIDTH * np.int64(j), 0.0)
    while first < last and a[last] == 0:
        last -= 1
    while first < last and a[first] == 0:
        first += 1
    return first, last


@compiled
def backward(
    p: Parameters,
    returns: Floats,
    dt: float,
    offsets: Integers,
    variances: Floats,
    updated: Floats,
    killed: bool,
    uniforms: Floats,
) -> Floats:
    """A path for each column of `uniforms`, through the nodes that `forward` kept."""
    days, widest = len(returns), 0
    for t in range(days + 1):
        widest = max(widest, offsets[t + 1] - offsets[t] + WIDTH)
    paths, chosen = np.empty(uniforms.shape), np.zeros(uniforms.shape[1], dtype=np.int64)
    means, rates, heights = np.zeros(widest), np.zeros(widest), np.empty(widest)
    law = np.empty(widest)
    # Paths that sit on one node share one backward law, so each node has a linked list of them.
    heads, links = np.empty(widest, dtype=np.int64), np.empty(len(chosen), dtype=np.int64)
    for t in range(days, -1, -1):
        start, count = offsets[t], offsets[t + 1] - offsets[t]
        for i in range(count):
            variance = 1.0
            if t < days:
                means[i], variance = step_moments(p, variances[start + i], returns[t], dt)
                rates[i] = 0.5 * LOG2_E / variance
            heights[i] = math.log2(updated[start + i] / math.sqrt(variance))
        for i in range(count, count + WIDTH):
            heights[i] = -math.inf
        following = offsets[t + 2] - offsets[t + 1] if t < days else 1
        for node in range(following):
            heads[node] = -1
        for path, place in enumerate(chosen):
            links[path] = heads[place]
            heads[place] = path
        for node in range(following):
            k = heads[node]
            if k < 0:
                continue
            target = variances[offsets[t + 1] + node] if t < days else 0.0
            _backward_law(target, means, rates, heights, count, killed, law)
            while k >= 0:
                chosen[k] = _count_below(law, count, uniforms[t, k] * law[count - 1])
                paths[t, k] = variances[start + chosen[k]]
                k = links[k]
    return paths.T


@inner
def _backward_law(
    target: float,
    means: Floats,
    rates: Floats,
    heights: Floats,
    count: int,
    killed: bool,
    law: Floats,
) -> None:
    """Set `law` to the cumulative chances, up to a factor, that each node led to `target`."""
    top, mirror = spread(-math.inf), spread(-math.inf)
    for i in range(0, count, WIDTH):
        below, above = target - load(means, i), target + load(means, i)
        score = load(heights, i) - load(rates, i) * below * below
        store(law, i, score)
        top = where_less(top, score, score, top)
        score = load(heights, i) - load(rates, i) * above * above
        mirror = where_less(mirror, score, score, mirror)
    reflects = not killed and greatest(mirror) > greatest(top) - 40
    shift = max(greatest(top), greatest(mirror)) if reflects else greatest(top)
    for i in range(0, count, WIDTH):
        chance = rough_exp2(load(law, i) - shift)
        if reflects:
            above = target + load(means, i)
            score = load(heights, i) - load(rates, i) * above * above
            chance = chance + rough_exp2(score - shift)
        store(law, i, chance)
    running = 0.0
    for i in indices(0, count - 1):
        running += law[i]
        law[i] = running


@inner
def _count_below(values: Floats, count: int, limit: float) -> int:
    found = 0
    for i in indices(0, count - 1):
        found += values[i] < limit
    return found
