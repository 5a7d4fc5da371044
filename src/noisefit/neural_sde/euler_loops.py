"""Compiled Euler steps under `PosteriorDrift`, and their adjoint, in the precision of the inputs.

Samples advance in blocks that fill the vector registers and stay in the first cache. `layers` has a
row for each hidden unit: its weights in the middle layer, then the columns named below.
`of_times` is what the first layer gets from the time, (paths, steps, units).
"""

from typing import Any

import numpy as np
from numba import carray, types
from numba.core import cgutils
from numpy.typing import NDArray

from noisefit.core.compiled import compiled_with
from noisefit.core.simd import intrinsic

WIDTH = 10
_BIAS, _OF_STATE, _LAST = WIDTH, WIDTH + 1, WIDTH + 2
_BLOCK = 64
_WORK, _SUMS = 4 * WIDTH * _BLOCK, WIDTH * (_LAST + 1) * _BLOCK
# Single precision, so that they widen nothing. All are exact.
_ZERO, _ONE, _QUARTER, _SATURATED = map(np.float32, (0, 1, 0.25, 12))
_ODD = tuple(map(np.float32, (378, 17_325, 135_135)))
_EVEN = tuple(map(np.float32, (28, 3150, 62_370, 135_135)))
_FLAGS = {"contract", "reassoc", "nsz"}

Reals = NDArray[np.floating[Any]]
_loop = compiled_with(fastmath=_FLAGS)
_inlined = compiled_with(fastmath=_FLAGS, forceinline=True)


@intrinsic(prefer_literal=True)
def _on_stack(typing: Any, count: Any, like: Any) -> Any:
    """Room for numbers that starts on a cache line and overlaps no array, as the compiler knows."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(like.dtype), count.literal_value)
        room.align = 64
        return room

    return types.CPointer(like.dtype)(count, like), lower


@_inlined
def _tanh(x: Any) -> Any:
    """To 1e-10, with no call: Lambert's continued fraction at x / 4, and two doublings."""
    x = _SATURATED if x > _SATURATED else x
    y = _QUARTER * (-_SATURATED if x < -_SATURATED else x)
    square = y * y
    odd = y * (((square + _ODD[0]) * square + _ODD[1]) * square + _ODD[2])
    even = ((_EVEN[0] * square + _EVEN[1]) * square + _EVEN[2]) * square + _EVEN[3]
    odd, even = (odd + odd) * even, odd * odd + even * even
    return (odd + odd) * even / (odd * odd + even * even)


@_inlined
def _activate(of_time: Reals, layers: Reals, x: Reals, first: Reals, second: Reals) -> None:
    for unit in range(WIDTH):
        offset, slope = of_time[unit], layers[unit, _OF_STATE]
        for s in range(len(x)):
            value = offset + slope * x[s]
            first[unit, s] = _ZERO if value < _ZERO else value
    for unit in range(WIDTH):
        for s in range(len(x)):
            value = layers[unit, _BIAS]
            for source in range(WIDTH):
                value += layers[unit, source] * first[source, s]
            second[unit, s] = _tanh(value)


@_inlined
def _drift(layers: Reals, bias: Any, second: Reals, drift: Reals) -> None:
    for s in range(_BLOCK):
        value = bias
        for unit in range(WIDTH):
            value += layers[unit, _LAST] * second[unit, s]
        drift[s] = value


@_loop
def euler_steps(
    step: Any,
    share: Any,
    of_times: Reals,
    layers: Reals,
    bias: Reals,
    scale: Reals,
    push: Reals,
    brownian: Reals,
    start: Reals,
) -> tuple[Reals, Reals]:
    """The path of x' = x + (drift + push) step + scale brownian, and the mean square over the
    samples, at each step, of the gap: drift - (1 - x) + share push."""
    steps, paths, samples = brownian.shape
    path = np.empty((steps + 1, paths, samples), start.dtype)
    squares = np.zeros((steps, paths), start.dtype)
    work = carray(_on_stack(_WORK, start), (4, WIDTH, _BLOCK))
    work.fill(0)
    x, drift = work[3, 0], work[3, 1]
    for p in range(paths):
        own = layers[p]
        for s in range(samples):
            path[0, p, s] = start[p, s]
        for t in range(steps):
            total, spread = squares[t, p], scale[t]
            for begin in range(0, samples, _BLOCK):
                block = slice(begin, begin + _BLOCK)
                before, after = path[t, p, block], path[t + 1, p, block]
                pushes, shocks = push[t, p, block], brownian[t, p, block]
                for s in range(len(before)):
                    x[s] = before[s]
                _activate(of_times[p, t], own, x, work[0], work[1])
                _drift(own, bias[p], work[1], drift)
                for s in range(len(before)):
                    gap = drift[s] + x[s] - _ONE + share * pushes[s]
                    total += gap * gap
                    after[s] = x[s] + step * (drift[s] + pushes[s]) + spread * shocks[s]
            squares[t, p] = total / samples
    return path, squares


