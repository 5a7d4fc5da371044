"""The grid filter's compiled passes under the continuous kernel.

The return depends on both ends of a step, so each pair of nodes has a chance and a law of the
return. Pairs within reach of each other are tabulated when first needed, `WIDTH` sources at a time.
Away from zero variance that law is all but normal, and is tabulated as such. A return
that the pairs explain badly, such as a crash, is weighed afresh over as many nodes as it takes.
Tabulated exponents are in base 2.
"""

import math

import numpy as np

from noisefit.core.arrays import Floats, Integers
from noisefit.core.compiled import compiled
from noisefit.core.simd import (
    LOG2_E,
    WIDTH,
    greatest,
    load,
    rough_exp2,
    spread,
    square_root,
    store,
    total,
)
from noisefit.heston.continuous import (
    ReturnLaw,
    Step,
    log_return_density,
    normal_inverse_gaussian,
    return_variance,
    transition,
)
from noisefit.heston.euler_passes import collect, indices, inner, recorded

# The fields of a pair. With z = SHARPNESS r - CENTRE, its joint density with r is 2^(HEIGHT - z^2).
# A pair near zero has two more fields, and z is the argument of `normal_inverse_gaussian`.
_LOG_CHANCE, _HEIGHT, _SHARPNESS, _CENTRE, _DISPERSION, _SKEW = range(0, 6 * WIDTH, WIDTH)
_PAIR, _PAIR_NEAR_ZERO = 4 * WIDTH, 6 * WIDTH
_NEGLIGIBLE = 16.0  # Nats below the best, where a draw or a forecast stops looking.
Bands = tuple[Integers, Integers, Integers, Integers]


def bands(step: Step, nodes: Floats, reach: float) -> Bands:
    """Each block's first and last target, the size of its pairs, and where they start in the table.

    The root of `rate` v' has tails no heavier than a normal's with variance 1/2.
    """
    centres = np.sqrt(step.rate * step.decay * nodes + step.feller)
    roots, radius = np.sqrt(step.rate * nodes), (reach + 1) / math.sqrt(2)
    lows = np.maximum(np.searchsorted(roots, centres[::WIDTH] - radius) - 1, 0)
    highs = np.searchsorted(roots[:-1], centres[WIDTH - 1 :: WIDTH] + radius)
    # Further out, a normal return moves the log-likelihood of 1,000 days by about 0.01.
    sizes = np.where(centres[::WIDTH] < 0.6 * reach, _PAIR_NEAR_ZERO, _PAIR)
    return lows, highs, sizes, np.append(0, np.cumsum(sizes * (highs - lows + 1)))


