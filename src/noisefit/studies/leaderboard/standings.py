"""The table: mean scores by task and model, and which differences are significant."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from noisefit.evaluation.comparison import (
    LEVEL,
    block_mean,
    block_ratio,
    p_best,
    paired_tests,
    time_blocks,
)
from noisefit.evaluation.uncertainty import Measured, with_ends
from noisefit.studies.leaderboard.entrants import REFERENCE
from noisefit.studies.leaderboard.splits import GAPS, TASKS

_CASE = ["dataset", "origin"]
_TESTED = {"crps": "p_crps", "log_score": "p_log_score"}
_RANGED = ["crps", "ratio", "log_score", "cover80", "cover95"]
_STANDINGS = ["group", "task", "model", "status", "splits", "failed", "blocks"]
_STANDINGS += with_ends(*_RANGED)
_STANDINGS += _TESTED.values()
_PAIRS = ["group", "task", "score", "model", "rival", "difference", "low", "high", "p_adjusted"]


def grouped(scores: pd.DataFrame, own: Sequence[str], models: Sequence[str]) -> pd.DataFrame:
    """With a `group`: "prices" or "other" for the preset's series, and one for each of `own`.

    The order of the rows does not depend on how jobs were divided.
    """
    pools = scores["is_prices"].map({True: "prices", False: "other"}).astype(str)
    group = pools.mask(scores["dataset"].isin(own), "own_" + scores["dataset"].astype(str))
    orders = {"group": ["prices", "other", *(f"own_{key}" for key in own)]}
    orders |= {"task": list(TASKS), "model": list(models)}

    def place(column: pd.Series) -> Any:
        order = orders.get(str(column.name))
        return column if order is None else column.map(order.index)

    table = scores.assign(group=group)[["group", *scores.columns]]
    return table.sort_values([*orders, *_CASE], key=place).reset_index(drop=True)


def standings(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each group, task and model, whose `status` is scored, failed or not applicable.

    A model that failed on any split has no means, since those that it survived would flatter it.
    `ratio` is its CRPS over the random walk's, and `p_*` test that no model has a lower score.
    """
    rows = [
        {"group": group, "task": task} | row
        for (group, task), cell in scores.groupby(["group", "task"], sort=False)
        for row in _cell_rows(cell)
    ]
    return pd.DataFrame(rows, columns=_STANDINGS)


def by_series(scores: pd.DataFrame) -> pd.DataFrame:
    """The same table for each series alone."""
    return standings(scores.assign(group=scores["dataset"])).rename(columns={"group": "dataset"})


def pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """Every paired difference, corrected for the number of pairs in its group, task and score."""
    tables = [
        _tests(cell, score).assign(group=group, task=task, score=score)[_PAIRS]
        for (group, task), cell in scores.groupby(["group", "task"], sort=False)
        for score in _TESTED
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_PAIRS)


def costs(scores: pd.DataFrame) -> pd.DataFrame:
    """Mean processor seconds for one split, whose one fit serves all tasks."""
    splits = scores[scores["applies"]].drop_duplicates([*_CASE, "model"])
    return splits.groupby(["group", "model"], sort=False, as_index=False)[["seconds"]].mean()


def _cell_rows(cell: pd.DataFrame) -> Iterator[dict[str, Any]]:
    blocks = _blocks(cell)
    tables = {name: _complete(cell, name) for name in _RANGED if name != "ratio"}
    p_values = {name: p_best(_tests(cell, score)) for score, name in _TESTED.items()}
    spans = cell.drop_duplicates(["clock", "start", "end"])
    trials = len(spans) * (len(GAPS) if cell["task"].iloc[0] == "gaps" else 1)
    for model, own in cell.groupby("model", sort=False):
        failed = int(own["failure"].count())
        status = "failed" if failed else "scored" if own["applies"].all() else "not applicable"
        measured = {n: block_mean(t[model], blocks) for n, t in tables.items() if model in t}
        if {model, REFERENCE} <= set(crps := tables["crps"]):
            measured["ratio"] = block_ratio(crps[model], crps[REFERENCE], blocks)
        row = {"model": model, "status": status, "splits": len(own), "failed": failed}
        row |= {"blocks": blocks.nunique()}
        for name, ends in measured.items():
            kept = _share(ends, trials) if name.startswith("cover") else ends
            row |= dict(zip(with_ends(name), kept, strict=True))
        yield row | {name: found.get(model, np.nan) for name, found in p_values.items()}


def _share(measured: Measured, trials: int) -> Measured:
    """No narrower than Wilson's interval, since blocks without a miss show no spread at all."""
    share, low, high = measured
    pull = float(ndtri(1 - LEVEL / 2)) ** 2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    ends = [share, np.minimum(low, centre - half), np.maximum(high, centre + half)]
    return Measured(*np.clip(ends, 0, 1))


def _blocks(cell: pd.DataFrame) -> pd.Series:
    cases = cell.groupby(_CASE)[["start", "end", "clock"]].first()
    return pd.Series(time_blocks(cases["start"], cases["end"], cases["clock"]), cases.index)


def _complete(cell: pd.DataFrame, score: str) -> pd.DataFrame:
    """Cases in rows, ordered as in `_blocks`, and the models that have a score for all of them."""
    table = cell.set_index([*_CASE, "model"])[score].unstack().sort_index()
    return table[cell["model"].unique()].dropna(axis="columns")


def _tests(cell: pd.DataFrame, score: str) -> pd.DataFrame:
    return paired_tests(_complete(cell, score), _blocks(cell))
