"""Periods worth trying. The periodogram only proposes them, and the likelihood decides."""

import numpy as np
from scipy import fft, ndimage

from noisefit.arrays import Floats

_FEWEST_POINTS, _FEWEST_TURNS = 16, 1.9
_MOST_BINS, _PADDING = 2**19, 8
_PEAKS, _HARMONICS = 6, 12
_HARMONIC_COST = 1.5  # a harmonic counts for a period if its log prominence exceeds this


def candidate_periods(times: Floats, values: Floats) -> tuple[float, ...]:
    """Up to two, the stronger first. Times are in usual spacings, and start at 0."""
    if len(times) < _FEWEST_POINTS:
        return ()
    steps = np.diff(times)
    step = max(np.quantile(steps, 0.25, method="lower"), 0.25, times[-1] / _MOST_BINS)
    bins = round(times[-1] / step) + 1
    prominence = _prominence(np.interp(np.linspace(0, times[-1], bins), times, values))
    # Noise alone exceeds this in a few series out of a hundred.
    threshold = np.log(bins) + 4
    periods = []
    while len(periods) < 2 and prominence.max() > threshold:
        frequency = _fundamental(prominence, threshold)
        in_bins = _PADDING * bins / frequency
        if abs(in_bins - round(in_bins)) < 0.1 * in_bins**2 / bins:
            in_bins = round(in_bins)
        periods.append(float(in_bins * times[-1] / (bins - 1)))
        # A wandering cycle makes a broad peak, all of which is now explained.
        turns = np.arange(len(prominence)) / frequency
        near = np.abs(turns - turns.round()) < max(2 * _PADDING / frequency, 0.1)
        prominence[near & (turns.round() >= 1)] = 0
    return tuple(periods)


def _prominence(values: Floats) -> Floats:
    """The periodogram over its smooth background. Index k makes k / _PADDING turns in the span."""
    size = len(values)
    position = np.linspace(-1, 1, size)
    level = values - np.polyval(np.polyfit(position, values, 1), position)
    taper = np.sin(np.pi / 2 * np.minimum(1, 4 * (1 + 1 / size - np.abs(position)))) ** 2
    power = np.abs(fft.rfft(level * taper, _PADDING * size)) ** 2
    first = int(_FEWEST_TURNS * _PADDING)
    knots = np.geomspace(first, len(power) - 1, 40)
    reach = np.maximum(0.5 * knots, 5 * _PADDING)
    medians = [
        np.median(power[int(max(knot - width, _PADDING)) : int(knot + width)])
        for knot, width in zip(knots, reach, strict=True)
    ]
    # The floor keeps the rounding errors of a noiseless series from passing as cycles.
    floor = 1e-9 * power.max() + 1e-12
    background = np.interp(np.arange(len(power)), knots, np.log(np.add(medians, floor) / np.log(2)))
    prominence = power / np.exp(background)
    prominence[:first] = 0
    return prominence


def _fundamental(prominence: Floats, threshold: float) -> float:
    """Of the highest peaks and their fractions, the one whose harmonics explain the most."""
    crest = ndimage.maximum_filter1d(prominence, _PADDING + 1)
    peaks = np.flatnonzero((prominence == crest) & (prominence > threshold))
    peaks = peaks[np.argsort(-prominence[peaks], kind="stable")[:_PEAKS]]
    candidates = np.ravel(peaks / np.arange(1, 8)[:, None])
    candidates = candidates[candidates >= int(_FEWEST_TURNS * _PADDING)]
    harmonics = np.outer(candidates, np.arange(1, _HARMONICS + 1)).round().astype(int)
    heights = np.where(harmonics < len(crest), crest.take(harmonics, mode="clip"), 0)
    gains = np.cumsum(np.log1p(heights) - _HARMONIC_COST, axis=1)
    return float(candidates[gains.max(axis=1).argmax()])