@compiled
def forward(
    step: Step,
    returns: Floats,
    nodes: Floats,
    log_widths: Floats,
    a: Floats,
    band: Bands,
    reach: float,
    cutoff: float,
    history: bool,
) -> tuple[Floats, Integers, Floats]:
    """Scores, offsets and the record, from the first day's weights `a`, which are overwritten."""
    n, days = len(nodes), len(returns)
    log_scores, offsets = np.zeros(days + 1), np.zeros(days + 2, np.int64)
    record = np.empty((3, 64 * days * history))
    table, filled = np.empty(band[3][-1]), np.zeros(n)
    w, row, arrived = np.zeros(n), np.empty(n), np.zeros(WIDTH * n)
    first, last = np.int64(0), n - 1  # A literal would have each callee compiled twice.
    for t in range(days + 1):
        r, level = returns[t] if t < days else math.nan, 0.0
        for i in range(first, last + 1):
            level += a[i] * nodes[i]
            if a[i] >= cutoff and not filled[i // WIDTH]:
                filled[i // WIDTH] = 1.0
                _tabulate(step, nodes, log_widths, band, i // WIDTH, table)
        low, high, mass = _move(r, table, band, a, first, last, cutoff, w, arrived)
        log_scores[t] = 0.0 if math.isnan(r) else math.log(mass)
        # The negative log-likelihood beyond that of a zero return at the typical variance.
        typical = 3 * step.end_mean * level + step.count_mean * step.feller
        excess = -log_scores[t] - 0.5 * math.log(2 * math.pi * typical)
        if not math.isnan(r) and excess > 0.5 * (reach - 1) * (reach - 1):
            log_scores[t] = _move_far(step, r, nodes, log_widths, a, cutoff, w, row, arrived)
            low, high, mass = 0, n - 1, 1.0
        if not math.isfinite(log_scores[t]):
            log_scores[t] = -math.inf
            break
        if history:
            record = recorded(record, offsets, t, nodes, a, w, mass, first, last)
        for i in range(first, last + 1):
            a[i] = 0.0
        first, last = collect(arrived, a, low, high, 1 / mass)
    return log_scores, offsets, record


@inner
def _pair(step: Step, v: float, v_next: float) -> tuple[float, ReturnLaw]:
    return transition(step, v, v_next, np)


@inner
def _tabulate(
    step: Step,
    nodes: Floats,
    log_widths: Floats,
    band: Bands,
    block: int,
    table: Floats,
) -> None:
    """Fill a block's pairs. Each source's chances sum to one, whatever the quadrature's error."""
    lows, highs, sizes, starts = band
    size = sizes[block]
    for lane in range(WIDTH):
        v, top, mass = nodes[WIDTH * block + lane], -math.inf, 0.0
        places = range(starts[block] + lane, starts[block + 1], size)
        for j in range(lows[block], highs[block] + 1):
            at = starts[block] + lane + size * (j - lows[block])
            log_density, law = _pair(step, v, nodes[j])
            if size == _PAIR:
                variance = return_variance(law)
                table[at + _SHARPNESS] = math.sqrt(0.5 * LOG2_E / variance)
            else:
                variance, table[at + _SHARPNESS] = law.scale * law.scale, 1 / law.scale
                table[at + _DISPERSION], table[at + _SKEW] = law.dispersion, law.skew
            table[at + _LOG_CHANCE] = LOG2_E * (log_density + log_widths[j])
            table[at + _HEIGHT] = -0.5 * LOG2_E * math.log(2 * math.pi * variance)
            table[at + _CENTRE] = law.mean * table[at + _SHARPNESS]
            top = max(top, table[at + _LOG_CHANCE])
        for at in places:
            mass += math.exp((table[at + _LOG_CHANCE] - top) / LOG2_E)
        for at in places:
            table[at + _LOG_CHANCE] -= top + LOG2_E * math.log(mass)
            table[at + _HEIGHT] += table[at + _LOG_CHANCE]


@inner
def _move(
    r: float,
    table: Floats,
    band: Bands,
    a: Floats,
    first: int,
    last: int,
    cutoff: float,
    w: Floats,
    arrived: Floats,
) -> tuple[int, int, float]:
    """Joint weights with `r`, by source in `w` and by target in `arrived`; their range and sum."""
    lows, highs, sizes, starts = band
    low, high, mass = len(a) - 1, 0, spread(0.0)
    for block in range(first // WIDTH, last // WIDTH + 1):
        weight, sent, at = load(a, WIDTH * block), spread(0.0), starts[block]
        if greatest(weight) >= cutoff:
            low, high = min(low, lows[block]), max(high, highs[block])
            size = sizes[block]
            for j in indices(lows[block], highs[block]):
                z = load(table, at + _SHARPNESS) * r - load(table, at + _CENTRE)
                if math.isnan(r):
                    joint = weight * rough_exp2(load(table, at + _LOG_CHANCE))
                elif size == _PAIR:
                    joint = weight * rough_exp2(load(table, at + _HEIGHT) - z * z)
                else:
                    dispersion, skew = load(table, at + _DISPERSION), load(table, at + _SKEW)
                    factor, exponent = normal_inverse_gaussian(z, dispersion, skew, square_root)
                    exponent = load(table, at + _HEIGHT) - LOG2_E * exponent
                    joint = weight * factor * rough_exp2(exponent)
                store(arrived, WIDTH * np.int64(j), load(arrived, WIDTH * np.int64(j)) + joint)
                sent, at = sent + joint, at + size
        store(w, WIDTH * block, sent)
        mass = mass + sent
    return low, high, total(mass)


@inner
def _move_far(
    step: Step,
    r: float,
    nodes: Floats,
    log_widths: Floats,
    a: Floats,
    cutoff: float,
    w: Floats,
    row: Floats,
    arrived: Floats,
) -> float:
    """As `_move`, in logarithms and with no limit to the reach. Gives the log of the sum."""
    n, nats, log_mass = len(a), -math.log(cutoff), -math.inf
    for at in range(WIDTH * n):
        arrived[at] = 0.0
    for i in range(n - 1, -1, -1):
        w[i] = -math.inf
        if a[i] > 0:
            known = log_mass - math.log(a[i])
            low, high, w[i] = _row(step, nodes[i], r, nodes, log_widths, known, nats, row)
            w[i] += math.log(a[i])
            before = log_mass
            log_mass = max(before, w[i]) + math.log1p(math.exp(-abs(before - w[i])))
            old, new = math.exp(before - log_mass), math.exp(w[i] - log_mass)
            for j in range(n):
                arrived[WIDTH * j] *= old
            for j in range(low, high + 1):
                arrived[WIDTH * j] += new * row[j]
    for i in range(n):
        w[i] = math.exp(w[i] - log_mass)
    return log_mass


@inner
def _log_joint(step: Step, v: float, v_next: float, r: float) -> tuple[float, float]:
    """log p(v_next, r | v), and a bound on what any return would give."""
    log_density, law = _pair(step, v, v_next)
    if math.isnan(r):
        return log_density, log_density
    peak = 0.5 * math.log((1 + law.dispersion) / (2 * math.pi * law.scale * law.scale))
    return log_density + log_return_density(law, r, np), log_density + peak


@inner
def _first_above(nodes: Floats, low: int, high: int, v: float) -> int:
    """The first of the nodes from `low` to `high` that is above `v`, or else `high`."""
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if nodes[middle] > v else (middle + 1, high)
    return low


@inner
def _row(
    step: Step,
    v: float,
    r: float,
    nodes: Floats,
    log_widths: Floats,
    known: float,
    nats: float,
    row: Floats,
) -> tuple[int, int, float]:
    """Set `row` to the chances of v' given `v` and `r`. Gives their range and log p(r | v).

    It walks out from the mean of v' until no return could lift a node to within `nats` of the
    best so far, or of `known`.
    """
    n, best = len(nodes), -math.inf
    high = _first_above(nodes, np.int64(0), n - 1, step.decay * v + step.feller / step.rate) - 1
    low = high + 1
    for direction in (1, -1):
        j = high + 1 if direction == 1 else low - 1
        while 0 <= j < n:
            joint, most = _log_joint(step, v, nodes[j], r)
            row[j] = joint + log_widths[j]
            best, low, high = max(best, row[j]), min(low, j), max(high, j)
            # The lowest cell reaches down to zero, and may outweigh those above it.
            hoards = direction == -1 and step.rate * nodes[j] < 1 and step.feller < 1
            if most + log_widths[j] < max(best, known) - nats and not hoards:
                break
            j += direction
    mass = 0.0
    for j in range(low, high + 1):
        row[j] = math.exp(row[j] - best)
        mass += row[j]
    for j in range(low, high + 1):
        row[j] /= mass
    return low, high, best + math.log(mass)


@inner
def _pick(chances: Floats, low: int, high: int, share: float) -> int:
    while low < high and share >= chances[low]:
        share, low = share - chances[low], low + 1
    return low


@compiled
def condition(
    step: Step,
    v: Floats,
    returns: Floats,
    nodes: Floats,
    log_widths: Floats,
    uniforms: Floats,
    order: Integers,
) -> tuple[Floats, Floats]:
    """For each variance and its return: log p(r | v), and a node drawn from p(v' | v, r).

    Thousands of particles sit on a few dozen nodes. Equal neighbours in `order` share one row.
    """
    log_densities, following, row = np.empty(len(v)), np.empty(len(v)), np.empty(len(nodes))
    last, low, high, log_density = (math.nan, math.nan), np.int64(0), np.int64(0), 0.0
    for k in order:
        if v[k] != last[0] or returns[k] != last[1]:
            last = v[k], returns[k]
            low, high, log_density = _row(
                step, v[k], returns[k], nodes, log_widths, -math.inf, _NEGLIGIBLE, row
            )
        log_densities[k], following[k] = log_density, nodes[_pick(row, low, high, uniforms[k])]
    return log_densities, following


@compiled
def backward(
    step: Step,
    returns: Floats,
    offsets: Integers,
    variances: Floats,
    predicted: Floats,
    uniforms: Floats,
) -> Floats:
    """A path for each column of `uniforms`, through the nodes that `forward` kept."""
    days, count = len(returns), uniforms.shape[1]
    paths, law, done = np.empty((count, days + 1)), np.empty(len(variances)), np.empty(count)
    for k in range(count):
        last = _pick(predicted, offsets[days], offsets[days + 1] - 1, uniforms[days, k])
        paths[k, days], done[k] = variances[last], days
    for t in range(days - 1, -1, -1):
        for k in range(count):
            if done[k] == t:
                continue
            # Paths that sit on one node share one backward law.
            target, day = paths[k, t + 1], (offsets[t], offsets[t + 1] - 1)
            low, high = _backward_law(step, target, returns[t], variances, predicted, day, law)
            for other in range(k, count):
                if paths[other, t + 1] == target:
                    paths[other, t] = variances[_pick(law, low, high, uniforms[t, other])]
                    done[other] = t
    return paths


@inner
def _backward_law(
    step: Step,
    target: float,
    r: float,
    variances: Floats,
    predicted: Floats,
    day: tuple[int, int],
    law: Floats,
) -> tuple[int, int]:
    """Set `law` to the chances that each of the `day`'s nodes led to `target`; give their range."""
    first, last = day
    high = _first_above(variances, first, last, target) - 1
    low, best = high + 1, -math.inf
    for direction in (1, -1):
        i = high + 1 if direction == 1 else low - 1
        while first <= i <= last:
            joint, most = _log_joint(step, variances[i], target, r)
            law[i] = joint + math.log(predicted[i])
            best, low, high = max(best, law[i]), min(low, i), max(high, i)
            if most < best - _NEGLIGIBLE / 2:
                break
            i += direction
    mass = 0.0
    for i in range(low, high + 1):
        law[i] = math.exp(law[i] - best)
        mass += law[i]
    for i in range(low, high + 1):
        law[i] /= mass
    return low, high
