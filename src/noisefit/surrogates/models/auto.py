"""The default for series and tables, which chooses its method for each column."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from noisefit.core.arrays import Floats, Integers
from noisefit.surrogates.base import State, Surrogate
from noisefit.surrogates.chain import is_few_valued
from noisefit.surrogates.imputation import joint, monotone, single
from noisefit.surrogates.marginals import Marginals, of_samples, paths_for_summary
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.series_model import part_of

_LONG, _VERY_LONG = 250, 5000  # observed values
_FEWEST_WITH_ATOM, _ATOM = 60, 0.1
_DENSE = 0.3  # share of the grid
_CLEAR_GAIN = 0.1


@dataclass(frozen=True)
class Auto(Surrogate):
    """Long columns and tables go to stacked autoregressions, the rest to the kernel average.

    Both work on a scale that keeps to the bounds, and on the rates of a column that only rises or
    only falls. Learning takes nothing from the seed, so only the paths depend on it.
    """

    dimensions = (1,)
    fills_tables = True

    def learn(self, data: Observations, rng: np.random.Generator) -> State:
        signs = [np.isnan(y).any() and monotone.direction(y) for y in data.values.T]
        state: State = {"directions": np.array(signs, dtype=int)}
        data, grid = _as_modelled(state, data), joint.Grid.of(data.axes[0])
        gappy = np.asarray(np.isnan(data.values).any(axis=0))
        together, alone = _for_the_grid(data, grid), gappy.copy()
        if gappy[together].any():
            found = joint.learn(_only(data, together, helped=True), grid, np.random.default_rng(0))
            state |= {f"joint/{name}": array for name, array in found.items()}
            # The kernel average knows a short column better, unless the others clearly help.
            suited = [_suits_grid(_only(data, [c]), grid) for c in together.tolist()]
            alone[together] &= ~(np.array(suited) | (found["gains"] > _CLEAR_GAIN))
        for column in np.flatnonzero(alone).tolist():
            found = single.learn(_only(data, [column]))
            state |= {f"{column}/{name}": array for name, array in found.items()}
        return state | {
            "together": together[: len(together) * gappy[together].any()],
            "alone": alone,
        }

    def draw(
        self, state: State, data: Observations, paths: int, rng: np.random.Generator
    ) -> Floats:
        modelled = _as_modelled(state, data)
        drawn, missing = np.repeat(modelled.values[None], paths, axis=0), np.isnan(modelled.values)
        together = joint.draw(part_of(state, "joint"), paths, rng)
        for column in state["together"]:
            drawn[:, missing[:, column], column] = _on_levels(next(together), modelled, column)
        for column, own, alone in _single_columns(state, modelled):
            found = single.draw(own, alone, paths, rng)
            drawn[:, missing[:, column], column] = _on_levels(found, modelled, column)
        for column in np.flatnonzero(signs := state["directions"]):
            rising = signs[column] * data.values[:, column]
            floor = -np.inf if data.bounds is None else data.bounds[0, column]
            found = monotone.integrated(rising, data.axes[0], drawn[..., column], floor, rng)
            drawn[..., column] = signs[column] * found
        return drawn

    def exact_marginals(self, state: State, data: Observations, probabilities: Floats) -> Marginals:
        """Those of a meter are summaries of a fixed set of paths."""
        scores, missing = ndtri(probabilities), np.isnan(data.values)
        quantiles = np.repeat(data.values[None], len(scores), axis=0)
        whole = Marginals(data.values.copy(), np.zeros(missing.shape), quantiles)
        together = joint.marginals(part_of(state, "joint"), scores)
        parts = dict(zip(state["together"], together, strict=False))
        parts |= {
            c: single.marginals(own, alone, scores)
            for c, own, alone in _single_columns(state, data)
            if not state["directions"][c]
        }
        for c, found in parts.items():
            parts[c] = found._replace(quantiles=_on_levels(found.quantiles, data, c))
        if len(meters := np.flatnonzero(state["directions"])):
            drawn = self.draw(
                state, data, paths_for_summary(missing.size), np.random.default_rng(0)
            )
            parts |= {c: of_samples(drawn[:, missing[:, c], c], probabilities) for c in meters}
        for column, found in parts.items():
            for target, part in zip(whole, found, strict=True):
                target[..., missing[:, column], column] = part
        return whole

    def exact_mean(self, state: State, data: Observations) -> Floats:
        return self.exact_marginals(state, data, np.empty(0)).mean


def _on_levels(found: Floats, data: Observations, column: int) -> Floats:
    """A column of few values keeps to them."""
    values = data.values[~np.isnan(data.values[:, column]), column]
    if not is_few_valued(values):
        return found
    levels = np.unique(values)
    return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, found)]


def _as_modelled(state: State, data: Observations) -> Observations:
    """With rates, which cannot be negative, in place of each monotone column."""
    values = data.values.copy()
    bounds = np.outer([-np.inf, np.inf], np.ones(data.channels))
    bounds = bounds if data.bounds is None else data.bounds.copy()
    for column in np.flatnonzero(signs := state["directions"]):
        values[:, column] = monotone.rates(signs[column] * values[:, column], data.axes[0])
        bounds[:, column] = 0, np.inf
    return replace(data, values=values, bounds=bounds)


def _only(data: Observations, columns: Integers | list[int], helped: bool = False) -> Observations:
    """If `helped`, the other columns join the predictors."""
    others = [] if data.predictors is None else [data.predictors]
    return replace(
        data,
        values=data.values[:, columns],
        bounds=None if data.bounds is None else data.bounds[:, columns],
        predictors=np.hstack([np.delete(data.values, columns, axis=1), *others])
        if helped
        else None,
    )


def _single_columns(state: State, data: Observations) -> Iterator[tuple[int, State, Observations]]:
    for column in np.flatnonzero(state["alone"]).tolist():
        yield column, part_of(state, column), _only(data, [column])


def _for_the_grid(data: Observations, grid: joint.Grid) -> Integers:
    helped = data.channels > 1 or data.predictors is not None

    def qualifies(column: int) -> bool:
        values = data.values[~np.isnan(data.values[:, column]), column]
        if len(values) < joint.FEWEST_VALUES or np.ptp(values) == 0:
            return False
        if is_few_valued(values):
            return helped and len(values) < len(data.values) and len(np.unique(values)) > 2
        return helped or _suits_grid(data, grid)

    return np.flatnonzero([qualifies(column) for column in range(data.channels)])


def _suits_grid(data: Observations, grid: joint.Grid) -> bool:
    """Whether one column, with no help from others, does better there than by the kernels."""
    values, slots = data.seen_values[:, 0], grid.slots[data.seen]
    if is_few_valued(values):
        return False
    at_bound = data.bounds is not None and np.isin(values, data.bounds).mean() > _ATOM
    enough = len(values) >= (_FEWEST_WITH_ATOM if at_bound else _LONG)
    dense = np.mean(np.diff(slots) == 1) > _DENSE and grid.is_even
    return bool(len(values) >= _VERY_LONG or (enough and (dense or at_bound)))