@_inlined
def _through_network(
    layers: Reals, x: Reals, of_drift: Reals, work: Reals, sums: Reals, of_time: Reals, of_x: Reals
) -> None:
    """Add the gradients that `of_drift` causes. `sums` is that of `layers`, for each sample."""
    first, second, inner = work[0], work[1], work[2]
    for unit in range(WIDTH):
        last = layers[unit, _LAST]
        for s in range(_BLOCK):
            gradient, active = of_drift[s], second[unit, s]
            inner[unit, s] = value = gradient * last * (_ONE - active * active)
            sums[unit, _LAST, s] += gradient * active
            sums[unit, _BIAS, s] += value
            for source in range(WIDTH):
                sums[unit, source, s] += value * first[source, s]
    for source in range(WIDTH):
        slope, total = layers[source, _OF_STATE], of_time[source]
        for s in range(_BLOCK):
            value = _ZERO * slope
            for unit in range(WIDTH):
                value += layers[unit, source] * inner[unit, s]
            value = value if first[source, s] > _ZERO else _ZERO
            total += value
            sums[source, _OF_STATE, s] += value * x[s]
            of_x[s] += value * slope
        of_time[source] = total


@_loop
def adjoint_steps(
    step: Any,
    share: Any,
    of_times: Reals,
    layers: Reals,
    bias: Reals,
    push: Reals,
    brownian: Reals,
    path: Reals,
    of_path: Reals,
    of_squares: Reals,
) -> tuple[Reals, Reals, Reals, Reals, Reals, Reals]:
    """From the gradients of the outputs of `euler_steps`, those of its arrays but `brownian`."""
    (steps, paths, samples), real = brownian.shape, path.dtype
    by_time, by_layers, by_bias = (
        np.zeros_like(of_times),
        np.zeros_like(layers),
        np.zeros_like(bias),
    )
    by_scale, by_push, adjoint = np.zeros(steps, real), np.empty_like(push), of_path[steps].copy()
    work = carray(_on_stack(_WORK, path), (4, WIDTH, _BLOCK))
    work.fill(0)
    x, drift, of_x, of_drift = work[3, 0], work[3, 1], work[3, 2], work[3, 3]
    sums = carray(_on_stack(_SUMS, path), (WIDTH, _LAST + 1, _BLOCK))
    for p in range(paths):
        own = layers[p]
        sums.fill(0)
        for t in range(steps - 1, -1, -1):
            weight = real.type(2 * of_squares[t, p] / samples)
            of_scale, of_bias = by_scale[t], real.type(0)
            for begin in range(0, samples, _BLOCK):
                block = slice(begin, begin + _BLOCK)
                later, states, direct = adjoint[p, block], path[t, p, block], of_path[t, p, block]
                pushes, shocks, of_push = (
                    push[t, p, block],
                    brownian[t, p, block],
                    by_push[t, p, block],
                )
                for s in range(len(later)):
                    x[s] = states[s]
                _activate(of_times[p, t], own, x, work[0], work[1])
                _drift(own, bias[p], work[1], drift)
                for s in range(_BLOCK):
                    of_drift[s] = _ZERO  # A short block's spare places add nothing.
                for s in range(len(later)):
                    of_gap = weight * (drift[s] + x[s] - _ONE + share * pushes[s])
                    of_drift[s], of_x[s] = of_gap + step * later[s], of_gap + later[s]
                for s in range(len(later)):
                    of_push[s] = share * of_drift[s] + (_ONE - share) * step * later[s]
                    of_scale += later[s] * shocks[s]
                    of_bias += of_drift[s]
                _through_network(own, x, of_drift, work, sums, by_time[p, t], of_x)
                for s in range(len(later)):
                    later[s] = of_x[s] + direct[s]
            by_scale[t] = of_scale
            by_bias[p] += of_bias
        for unit in range(WIDTH):
            for column in range(_LAST + 1):
                by_layers[p, unit, column] = sums[unit, column].sum()
    return by_time, by_layers, by_bias, by_scale, by_push, adjoint
