"""One column as a sum of stationary processes: noise, levels at many scales, and seasons.

The autocovariance is a non-negative mixture of fixed shapes. Its weights maximise the debiased
Whittle likelihood (Sykulski et al. 2019), which is linear in them and allows for the gaps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft
from scipy.special import i0e

from noisefit.core.arrays import Floats
from noisefit.surrogates.imputation.autoregression import Autoregression, Conditional
from noisefit.surrogates.imputation.seasons import Season, mean_and_spread, profile

_SEGMENT = 4096  # rows in each periodogram
_ORDERS = (512, 352, 192, 104, 52, 26)
_EXACT_ROWS = 1100  # a seasonal series so short has no cycle to spare
_WORK_A_ROW, _LEAST_WORK, _MOST_WORK = 1.5e4, 6e7, 5e8  # in missing cells times their band squared
_UPDATES, _EXACT_UPDATES, _MOMENTUM = 120, 16, 0.6
_MEMORIES = (0.7, 3, 15, 200, 1e5)  # cycles
_NUGGET = 1e-9
_BRIEF, _WALK, _REVERTING = 0, -1, -2
_CONVINCING = 4.0  # gain in log-likelihood
_LARGEST_WEIGHT, _VAGUE_LEVEL = 1e4, 30.0
_CLEAR_DRIFT = 2.5  # standard errors


@dataclass(frozen=True, eq=False)
class Structural:
    """`seasons` are those too long for the autoregression. Their profiles are taken out first."""

    process: Autoregression
    seasons: list[Season]
    centre: float
    drift: float
    drift_sd: float
    optimism: float
    """Of forecasts' sd, since the seasons were fitted to few cycles."""

    @classmethod
    def fit(
        cls,
        x: Floats,
        seasons: list[Season],
        periods: Sequence[float],
        columns: int,
        rng: np.random.Generator,
    ) -> Self:
        """`periods` may show a season too weak or too changeable to be among `seasons`.

        The more `columns` are to be filled, the less far each may look.
        """
        missing, rows = np.isnan(x), len(x)
        periods = sorted({*periods, *(season.period for season in seasons)})
        order = _affordable_order(missing, periods, columns)
        long = [s for s in seasons if 4 * s.period > order < rows - 1]
        rest = x - profile(x, long)
        labelled = list(_shapes(min(rows, _SEGMENT), [p for p in periods if p < order]))
        kinds, shapes = (np.array(part) for part in zip(*labelled, strict=True))
        centre = float(np.nanmean(rest))
        rest = rest - centre

        stop = max(rows - int(np.argmin(missing[::-1])), order + 1)
        span = slice(min(int(np.argmin(missing)), stop - order - 1), stop)
        times: Floats = np.arange(rows, dtype=float) - rows / 2

        def completed(weights: Floats, y: Floats) -> Floats:
            process = _process(weights @ shapes[:, : order + 1])
            return Conditional(process, missing[span, None]).draw(y[span, None], rng)[:, 0]

        weights = _Whittle(rest, shapes).fit()[0]
        complete = completed(weights, rest)
        whittle = _Whittle(complete, shapes)
        weights, best = whittle.fit(weights)
        # A random walk often seems to revert, and noise to have seasons. Neither gets the benefit
        # of the doubt.
        doubtful = (kinds > 0) & (not seasons)
        for dropped, bar in ((doubtful, _CONVINCING / 2), (kinds == _REVERTING, _CONVINCING)):
            if dropped.any():
                start = weights + (kinds == _WALK) * (
                    weights[dropped] @ (1 - shapes[dropped, 1])
                ) / (1 - shapes[kinds == _WALK, 1])
                simpler, height = whittle.fit(np.where(dropped, 0, start))
                if height > best - bar:
                    weights, best = simpler, height
        optimism = np.sqrt(1 + 3 * kinds[weights > 0].max() / np.count_nonzero(~missing))
        shapes, weights = shapes[weights > 0], weights[weights > 0]
        # Differences are blind to a drift, so it is judged before the levels can absorb it.
        shift, drift, drift_sd = _line(
            _process(weights @ shapes[:, : order + 1]), complete, times[span]
        )
        rest = rest - shift - drift * times
        weights = _exact(completed(weights, rest), shapes[:, : order + 1], weights)
        return cls(
            _process(weights @ shapes[:, : order + 1]),
            long,
            centre + shift,
            drift,
            drift_sd,
            float(optimism),
        )

    def predict(self, x: Floats) -> tuple[Floats, Floats, Conditional]:
        """The completed column, its standardised one-step errors, and the law of its gaps."""
        known = self.centre + self.drift * (np.arange(len(x)) - len(x) / 2)
        known += profile(x - known, self.seasons)
        conditional = Conditional(self.process, np.isnan(x)[:, None])
        rest = conditional.completed((x - known)[:, None])
        return known + rest[:, 0], self.process.innovations(rest)[:, 0], conditional


