"""The notes of a fill: what the model made of each column, and what the user might change."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.wording import counted, listed, quoted
from noisefit.series.outliers import name_rows
from noisefit.series.prepare import Prepared
from noisefit.surrogates.base import Fit, State
from noisefit.surrogates.chain import is_code
from noisefit.surrogates.gaussian.families import NAMES
from noisefit.surrogates.imputation.joint import FEWEST_VALUES, Grid
from noisefit.surrogates.imputation.masks import Mask
from noisefit.surrogates.imputation.seasons import distinct_cycles
from noisefit.surrogates.imputation.warps import Warp
from noisefit.surrogates.models.auto import Auto
from noisefit.surrogates.models.kernel_average import KernelAverage, held_periods
from noisefit.surrogates.problem import Solution
from noisefit.surrogates.series_model import part_of, usual_spacing

_KERNELS = {
    "rbf": "RBF",
    "matern12": "Matérn-1/2",
    "matern32": "Matérn-3/2",
    "matern52": "Matérn-5/2",
    "fbm": "fractional Brownian",
    "brownian": "Brownian",
    "layered": "two-scale",
}
_WORTH_SAYING, _TRIAL_ROWS = 0.07, 4000
_POWERS = {0.5: "square root", 0.25: "fourth root", 0.0: "logarithm"}


def seasons_of(fit: Fit, channel: int) -> list[float]:
    """The periods that the model found in a channel, in the units of its axis."""
    axis = fit.data.axes[0]
    if isinstance(fit.model, KernelAverage):
        return list(held_periods(part_of(fit.state, channel)) * usual_spacing(axis[fit.data.seen]))
    if not isinstance(fit.model, Auto):
        return []
    periods = np.ptp(axis) * _findings(fit, channel).get("seasons", np.empty(0))
    if not len(periods) or fit.data.periods or not (grid := Grid.of(axis)).is_even:
        return list(periods)
    x = grid.spread(fit.data.values[:, [channel]])[:, 0]
    rows = np.flatnonzero(~np.isnan(x))
    found = distinct_cycles(x[rows[0] : rows[-1] + 1], list((periods / grid.step).round(6)))
    return [grid.step * period for period in found]


def _describe_fit(fit: Fit, channel: int, length: Callable[[float], str]) -> Iterator[str]:
    """Sentences on a channel, or none for another model. `length` names a period."""
    values = fit.data.values[:, channel]
    if not isinstance(fit.model, Auto | KernelAverage) or np.nanmin(values) == np.nanmax(values):
        return
    is_auto = isinstance(fit.model, Auto)
    state = _findings(fit, channel) if is_auto else part_of(fit.state, channel)
    if sign := is_auto and fit.state["directions"][channel]:
        resets = int(np.sum(sign * np.diff(values[~np.isnan(values)]) < 0))
        but = f" but for {counted(resets, 'reset')}" * bool(resets)
        yield f"It only {'rises' if sign > 0 else 'falls'}{but}, so every path does."
    elif "levels" in state:
        yield f"The series takes {len(state['levels'])} values, so a Markov chain filled it."
    elif "families" in state:
        kinds = np.where(
            state["cycles"], "seasonal", [_KERNELS[NAMES[i]] for i in state["families"]]
        )
        shares = pd.Series(state["weights"]).groupby(kinds).sum().sort_values(ascending=False)
        named = ", ".join(f"{kind} {share:.0%}" for kind, share in shares.items() if share >= 0.01)
        yield f"Weights of the kernels: {named}."
        if state["local"]:
            yield "Its spread varies or has heavy tails, so each gap has its own."
    if is_auto and fit.data.predictors is not None and fit.state["alone"][channel]:
        yield "It was filled from its own values: the `predictors` were of no clear use."
    if periods := sorted(seasons_of(fit, channel)):
        cycles = "cycles" if len(periods) > 1 else "a cycle"
        yield f"It has {cycles} of {listed(periods, show=length)}."
    if not sign and "warp" in state:
        if (power := Warp(*state["warp"]).power) in _POWERS:
            yield f"Its swings grow with its level, so its {_POWERS[power]} was modelled."
        if (slope := state["trend"][0]) and np.isnan(values[-1]):
            yield f"The forecast carries its {'rising' if slope > 0 else 'falling'} trend."


def _findings(fit: Fit, channel: int) -> State:
    if fit.state["alone"][channel]:
        return part_of(fit.state, channel)
    places = np.flatnonzero(fit.state["together"] == channel)
    if not len(places):
        return {}
    joint, place = part_of(fit.state, "joint"), places[0]
    return {
        "seasons": joint[f"periods/{place}"],
        "warp": joint["warps"][place],
        "trend": joint["drifts"][[place]],
    }


def about_outliers(prepared: Prepared, flags: Mask) -> str | None:
    if not flags.any():
        return None
    return (
        f"Outliers ({flags.sum():,}) were left out of the fit, but stay in the table: "
        f"{name_rows(prepared, flags)}. If they are real, set `outliers` to keep."
    )


def about_columns(
    solution: Solution, prepared: Prepared, stated: Floats, length: Callable[[float], str]
) -> Iterator[str]:
    """Each sentence once, with the columns that it holds for."""
    problem = solution.problem
    holders: dict[str, list[Any]] = {}
    for place, (name, values) in enumerate(zip(prepared.columns, prepared.values.T, strict=True)):
        if not np.isnan(values).any():
            continue
        sentences = (
            [] if problem.turns[place] else list(_describe_fit(*solution.channel(place), length))
        )
        assert problem.data.bounds is not None
        low, high = np.isnan(stated[:, place]) & np.isfinite(problem.data.bounds[:, place])
        if low and (least := problem.data.bounds[0, place]) < 0:
            sentences.append(
                f"It rests near 0 and never falls below {least:g}, so no path does. If it can, set "
                "`minimum`."
            )
        elif low and np.nanmin(values) < np.nanmax(values) / 2:  # Far above 0, that is no news.
            sentences.append("It is never negative, so no path is. If it can be, set `minimum`.")
        if high:
            top = problem.data.bounds[1, place]
            sentences.append(f"It never passes {top:g}, so no path does. If it can, set `maximum`.")
        if is_code(values[~np.isnan(values)]):
            sentences.append(
                "It takes a few whole numbers, so your own table gets the most likely one. For "
                "totals, use the means."
            )
        if problem.turns[place]:
            sentences.append(
                "It is a direction, so an interval runs upwards from low to high and may wrap."
            )
        if np.nanmin(values) == np.nanmax(values):
            sentences.append(
                "All observed values are equal, so they show no spread to give intervals."
            )
        for sentence in sentences:
            holders.setdefault(sentence, []).append(name)
    for sentence, names in holders.items():
        yield sentence if len(prepared.columns) == 1 else f"{listed(names, 4, quoted)}: {sentence}"
    if not problem.model.gives_spread:
        yield "This model gives no intervals: low and high are the mean."
    if len(prepared.columns) > 1 and not problem.model.fills_tables:
        yield "This model fills each column by itself."


def about_absent_rows(prepared: Prepared) -> Iterator[str]:
    calendar = prepared.calendar
    if (
        prepared.by_time
        and calendar.is_even
        and (absent := int((calendar.steps - 1).clip(0).sum()))
    ):
        yield (
            f"At the usual step of {calendar}, absent rows number {absent:,}. If they are gaps and "
            "not closing times, set `step` to auto to fill them too."
        )


def about_candidates(solution: Solution, helpers: Floats) -> Iterator[str]:
    """By the model's own held-out cells, in the rows around the last gap."""
    data = solution.problem.data
    gaps = np.flatnonzero(~data.seen & ~np.isnan(helpers).all(axis=1))
    if not len(gaps):
        return
    rows = slice(max(gaps[-1] - _TRIAL_ROWS, 0), gaps[-1] + _TRIAL_ROWS // 2)
    if np.count_nonzero(data.seen[rows]) < FEWEST_VALUES:
        return
    part = replace(data, axes=(data.axes[0][rows],), values=data.values[rows])
    helped = solution.fits[0].model.fit(replace(part, predictors=helpers[rows]))
    if "joint/gains" not in helped.state:
        return
    before, after = (
        1 - fit.state.get("joint/gains", np.zeros(1))[0] for fit in (solution.fits[0], helped)
    )
    if after < (1 - _WORTH_SAYING) * min(before, 1):
        yield (
            f"The other columns would help: as `predictors`, they cut the error on held-out "
            f"stretches by about {1 - after / min(before, 1):.0%}."
        )
    else:
        yield "The other columns would not clearly help, to judge by held-out stretches."
