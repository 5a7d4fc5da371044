"""Columns filled together: from a table at any times to the latent grid, and back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from noisefit.core.arrays import Arrays, Floats, Integers
from noisefit.surrogates.gaussian.periods import FEWEST_CYCLES
from noisefit.surrogates.imputation.calibration import SCORES, draw_scores, tier_of
from noisefit.surrogates.imputation.censoring import (
    amounts,
    is_mostly_dry,
    is_switched,
    normal_scores,
)
from noisefit.surrogates.imputation.seasons import find_seasons
from noisefit.surrogates.imputation.stacking import Table, predictive_law
from noisefit.surrogates.imputation.warps import Warp
from noisefit.surrogates.marginals import Marginals, normal_weights
from noisefit.surrogates.observations import Observations

FEWEST_VALUES = 20
_MOST_SLOTS_A_ROW = 4
_CELLS_AT_ONCE = 20_000


class Grid(NamedTuple):
    """Each row's slot on an even grid. Rows at uneven times take the nearest free one."""

    slots: Integers
    step: float
    is_even: bool

    @classmethod
    def of(cls, times: Floats) -> Self:
        intervals = np.diff(times)
        ratios = intervals / np.quantile(intervals, 0.25, method="lower")
        counts = np.maximum(np.rint(ratios), 1)
        if is_even := np.mean(np.abs(ratios - counts) < 0.15) > 0.9:
            short = (counts <= np.quantile(counts, 0.9)) & (np.abs(ratios - counts) < 0.15)
            step = intervals[short].sum() / counts[short].sum()
        else:
            step = np.median(intervals) / 1.5
        rows = np.arange(len(times))
        slots = np.maximum.accumulate(np.rint((times - times[0]) / step) - rows) + rows
        # Beyond this the longest holes are shortened, and seasons lose their phase across them.
        spans = np.diff(slots)
        while spans.sum() > max(_MOST_SLOTS_A_ROW * len(times), 50_000):
            spans = np.minimum(spans, spans.max() // 2)
        return cls(np.r_[0, spans.cumsum()].astype(np.int64), float(step), bool(is_even))

    def spread(self, table: Floats) -> Floats:
        full = np.full((self.slots[-1] + 1, table.shape[1]), np.nan)
        full[self.slots] = table
        return full

    def in_rows(self, periods: Sequence[float]) -> list[float]:
        rows = [round(period / self.step, 4) for period in periods]
        return [period for period in rows if 2 <= period <= (self.slots[-1] + 1) / FEWEST_CYCLES]


def latent_table(data: Observations, grid: Grid) -> tuple[Table, list[Warp]]:
    """Predictors of two values are indicators. Constant or nearly empty ones are left out."""
    numeric, indicators = [], [np.empty((len(data.values), 0))]
    for column in () if data.predictors is None else data.predictors.T:
        levels = np.unique(column[~np.isnan(column)])
        if len(levels) == 2:
            indicators.append(np.where(np.isnan(column), np.nan, column == levels[1]))
        elif len(levels) > 2 and np.count_nonzero(~np.isnan(column)) >= FEWEST_VALUES:
            numeric.append(column / np.abs(levels).max())
    values = grid.spread(np.column_stack([data.values, *numeric]))
    unbounded = np.outer([-np.inf, np.inf], np.ones(data.channels))
    bounds = [*(unbounded if data.bounds is None else data.bounds).T]
    bounds += [np.array([0 if np.nanmin(column) >= 0 else -np.inf, np.inf]) for column in numeric]
    calendar, stated = grid.in_rows(data.calendar), grid.in_rows(data.periods)
    periods = stated or calendar
    seasons, latent, dry = [], [], {}
    warps: list[Warp] = []
    for column, (low, high) in zip(values.T, bounds, strict=True):
        if is_mostly_dry(column, low):
            dry[len(warps)] = amounts(column, low)
        if len(warps) in dry and not is_switched(column, low):
            scores = normal_scores(column, low)
            warps.append(Warp(0.0).standardising(scores))
            latent.append(warps[-1].latent(scores))
        else:
            warps.append(Warp.fit(column, low, high, [round(period) for period in periods]))
            latent.append(warps[-1].latent(column))
        seasons.append(find_seasons(latent[-1], calendar, stated))
    censoring = np.array([warp.censoring for warp in warps]).T
    flags = grid.spread(np.column_stack(indicators))
    z = np.column_stack(latent)
    table = Table(z, data.channels, grid.slots, censoring, flags, seasons, periods, dry)
    return table, warps[: data.channels]


def learn(data: Observations, grid: Grid, rng: np.random.Generator) -> Arrays:
    table, warps = latent_table(data, grid)
    state = predictive_law(table, warps, rng)
    for column, seasons in enumerate(table.seasons[: data.channels]):
        state[f"periods/{column}"] = grid.step * np.array([season.period for season in seasons])
    return state


def draw(state: Arrays, paths: int, rng: np.random.Generator) -> Iterator[Floats]:
    """For each column, (paths, its missing cells)."""
    scores = draw_scores(state, paths, rng)
    for column, cells in _columns(state):
        yield _values(state, column, cells, scores[cells]).T


def marginals(state: Arrays, scores: Floats) -> Iterator[Marginals]:
    """For each column. The quantiles are at these normal `scores`, and moments by quadrature."""
    weights, nodes = normal_weights(SCORES), np.r_[SCORES, scores]
    for column, cells in _columns(state):
        parts = []
        for some in np.array_split(cells, len(cells) // _CELLS_AT_ONCE + 1):
            values = _values(state, column, some, np.tile(nodes, (len(some), 1)))
            spanned, middle = values[:, : len(SCORES)], values[:, [len(SCORES) // 2]]
            mean = middle[:, 0] + (spanned - middle) @ weights
            sd = np.sqrt((spanned - mean[:, None]) ** 2 @ weights)
            parts.append(np.vstack([mean, sd, values[:, len(SCORES) :].T]))
        found = np.hstack(parts)
        yield Marginals(found[0], found[1], found[2:])


def _columns(state: Arrays) -> Iterator[tuple[int, Integers]]:
    columns = np.nonzero(state["wanted"])[1]
    for column in range(len(state["warps"])):
        yield column, np.flatnonzero(columns == column)


def _values(state: Arrays, column: int, cells: Integers, scores: Floats) -> Floats:
    places = ((scores - SCORES[0]) / (SCORES[1] - SCORES[0])).clip(0, len(SCORES) - 1.000001)
    below = places.astype(int)
    at, shapes = below + len(SCORES) * state["kinds"][cells, None], state["shapes"].ravel()
    errors = shapes[at] + (places - below) * (shapes[at + 1] - shapes[at])
    warp, tiers = Warp(*state["warps"][column]), tier_of(state["kinds"][cells])
    values = warp.values(state["location"][cells, None] + state["scale"][cells, None] * errors)
    for tier, amounts_map in enumerate(state["amounts"][column]):
        if not np.isnan(amounts_map).any():
            values[tiers == tier] = np.interp(values[tiers == tier], *amounts_map)
    return values
