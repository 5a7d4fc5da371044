"""Seasonal profiles, each cycle's taken from the other cycles, and the test of a season.

Leaving a cycle out of its own profile makes the profile as good where values were observed as in
a gap, so that its fit is a fair test and chooses the smoothing.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import fft

from noisefit.core.arrays import Floats, Integers
from noisefit.surrogates.gaussian.local_scale import fading_sums
from noisefit.surrogates.gaussian.periods import FEWEST_CYCLES, candidate_periods, related

_MEMORIES = (8.0, 40.0, 1e4)  # cycles
_HARMONICS = (2.0, 6.0, 20.0, 80.0, 1e6)
_SIGNIFICANT, _FEWEST_CHUNKS = 4.5, 10
_LEAST_SHARE = 0.1  # of the variance within a cycle, for a period that was picked from the data
_CLEARLY_MORE = 1.15
_DRIFT = 0.1  # cycles over the whole series, within which two periods keep in step
_FAINT, _OWN_SHARE, _NEARLY_ALL = 0.005, 0.35, 0.93  # of a variance
_WHITENING = 0.8
_MOST_TESTED = 100_000  # rows, unless a season needs more
_LEAST_SPREAD, _CLEAR_SPREAD = 0.2, 0.15  # of the usual one
_ROWS_A_DAY = (24, 48, 96, 144, 288)


class Season(NamedTuple):
    """The profile forgets in `memory` cycles, fades beyond `harmonics`, and shrinks by `gain`."""

    period: float
    memory: float
    harmonics: float
    gain: float


def local_mean(values: Floats, window: float, prior: float = 0, weight: float = 1e-3) -> Floats:
    """Of the values near each row that are not NaN, with `weight` rows' worth of `prior`."""
    observed = ~np.isnan(values)
    sums = fading_sums(np.where(observed, values, 0), window)
    return (sums + weight * prior) / (fading_sums(observed.astype(float), window) + weight)


def interpolated(x: Floats) -> Floats:
    rows = np.flatnonzero(~np.isnan(x))
    return np.interp(np.arange(len(x)), rows, x[rows]) if len(rows) else np.zeros(len(x))


def find_seasons(x: Floats, calendar: Sequence[float], stated: Sequence[float]) -> list[Season]:
    """The `stated` periods, and those of the calendar and the periodogram that pass the test."""
    seasons: list[Season] = []
    rows = np.flatnonzero(~np.isnan(x))
    x = rest = x[rows[0] : rows[-1] + 1]

    def consider(period: float, searched: bool = False) -> None:
        nonlocal rest
        if not 2 <= period <= len(x) or (period not in stated and not _recurs(rows, period)):
            return
        recent = rest[-max(_MOST_TESTED, int(12 * period)) :]
        # What is left of a day also repeats each week, and is no sign of a week.
        for other in [s.period for s in seasons if s.period % 1 == period % s.period == 0]:
            phases = np.arange(len(recent)) % int(other)
            recent = recent - pd.Series(recent).groupby(phases).transform("mean").to_numpy()
        season, score = _tested(recent, period)
        # With few cycles, each is both the evidence and the test.
        bar = _SIGNIFICANT * np.sqrt(1 + searched + 3 / max(len(recent) / period - 1, 0.9))
        if score < bar and period not in stated:
            return
        found = profile(rest, [season])
        if not searched or np.var(found) > _LEAST_SHARE * np.nanvar(x - _level(x, period)):
            seasons.append(season)
            rest = rest - found

    for period in sorted({*calendar, *stated}):
        consider(period)
    if stated:
        return seasons
    # A cycle of 34 hours all but repeats each week, which then must not take its place.
    if seasons and (rival := _rival(x[-_MOST_TESTED:], rest[-_MOST_TESTED:], seasons)):
        of_calendar, seasons, rest = (seasons, rest), [], x
        consider(rival, searched=True)
        if seasons:
            for period in sorted(calendar):
                consider(period)
        else:
            seasons, rest = of_calendar
    recent = rest[-_MOST_TESTED:]
    for period in sorted(_proposed(recent)):
        if not any(related(period, season.period) for season in seasons):
            consider(_fundamental(recent, period), searched=True)
    if not calendar:
        for period in [season.period for season in seasons if season.period in _ROWS_A_DAY]:
            if not any(abs(season.period / (7 * period) - 1) < 0.03 for season in seasons):
                consider(7 * period)
    return seasons


