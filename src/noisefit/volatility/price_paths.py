"""Filling and forecasting a price with a model of its changing volatility.

A particle filter carries the variance. Across a gap each particle proposes returns that add up to
the observed move, and is weighted by their density under the model over that of the proposal.
Later returns say what the variance was, so a gap's path is chosen only `LAG` returns after it ends.
Waiting for the end of a long series would leave every path with one ancestor.
"""

import math
from collections import deque
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats, Integers, Seed
from noisefit.core.checks import random_generator, real_array, whole_number
from noisefit.core.errors import DivergedError, InputError
from noisefit.core.seeds import derive_seed
from noisefit.heston.posterior import effective_sample_size, normalised_weights, resample
from noisefit.series.calendar import learn_calendar
from noisefit.volatility.backtest import window_start
from noisefit.volatility.market import read_market
from noisefit.volatility.models.base import Assumptions, History, Process
from noisefit.volatility.models.registry import HESTON_MODEL, make_model

LAG = 50
_PARTICLES_PER_PATH, _FEWEST_PARTICLES = 4, 2000
_MOST_PATHS, _MOST_VALUES = 100_000, 20_000_000


def price_paths(
    prices: Any,
    *,
    model: str = HESTON_MODEL,
    drift: bool = False,
    ahead: int = 0,
    paths: int = 1000,
    periods_per_year: float | None = None,
    outliers: str = "ask",
    seed: Seed = None,
) -> Floats:
    """Paths of a price through its gaps and beyond its end, given all of its observed values.

    Parameters
    ----------
    prices
        Oldest first, one step a row, with NaN where one is missing. The first must be observed.
    model
        Any of `fit_volatility` that needs only prices. Its parameters are fitted, and then taken
        as known.
    drift
        Fits the expected return, which is otherwise zero.
    ahead
        Adds this many steps after the last row.
    periods_per_year
        Read from an index of dates unless given, and otherwise 252.
    outliers
        A price that looks like a bad tick is an error ("ask"), real ("keep"), or missing ("drop").
        So is a jump like a stock split, for which "drop" gives paths of the adjusted price.

    Returns
    -------
    array
        `(paths, rows + ahead)`. Paths are joint within a gap, and independent between gaps.
    """
    values = real_array(prices)
    if values.ndim != 1 or not len(values) or np.isnan(values[0]):
        raise InputError("Give one row of prices, of which the first is observed.")
    rows = len(values) + whole_number("ahead", ahead, least=0)
    if whole_number("paths", paths) > (most := min(_MOST_PATHS, _MOST_VALUES // rows)):
        raise InputError(f"`paths` can be {most:,} at most for {rows:,} rows, not {paths:,}.")
    if isinstance(prices, pd.Series) and isinstance(prices.index, pd.DatetimeIndex):
        dated = periods_of(prices.index)
        periods_per_year = dated if periods_per_year is None else periods_per_year
    market = read_market(values, periods_per_year=periods_per_year, outliers=outliers)
    past = market.history[window_start(market.history, len(market.history)) :]
    fitted = make_model(model, past, Assumptions(drift))
    known = market.steps.prices.reindex(range(rows)).to_numpy()
    if np.isnan(known[0]):
        raise InputError("The first price was dropped as a bad tick. Start at a later row.")
    root = int(random_generator(seed).integers(2**63))
    rng = np.random.default_rng(derive_seed(root, market.fingerprint))
    drawn = conditional_paths(fitted.at(fitted.mode), np.log(known), paths, rng)
    return np.where(np.isnan(known), np.exp(drawn), known)


def periods_of(dates: pd.DatetimeIndex) -> float | None:
    """The rows in a year, if there are enough dates to tell."""
    if not (dates.is_monotonic_increasing and dates.is_unique):
        raise InputError("The dates must rise from each row to the next. Sort them, oldest first.")
    return learn_calendar(dates).periods_per_year if len(dates) > 2 else None


class _Gap(NamedTuple):
    """`levels` is (particles, hidden rows), and `end` the observed row that closes it."""

    end: int
    levels: Floats


def conditional_paths(
    process: Process, log_prices: Floats, paths: int, rng: np.random.Generator
) -> Floats:
    """`(paths, rows)`, for log prices with NaN in any row but the first.

    Paths are joint within each gap and within the forecast, and independent between them.
    """
    seen = np.flatnonzero(~np.isnan(log_prices)).tolist()
    drawn = np.tile(log_prices, (paths, 1))
    first = process.filter(History.of(np.empty(0)))
    v = process.particles(first, max(_PARTICLES_PER_PATH * paths, _FEWEST_PARTICLES), rng)
    log_weights, waiting = np.zeros(len(v)), deque[_Gap]()
    for start, end in pairwise(seen):
        v, moves, gains = _cross(process, v, log_prices[end] - log_prices[start], end - start, rng)
        if end - start > 1:
            waiting.append(_Gap(end, log_prices[start] + moves))
        log_weights += gains
        if not np.isfinite(log_weights.max()):
            raise DivergedError(f"The model cannot explain the price in row {end + 1}.")
        weights = normalised_weights(log_weights)
        while waiting and (end - waiting[0].end >= LAG or end == seen[-1]):
            gap = waiting.popleft()
            hidden = slice(gap.end - gap.levels.shape[1], gap.end)
            drawn[:, hidden] = gap.levels[_chosen(weights, paths, rng)]
        if effective_sample_size(weights) < len(v) / 2:
            kept = resample(weights, len(v), rng)
            v, log_weights = v[kept], np.zeros(len(v))
            waiting = deque(_Gap(gap.end, gap.levels[kept]) for gap in waiting)
    v = v[_chosen(normalised_weights(log_weights), paths, rng)]
    for row in range(seen[-1] + 1, len(log_prices)):
        r = process.draw(v, rng)
        drawn[:, row], v = drawn[:, row - 1] + r, process.advance(v, r, rng)
    return drawn


def _cross(
    process: Process, v: Floats, move: float, steps: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The particles after `steps` returns that sum to `move`, their partial sums, and log weights.

    A free draw is shrunk as a Brownian bridge's step would be, so the proposal has the model's
    own tails. Factors that all particles share are left out of the weights.
    """
    sums, gains = np.zeros((steps, len(v))), np.zeros(len(v))
    for step, left in enumerate(range(steps, 1, -1)):
        free = process.draw(v, rng)
        r = (move - sums[step]) / left + math.sqrt(1 - 1 / left) * (free - free.mean())
        gains += process.log_density(v, r) - process.log_density(v, free)
        sums[step + 1], v = sums[step] + r, process.advance(v, r, rng)
    last = move - sums[-1]
    return process.advance(v, last, rng), sums[1:].T, gains + process.log_density(v, last)


def _chosen(weights: Floats, paths: int, rng: np.random.Generator) -> Integers:
    return rng.permutation(resample(weights, paths, rng))