@dataclass(frozen=True, eq=False)
class Steady:
    """A column's anomalies from seasons that never change, in units of their seasonal spread.

    `Structural` lets the last few cycles shape the next. Where they do not, this model is better.
    """

    anomalies: Structural
    seasons: list[Season]

    @classmethod
    def fit(cls, x: Floats, seasons: list[Season], rng: np.random.Generator) -> Self:
        fixed = [season._replace(memory=_MEMORIES[-1]) for season in seasons]
        mean, spread = mean_and_spread(x, fixed)
        return cls(Structural.fit((x - mean) / spread, [], [], 1, rng), fixed)

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean and the sd at each row."""
        (mean, spread), sd = mean_and_spread(x, self.seasons), np.zeros(len(x))
        anomalies, _, law = self.anomalies.predict((x - mean) / spread)
        sd[np.isnan(x)] = law.sd
        return mean + spread * anomalies, spread * sd


def _process(autocovariance: Floats) -> Autoregression:
    nugget = _NUGGET * (autocovariance[0] + 1e-3)
    return Autoregression.of_autocovariance(np.r_[autocovariance[0] + nugget, autocovariance[1:]])


def _affordable_order(missing: np.ndarray, periods: Sequence[float], columns: int) -> int:
    if len(missing) <= _EXACT_ROWS and periods and columns == 1:
        return len(missing) - 1
    counts = np.cumsum(missing)
    allowed = np.clip(_WORK_A_ROW * len(missing), _LEAST_WORK, _MOST_WORK) / np.sqrt(columns)
    useful = max(192, 14 * max((p for p in periods if p < _ORDERS[0]), default=0))
    for order in _ORDERS:
        ahead = counts[np.minimum(np.flatnonzero(missing) + order, len(missing) - 1)]
        # Held-out rounds hide a further seventh.
        bands = ahead - counts[missing] + order / 7
        work = bands @ bands + len(missing) / 7 * (order / 7) ** 2
        if order <= useful and work <= allowed:
            break
    return min(order, len(missing) - 1)


def _shapes(rows: int, periods: Sequence[float]) -> Iterator[tuple[float, Floats]]:
    """Autocorrelations at lags 0 to `rows`, each with its kind: a season's is its period."""
    lags = np.arange(rows + 1.0)

    def rough(length: float) -> Floats:
        return np.exp(-lags / length)

    def smooth(length: float) -> Floats:
        return (1 + lags / length) * rough(length)

    yield _BRIEF, (lags == 0).astype(float)
    yield _WALK, rough(30 * rows)
    for kernel, longest in ((rough, rows / 2), (smooth, 2 * rows)):
        for length in np.geomspace(0.7, longest, 9):
            yield _BRIEF if length < 1.6 else _REVERTING, kernel(length)

    def cycle(period: float, width: float) -> tuple[Floats, float]:
        """The periodic kernel, and its mean."""
        sharpness = (period / np.pi / width) ** 2
        return np.exp(-sharpness * np.sin(np.pi * lags / period) ** 2), i0e(sharpness / 2)

    for index, period in enumerate(periods):
        cycles = [cycle(period, width) for width in _widths(period)]
        # A week also changes the shape of its days.
        inner = [p for p in periods[:index] if abs(period / p - round(period / p)) < 1e-6]
        for day in inner[-1:]:
            days, usual = cycle(period, day)
            within = (cycle(day, width) for width in _widths(day))
            cycles += [(days * shape, usual * mean) for shape, mean in within]
        envelopes = [rough(memory * period) for memory in ((8, 200) if inner else _MEMORIES)]
        envelopes += [] if inner else [smooth(memory * period) for memory in (4, 30)]
        for shape, mean in cycles:
            yield from ((period, (shape - mean) / (1 - mean) * fading) for fading in envelopes)


def _widths(period: float) -> Floats:
    """Rows over which a season's shape is smooth."""
    return np.geomspace(max(0.4, period / 200), period / 4, 2 if period < 10 else 4)


