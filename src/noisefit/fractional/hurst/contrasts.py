"""Observations as nearly independent contrasts, summed in bands of frequency.

The cosine transform of an evenly spaced stretch diagonalises white noise and Brownian motion
exactly, and any fractional model almost. Short stretches, gaps and uneven times take the
eigenvectors of a reference model in its place. Each contrast's variance is exact for every H, so
the product of their densities is an unbiased composite likelihood, and it costs the same at any
length. Each stretch has one contrast for its slope; the others see neither level nor slope.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy import fft
from scipy.special import binom, expit, logit

from noisefit.core.arrays import Floats, Integers
from noisefit.core.progress import progress

LEAST_HURST, MOST_HURST = 0.002, 0.998
_REACH = float(logit(MOST_HURST))
_POINTS = chebyshev.chebpts1(14)
_NODES = expit(_REACH * _POINTS)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1))

_BAND_WIDTH = 0.16  # in log frequency², so 8% of the frequency
_SHORTEST_COSINE, _LONGEST_COSINE = 129, 8192
_VALUES_AT_ONCE = 1 << 16
_LEAST_VARIANCE = 1e-12
_MIDDLE_RATE, _RATE_REACH = 0.06, 4.5  # the rates of reversion are within exp(4.5) of the middle


class Shape(NamedTuple):
    """A path, each value of which averages `exposure` of a step; or the noise that sums to one."""

    is_path: bool
    exposure: float = 0.0

    def covariance(self, lags: Floats, hurst: float) -> Floats:
        """Up to a constant, which no contrast sees. A step has unit variance before averaging."""
        power = 2 * hurst
        if not self.is_path:
            return _second_difference(lags, power) / 2
        if not self.exposure:
            return -(lags**power) / 2
        averaged = _second_difference(lags / self.exposure, power + 2)
        return -averaged * self.exposure**power / (2 * (power + 1) * (power + 2))


class _Relaxation:
    """Brownian motion pulled back at a rate, which takes the place of H at each of the nodes."""

    @staticmethod
    def covariance(lags: Floats, node: float) -> Floats:
        rate = _MIDDLE_RATE * np.exp(_RATE_REACH * logit(node) / _REACH)
        return np.expm1(-rate * lags) / -np.expm1(-2 * rate)


_RELAXATION = _Relaxation()


def _second_difference(lags: Floats, power: float) -> Floats:
    """Of |lag|^power. Far out the difference cancels its digits, and the binomial series not."""
    far = np.maximum(lags, 8.0)
    values = 2 * far ** (power - 2) * np.polyval(binom(power, [10, 8, 6, 4, 2]), far**-2)
    near = lags[lags < 8]
    values[lags < 8] = (near + 1) ** power - 2 * near**power + np.abs(near - 1) ** power
    return values


class Reference(NamedTuple):
    """The noisy path under which the contrasts of short or uneven stretches are independent."""

    hurst: float = 0.5
    noise: float = 0.0  # its standard deviation over a step's


class _Cosines:
    """Evenly spaced stretches of one length. The first cosine stands for the slope."""

    def __init__(self, length: int) -> None:
        self._angles = np.pi * np.arange(1, length) / length
        self.frequency = 4 * np.sin(self._angles[None] / 2) ** 2
        line = fft.dct(np.arange(float(length)), norm="ortho")[1:]
        self._leak = np.r_[0.0, line[1:] / line[0]]
        self.white = 1 + self._leak[None] ** 2
        self.line = np.where(np.arange(length - 1) == 0, line, 0.0)[None]
        self._variances: dict[Shape | _Relaxation, Floats] = {}

    def forward(self, values: Floats) -> Floats:
        cosines = fft.dct(values, norm="ortho")[..., 1:]
        return cosines - self._leak * cosines[..., :1]

    def backward(self, contrasts: Floats) -> Floats:
        cosines = np.concatenate([np.zeros((len(contrasts), 1)), contrasts], axis=1)
        cosines[:, 1] -= contrasts @ self._leak
        return fft.idct(cosines, norm="ortho")

    def variances(self, shape: Shape | _Relaxation) -> Floats:
        if shape not in self._variances:
            self._variances[shape] = self._exact_variances(shape)[:, None]
        return self._variances[shape]

    def _exact_variances(self, shape: Shape | _Relaxation) -> Floats:
        n = len(self._angles) + 1
        lags = np.arange(float(n))
        by_lag = np.stack([shape.covariance(lags, hurst) for hurst in _NODES])
        by_lag -= by_lag[:, :1].copy()
        spectrum = fft.rfft(by_lag, 2 * n)
        tapered = fft.rfft(by_lag * (1 - lags / n), 2 * n).real
        own = 2 * (tapered[:, 1:n] + spectrum.imag[:, 1:n] / (n * np.sin(self._angles)))
        first = np.sqrt(2 / n) * np.cos(np.pi * (lags + 0.5) / n)
        product = fft.irfft(2 * spectrum.real * fft.rfft(first, 2 * n))[:, :n]
        with_first = fft.dct(product, norm="ortho")[:, 1:]
        return own - 2 * self._leak * with_first + self._leak**2 * own[:, :1]


_cosines = lru_cache(maxsize=16)(_Cosines)


class _Eigenvectors:
    """Stretches of one length, at `(stretches, length)` times or all at the same ones."""

    def __init__(self, times: Floats, reference: Reference) -> None:
        self._times, n = times, times.shape[1]
        centred = times - times.mean(axis=1, keepdims=True)
        slope = (centred / np.linalg.norm(centred, axis=1, keepdims=True))[..., None]
        level_and_slope = 1 / n + slope * slope.mT
        rest, lags = np.eye(n) - level_and_slope, self._lags()
        covariance = Shape(is_path=True).covariance(lags, reference.hurst)
        # Level and slope get the eigenvalue -1, which sorts them first.
        values, vectors = np.linalg.eigh(rest @ covariance @ rest - level_and_slope)
        values, vectors = values[:, 2:, None] + reference.noise**2, vectors[..., 2:]
        shared = vectors.mT @ (covariance @ slope) / np.maximum(values, _LEAST_VARIANCE)
        self._basis = np.concatenate([slope - vectors @ shared, vectors], axis=2)
        self.frequency = 1 / np.maximum(self._diagonal(-lags / 2), _LEAST_VARIANCE)
        self.white = np.sum(self._basis**2, axis=1)
        self.line = (centred[:, None] @ self._basis)[:, 0]
        self._variances: dict[Shape | _Relaxation, Floats] = {}

    def forward(self, values: Floats) -> Floats:
        return np.moveaxis(np.moveaxis(values, 0, 1) @ self._basis, 1, 0)

    def backward(self, contrasts: Floats) -> Floats:
        return (self._basis @ contrasts[..., None])[..., 0]

    def variances(self, shape: Shape | _Relaxation) -> Floats:
        if shape in self._variances:
            return self._variances[shape]
        lags = self._lags()
        whole = lags.astype(int)
        if np.array_equal(whole, lags) and whole.max() < lags.size:
            table = np.arange(whole.max() + 1.0)
            matrices = (shape.covariance(table, hurst).take(whole) for hurst in _NODES)
        else:
            matrices = (shape.covariance(lags, hurst) for hurst in _NODES)
        found = np.stack([self._diagonal(matrix) for matrix in matrices])
        if len(lags) == 1:
            self._variances[shape] = found
        return found

    def _lags(self) -> Floats:
        return np.abs(self._times[:, :, None] - self._times[:, None])

    def _diagonal(self, covariance: Floats) -> Floats:
        return np.einsum("sik,sik->sk", covariance @ self._basis, self._basis)


@lru_cache(maxsize=512)
def _even_eigenvectors(length: int, reference: Reference) -> _Eigenvectors:
    return _Eigenvectors(np.arange(float(length))[None], reference)


class _Group(NamedTuple):
    stretches: Integers
    rows: Integers  # (stretches, length)
    basis: _Cosines | _Eigenvectors


def _groups(times: Floats, stretches: Sequence[slice], reference: Reference) -> Iterator[_Group]:
    uneven_before = np.r_[0, np.cumsum(np.abs(np.diff(times) - 1) > 1e-9)]
    alike = defaultdict(list)
    for number, part in enumerate(stretches):
        is_even = uneven_before[part.stop - 1] == uneven_before[part.start]
        alike[part.stop - part.start, is_even].append(number)
    starts = np.array([part.start for part in stretches])
    for (length, is_even), numbers in alike.items():
        members = np.array(numbers)
        rows = starts[members, None] + np.arange(length)
        if is_even and length >= _SHORTEST_COSINE:
            yield _Group(members, rows, _cosines(length))
        elif is_even:
            yield _Group(members, rows, _even_eigenvectors(length, reference))
        else:
            size = max(1, _VALUES_AT_ONCE // length**2)
            for start in progress(range(0, len(rows), size), "Uneven stretches"):
                part = slice(start, start + size)
                yield _Group(members[part], rows[part], _Eigenvectors(times[rows[part]], reference))


def cut(
    times: Floats, runs: Sequence[slice], longest_uneven: int, longest_even: int = _LONGEST_COSINE
) -> list[slice]:
    """Each run of rows as stretches. An even part that is long enough stands alone."""
    breaks = np.flatnonzero(np.abs(np.diff(times) - 1) > 1e-9) + 1
    stretches = []
    for run in runs:
        if run.stop - run.start <= longest_uneven:
            stretches.append(run)
            continue
        inside = breaks[slice(*np.searchsorted(breaks, [run.start + 1, run.stop]))]
        edges, done = np.r_[run.start, inside, run.stop], run.start
        for number in np.flatnonzero(np.diff(edges) > longest_uneven):
            start, stop = edges[number : number + 2]
            stretches += _pieces(done, start, longest_uneven)
            stretches += _pieces(start, stop, longest_even)
            done = stop
        stretches += _pieces(done, run.stop, longest_uneven)
    return [part for part in stretches if part.stop - part.start >= 3]


def _pieces(start: int, stop: int, longest: int) -> list[slice]:
    edges = np.linspace(start, stop, -(-(stop - start) // longest) + 1).astype(int)
    return list(map(slice, edges[:-1], edges[1:]))


def filter_gain(pull: Floats, frequency: Floats) -> Floats:
    """`(pull, frequency)`: the spectrum of an AR(1) over that of a walk, at 4 sin²(ω/2)."""
    return frequency / ((1 - pull[:, None]) ** 2 + pull[:, None] * frequency)


def _polynomials(places: Floats) -> Floats:
    """`(orders, places)`: Chebyshev's, held constant beyond -1 and 1."""
    terms = np.empty((len(_POINTS), len(places)))
    terms[0], terms[1] = 1, np.clip(places, -1, 1)
    twice = 2 * terms[1]
    for order in range(2, len(_POINTS)):
        terms[order] = twice * terms[order - 1] - terms[order - 2]
    return terms