def distinct_cycles(x: Floats, periods: Sequence[float]) -> list[float]:
    """Those to report. A model may also hold a cycle's multiples, harmonics and faint echoes."""
    x = x[-max(_MOST_TESTED, int(6 * max(periods))) :]
    enough = np.count_nonzero(~np.isnan(x)) >= len(x) / 2
    powers = {p: _harmonic_powers(x, p) for p in sorted(periods) if enough and 4 * p <= len(x)}
    for short, long in combinations(list(powers), 2):
        turns = round(long / short)
        if abs(long / short - turns) * len(x) / long > _DRIFT:
            weak, strong = sorted((short, long), key=lambda period: powers[period].sum())
            rest = x - profile(x, [Season(strong, _MEMORIES[-1], _HARMONICS[-1], 1)])
            powers[weak] = min(powers[weak], _harmonic_powers(rest, weak), key=np.sum)
        elif turns > 1:
            own = powers[long][turns::turns]
            # The edges of a weekend recur at the same hour, but they make no daily cycle.
            if own.sum() < _OWN_SHARE * powers[long][turns // 2 + 1 :].sum():
                powers[short][:] = 0
            else:
                own[:] = 0
    found = [period for period in periods if period not in powers]
    strongest = max((power.sum() for power in powers.values()), default=0)
    for period, power in powers.items():
        if power.sum() > max(_FAINT * strongest, 0):
            shares = [power[::turns].sum() / power.sum() for turns in range(1, min(len(power), 60))]
            turns = 1 + np.flatnonzero(np.array(shares) > _NEARLY_ALL)[-1]
            found.append(period / turns if power[turns] > _FAINT * power.sum() else period)
    return sorted(set(found))


def profile(x: Floats, seasons: Sequence[Season]) -> Floats:
    """The sum of the seasons at every row, from the values of `x` that are not NaN."""
    total = np.zeros(len(x))
    for season in seasons if not np.isnan(x).all() else ():
        rest, own = x - total, np.zeros(len(x))
        # A second pass mends the level where a gap took part of a cycle.
        for _ in range(2):
            swings = rest - _level(rest - own, season.period)
            own = _Cycles(swings, season.period).mean(season.memory, season.harmonics)
        total += season.gain * own
    return total


def by_phase(values: Floats, period: float, memory: float = 1e4, harmonics: float = 1e6) -> Floats:
    """The mean of the values at each row's phase in the other cycles."""
    centre = np.nanmean(values)
    return centre + _Cycles(values - centre, period).mean(memory, harmonics)


def mean_and_spread(x: Floats, seasons: Sequence[Season]) -> tuple[Floats, Floats]:
    """What the seasons expect at each row, and the relative size of the anomalies there."""
    mean = profile(x, seasons)
    mean += np.nanmean(x - mean)
    return mean, _spread(x - mean, seasons)


def _spread(anomalies: Floats, seasons: Sequence[Season]) -> Floats:
    """The size of the anomalies at each row's phase of the shortest season, over their usual."""
    sizes = np.abs(anomalies - local_mean(anomalies, 4 * seasons[0].period)) if seasons else None
    if sizes is None or not np.nanmean(sizes) > 0:
        return np.ones(len(anomalies))
    period = seasons[0].period
    harmonics = np.clip(np.count_nonzero(~np.isnan(sizes)) / max(period, 24) / 6, 1.5, 10)
    spread = by_phase(sizes / np.nanmean(sizes), period, harmonics=harmonics)
    # A spread that barely follows the season would only add noise.
    return (
        np.hypot(spread.clip(0), _LEAST_SPREAD)
        if spread.std() > _CLEAR_SPREAD
        else np.ones(len(spread))
    )


class _Cycles:
    """Sums and counts of a series in a table of cycles by phases."""

    def __init__(self, x: Floats, period: float) -> None:
        phases = round(period)
        self._places = np.rint(np.arange(len(x)) * (phases / period)).astype(int)
        cycles, observed = max(self._places[-1] // phases + 1, 2), ~np.isnan(x)
        tables = [
            np.bincount(self._places[observed], weights, cycles * phases).reshape(cycles, phases)
            for weights in (x[observed], np.ones(np.count_nonzero(observed)))
        ]
        self._tables: np.ndarray = np.stack(tables, axis=1)

    def mean(self, memory: float, harmonics: float) -> Floats:
        flat = self._tables.reshape(len(self._tables), -1)
        others: Floats = (fading_sums(flat, memory) - flat).reshape(self._tables.shape)
        if harmonics < (phases := others.shape[-1]):
            distances = np.minimum(np.arange(phases), np.arange(phases, 0, -1)) / phases
            kernel = np.exp(-0.5 * (2 * np.pi * harmonics * distances) ** 2)
            others = fft.irfft(fft.rfft(others) * fft.rfft(kernel), phases)
        return (others[:, 0] / (others[:, 1] + 1e-6)).ravel()[self._places]


def _level(x: Floats, period: float) -> Floats:
    """The mean over one period around each row, or over the nearest whole one at the ends."""
    width = round(period)
    sums = np.cumsum(np.r_[0, interpolated(x)])
    first = np.clip(np.arange(len(x)) - width // 2, 0, len(x) - width)
    return (sums[first + width] - sums[first]) / width


def _recurs(rows: Integers, period: float) -> bool:
    """Whether enough of the cycle was observed twice."""
    parts = min(int(period), 12)
    visits = np.bincount(np.unique((rows * (parts / period)).astype(int)) % parts)
    return bool(np.ptp(rows) + 1 >= FEWEST_CYCLES * period and np.sum(visits > 1) >= parts / 2)


def _proposed(x: Floats) -> tuple[float, ...]:
    at = np.flatnonzero(~np.isnan(x))
    return candidate_periods((at - at[0]).astype(float), x[at])


def _rival(x: Floats, rest: Floats, seasons: Sequence[Season]) -> float:
    """The periodogram's first period, if it explains clearly more than the `seasons`. Else 0."""
    for period in _proposed(x)[:1]:
        if all(abs(period / season.period - 1) > 0.005 for season in seasons):
            period = _fundamental(x, period)
            level = _level(x, min(max(period, seasons[-1].period), len(x)))
            own = x - profile(x, [_tested(x, period)[0]])
            before, theirs, ours = (float(np.nanvar(part - level)) for part in (x, rest, own))
            return period * (before - ours > _CLEARLY_MORE * max(before - theirs, 0.0))
    return 0.0


def _harmonic_powers(x: Floats, period: float) -> Floats:
    """Of the mean cycle. As a product of the odd and the even cycles', noise adds nothing."""
    phases = round(period)
    places = np.rint(np.arange(len(x)) * (phases / period)).astype(int) % (2 * phases)
    means = pd.Series(x - _level(x, period)).groupby(places).mean().reindex(range(2 * phases))
    odd, even = fft.rfft(means.fillna(0).to_numpy().reshape(2, phases)) / phases
    return np.r_[0, (odd * even.conj()).real[1:]]


def _fundamental(x: Floats, period: float) -> float:
    """A whole number of rows repeats best, though it may hold several turns of the true period."""
    swings = x - _level(x, period)
    shorter = [period / turns for turns in range(1, 7) if period / turns >= 2] or [period]
    explained = np.array([np.var(_Cycles(swings, p).mean(1e4, 1e6)) for p in shorter])
    return shorter[np.flatnonzero(explained >= 0.95 * explained[0])[-1]]


def _tested(x: Floats, period: float) -> tuple[Season, float]:
    """The best smoothing, and a t statistic of how well other cycles predict each cycle."""
    swings = x - _level(x, period)
    cycles, observed = _Cycles(swings, period), ~np.isnan(swings)
    truth = swings[observed]

    # Judged mostly on changes, since a profile's noise from row to row spoils short gaps.
    changes = truth[1:] - _WHITENING * truth[:-1]

    def regression(memory: float, harmonics: float) -> tuple[float, float]:
        """How much of the changes the profile explains, and its slope."""
        guess = cycles.mean(memory, harmonics)[observed]
        guess = guess[1:] - _WHITENING * guess[:-1]
        size = guess @ guess + 1e-30
        return float(changes @ guess / np.sqrt(size)), float(changes @ guess / size)

    smoothings = [h for h in _HARMONICS[:-1] if h < period] + [_HARMONICS[-1]]
    harmonics = max(smoothings, key=lambda h: regression(_MEMORIES[-1], h))
    memory = max(_MEMORIES, key=lambda m: regression(m, harmonics))
    gain = float(np.clip(regression(memory, harmonics)[1], 0, 1))
    # Profiles that forget quickly also fit mere persistence, so the test takes a long memory.
    guess = cycles.mean(max(memory, _MEMORIES[-2]), harmonics)[observed]
    chunks = max(_FEWEST_CHUNKS, int(len(x) / max(period, 8)))
    steps = np.diff(truth) * np.diff(guess)
    score = max(_t_statistic(truth * guess, chunks), _t_statistic(steps, chunks))
    return Season(period, memory, harmonics, gain), score if truth @ truth > 1e-12 else 0.0


def _t_statistic(products: Floats, chunks: int) -> float:
    sums = np.bincount(np.arange(len(products)) * chunks // max(len(products), 1), products, chunks)
    return float(sums.mean() / (sums.std(ddof=1) + 1e-30) * np.sqrt(chunks))