class _Whittle:
    """The periodogram of tapered segments, and what each shape expects of it given the gaps."""

    def __init__(self, x: Floats, shapes: Floats) -> None:
        observed = np.flatnonzero(~np.isnan(x))
        x = x[observed[0] : observed[-1] + 1]
        steps = np.diff(x)
        size = min(len(steps), shapes.shape[1] - 2)
        # Differences have a flatter spectrum, so less of it leaks. They need neighbours, though.
        if np.count_nonzero(~np.isnan(steps)) > 0.3 * len(observed):
            x, behind = steps, np.c_[shapes[:, 1], shapes[:, : size - 1]]
            lagged = 2 * shapes[:, :size] - behind - shapes[:, 1 : size + 1]
        else:
            lagged = shapes[:, :size]
        segments = _segments(x - np.nanmean(x), size, 64)
        self._repeats = min(len(segments), len(x) / size)
        edge = np.minimum(np.arange(size), np.arange(size)[::-1]) + 0.5
        windows = ~np.isnan(segments) * np.sin(np.pi / 2 * np.minimum(1, 20 * edge / size)) ** 2
        length = 2 * fft.next_fast_len(size, real=True)
        spectra = fft.rfft([windows, np.nan_to_num(segments) * windows], length)
        window_power, power = np.sum(np.abs(spectra) ** 2, axis=1)
        overlap = fft.irfft(window_power)[:size]
        overlap[1:] *= 2
        self._power = power[2::2] + 1e-14 * overlap[0]
        self._expected = fft.rfft(lagged * overlap, length).real[:, 2::2].clip(1e-18)

    def fit(self, start: Floats | None = None) -> tuple[Floats, float]:
        """Weights and their log-likelihood, by the updates of Févotte et al. (2009). Zeros stay."""
        expected, power = self._expected, self._power
        matched = expected @ power / np.sum(expected**2, axis=1) / len(expected)
        weights = matched.clip(1e-16, 1) if start is None else start
        least = 1e-16 * (weights > 0)
        for _ in range(_UPDATES if start is None else _UPDATES // 2):
            inverse = 1 / (weights @ expected)
            ratios = (expected @ (power * inverse**2)) / (expected @ inverse)
            weights = np.minimum(np.maximum(weights * ratios, least), _LARGEST_WEIGHT)
        spectrum = weights @ expected
        return weights, -self._repeats * float(np.sum(np.log(spectrum) + power / spectrum))


def _segments(x: Floats, size: int, most: int) -> Floats:
    count = min(int(np.ceil(1.5 * (len(x) / size - 1))) + 1, most)
    return x[np.linspace(0, len(x) - size, count).astype(int)[:, None] + np.arange(size)]


def _exact(x: Floats, shapes: Floats, weights: Floats) -> Floats:
    """Further updates by the exact likelihood of segments, for spectra so sharp that they leak."""
    size = shapes.shape[1]
    length, lags = fft.next_fast_len(2 * size, real=True), np.arange(size)
    segments = fft.rfft(_segments(x, size, max(8, 16_000 // size)), length)
    both_ways, step = shapes * np.where(lags > 0, 2, 1), np.zeros(len(weights))
    for _ in range(_EXACT_UPDATES):
        taps = _process(weights @ shapes + _VAGUE_LEVEL).filters[:, 0, 0]
        forward, backward, ramp = fft.rfft([taps, np.r_[0, taps[:0:-1]], lags * taps], length)
        # The inverse covariance is a difference of two products of triangular Toeplitz matrices.
        halves = np.array([forward, backward])[:, None]
        parts = halves * fft.rfft(fft.irfft(halves.conj() * segments, length)[..., :size], length)
        solved = fft.rfft(fft.irfft(parts[0] - parts[1], length)[:, :size], length)
        spectra = [
            np.mean(np.abs(solved) ** 2, axis=0),
            np.abs(forward) ** 2,
            ramp.conj() * forward,
        ]
        found, plain, ramped = fft.irfft(spectra, length)[:, :size]
        ratios = (both_ways @ found) / (both_ways @ ((size - lags) * plain - 2 * ramped)).clip(
            1e-30
        )
        step = (np.log(ratios.clip(1e-3, 1e3)) + _MOMENTUM * step).clip(-1.5, 1.5)
        weights = (weights * np.exp(step)).clip(1e-16, _LARGEST_WEIGHT)
    return weights


def _line(process: Autoregression, x: Floats, times: Floats) -> tuple[float, float, float]:
    """Level, drift and the drift's error, by generalised least squares. A weak drift is dropped."""
    design = np.c_[np.ones(len(x)), times]
    weighted = np.hstack([process.precision_times(column[:, None]) for column in design.T])
    information, pull = weighted.T @ design, weighted.T @ x
    covariance = np.linalg.inv(information)
    drift, sd = (covariance @ pull)[1], np.sqrt(abs(covariance[1, 1]))
    kept = max(0.0, 1 - (_CLEAR_DRIFT * sd / (abs(drift) + 1e-300)) ** 4) if abs(drift) > sd else 0
    level = (pull[0] - information[0, 1] * kept * drift) / information[0, 0]
    return float(level), float(kept * drift), float(np.sqrt(kept) * sd)