class Contrasts:
    """The contrasts of values at `times`, in steps, and the bands that they fall in.

    By band there are `counts`; the `frequency`, as 4 sin²(ω/2) or its like at uneven times;
    `is_slope`; and the variance that unit `white` noise or a unit `drift` gives a contrast.
    By contrast there are its `band` and its `stretch`.
    """

    def __init__(
        self,
        times: Floats,
        stretches: Sequence[slice],
        reference: Reference = Reference(),  # noqa: B008
        *,
        slopes: bool = False,
    ) -> None:
        self.times, self._first = times, 0 if slopes else 1
        self._groups = list(_groups(times, stretches, reference))
        self.uses_reference = any(isinstance(g.basis, _Eigenvectors) for g in self._groups)
        log_frequency = self._each([np.log(g.basis.frequency) for g in self._groups])
        is_slope = self._each([np.arange(g.rows.shape[1] - 1) == 0 for g in self._groups])
        keys = 2 * np.floor((log_frequency - np.log(4 + 1e-6)) / _BAND_WIDTH).astype(int) + is_slope
        keys -= keys.min()
        self.band = (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
        self.stretch = self._each([g.stretches[:, None] for g in self._groups])
        self.counts = np.bincount(self.band).astype(float)
        self._order = np.argsort(self.band, kind="stable")
        self._starts = np.r_[0, self.counts[:-1].cumsum()].astype(int)
        self.frequency = np.exp(self._mean(log_frequency))
        self.is_slope = self._mean(is_slope) > 0
        self.white = self._mean(self._each([g.basis.white for g in self._groups]))
        self.drift = self._mean(self._each([g.basis.line**2 for g in self._groups]))
        self._series: dict[Shape, Floats] = {}

    def of(self, columns: Floats) -> Floats:
        """`(columns, contrasts)` of `(columns, times)`."""
        parts = [g.basis.forward(columns[:, g.rows])[..., self._first :] for g in self._groups]
        return np.hstack([part.reshape(len(columns), -1) for part in parts])

    def transposed(self, contrasts: Floats) -> Floats:
        """The transpose of `of`, for one column: from contrasts back to times."""
        values, done = np.zeros(len(self.times)), 0
        for _, rows, basis in self._groups:
            own = np.zeros((len(rows), rows.shape[1] - 1))
            kept = own[:, self._first :]
            kept[:] = contrasts[done : done + kept.size].reshape(kept.shape)
            values[rows], done = basis.backward(own), done + kept.size
        return values

    def sums(self, values: Floats) -> Floats:
        """Sums by band, along the last axis."""
        return np.add.reduceat(values.take(self._order, axis=-1), self._starts, axis=-1)

    def products(self, rows: Floats) -> Floats:
        """`(bands, rows, rows)`: the sums by band of the products of these rows of contrasts."""
        parts = (rows[:, own] for own in np.split(self._order, self._starts[1:]))
        return np.stack([part @ part.T for part in parts])

    def variances(self, shape: Shape, hurst: Floats) -> Floats:
        """`(hurst, bands)`: the mean variance of a contrast, interpolated between exact ones."""
        # What is left once the power law is taken out is smooth in logit H.
        log_frequency = np.log(self.frequency)
        if shape not in self._series:
            logs = self._exact_logs(shape) + np.outer(_NODES, log_frequency)
            self._series[shape] = np.vstack([_TO_SERIES @ logs, -log_frequency])
        terms = np.vstack([_polynomials(logit(hurst) / _REACH), hurst])
        logs = terms.T @ self._series[shape]
        return np.exp(logs, out=logs)

    def reversion_gain(self, pull: Floats) -> Floats:
        """`(pull, bands)`: the variance of an AR(1) over that of a walk with the same shocks.

        A short stretch's slope spans many frequencies, so the filter's gain can be twice too high.
        """
        places = np.log(np.maximum(-np.log(pull + 1e-300), 1e-9) / _MIDDLE_RATE) / _RATE_REACH
        correction = np.exp(_polynomials(places).T @ self._reversion_series)
        return filter_gain(pull, self.frequency) * correction

    @cached_property
    def _reversion_series(self) -> Floats:
        pull = np.exp(-_MIDDLE_RATE * np.exp(_RATE_REACH * _POINTS))
        rough = self.variances(Shape(True), np.array([0.5])) * filter_gain(pull, self.frequency)
        return _TO_SERIES @ (self._exact_logs(_RELAXATION) - np.log(rough))

    def _exact_logs(self, shape: Shape | _Relaxation) -> Floats:
        own = [g.basis.variances(shape) for g in self._groups]
        exact = [self._mean(self._each([v[k] for v in own])) for k in range(len(_NODES))]
        return np.log(np.maximum(exact, _LEAST_VARIANCE))

    def _each(self, by_group: Sequence[np.ndarray]) -> np.ndarray:
        """One value for each contrast, from arrays that broadcast to each group's contrasts."""
        parts = []
        for values, (_, rows, _) in zip(by_group, self._groups, strict=True):
            full = np.empty((len(rows), rows.shape[1] - 1), values.dtype)
            full[:] = values
            parts.append(full[:, self._first :].ravel())
        return np.concatenate(parts)

    def _mean(self, values: np.ndarray) -> Floats:
        return np.bincount(self.band, values) / self.counts
