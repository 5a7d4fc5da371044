"""Comparing models' scores on the same cases, where cases that are near in time are dependent.

Cases are gathered into blocks of time, and only blocks are taken as independent. Errors come from
the jackknife over blocks, which stays honest when blocks differ in size.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from noisefit.core.arrays import Floats, Integers
from noisefit.evaluation.uncertainty import Measured

LEVEL = 0.05
FEWEST_BLOCKS, MOST_BLOCKS = 5, 20
_SPANS_IN_A_BLOCK = 3


def time_blocks(starts: ArrayLike, ends: ArrayLike, clocks: ArrayLike) -> Integers:
    """A block for each case, which is scored from its start to its end on its clock.

    Cases that overlap share a block, whichever series they belong to. An unbroken chain of them is
    cut every few spans, where little straddles the cut. Neighbouring blocks are then merged down
    to `MOST_BLOCKS`, because calm and wild years also tie cases together.
    """
    cases = pd.DataFrame({"clock": np.array(clocks), "start": np.array(starts)})
    cases["end"] = np.array(ends)
    blocks = np.empty(len(cases), dtype=np.int64)
    count = 0
    for _, on_one_clock in cases.sort_values(["start", "end"]).groupby("clock"):
        opened = reach = -np.inf
        longest = 0.0
        for place, start, end in on_one_clock[["start", "end"]].itertuples():
            if start >= min(reach, opened + _SPANS_IN_A_BLOCK * longest):
                count, opened, longest = count + 1, start, 0.0
            blocks[place], reach, longest = count - 1, max(reach, end), max(longest, end - start)
    return blocks * min(count, MOST_BLOCKS) // max(count, 1)


def block_mean(values: ArrayLike, blocks: ArrayLike) -> Measured:
    return _interval(*_jackknife(lambda mean: mean, blocks, values))


def block_ratio(first: ArrayLike, second: ArrayLike, blocks: ArrayLike) -> Measured:
    """Of two positive mean scores of the same cases."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = _interval(*_jackknife(lambda a, b: np.log(a / b), blocks, first, second))
    return Measured(*map(float, np.exp(logs)))


def paired_tests(scores: pd.DataFrame, blocks: ArrayLike) -> pd.DataFrame:
    """For cases in rows and models in columns: each pair's mean difference, `model` less `rival`.

    `p_worse` is one-sided and stands alone. `p_adjusted` is two-sided, and corrected for the
    number of pairs by Holm's method. Both are NaN with fewer than `FEWEST_BLOCKS` blocks.
    """
    rows = []
    for model, rival in combinations(scores.columns, 2):
        mean, error, degrees = _jackknife(lambda mean: mean, blocks, scores[model] - scores[rival])
        # Two names for one model differ by nothing, with no error.
        p_worse = float(stdtr(degrees, -mean / np.maximum(error, 1e-12)))
        rows.append((model, rival, *_interval(mean, error, degrees), p_worse))
    table = pd.DataFrame(rows, columns=["model", "rival", "difference", "low", "high", "p_worse"])
    p_worse = table["p_worse"].astype(float)
    rising = (2 * np.minimum(p_worse, 1 - p_worse)).sort_values()
    stepped = (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1)
    return table.assign(p_adjusted=stepped)


def p_best(pairs: pd.DataFrame) -> pd.Series:
    """From `paired_tests`, each model's p-value for the hypothesis that no other is better.

    It is the least over its rivals, times their number. So the best model falls below `LEVEL`
    with at most that chance, although the rival that beats it was picked from the data.
    """
    against = pd.concat(
        [pairs.set_index("model")["p_worse"], 1 - pairs.set_index("rival")["p_worse"]]
    ).groupby(level=0)
    return (against.min() * against.size()).clip(upper=1).astype(float)


def _jackknife(
    statistic: Callable[..., Floats], blocks: ArrayLike, *samples: ArrayLike
) -> tuple[float, float, int]:
    """A statistic of the samples' means, its standard error, and the degrees of freedom."""
    labels = np.unique(np.asarray(blocks), return_inverse=True)[1]
    sizes = np.bincount(labels)
    sums = np.array([np.bincount(labels, np.asarray(sample, dtype=float)) for sample in samples])
    value, degrees = float(statistic(*sums.sum(axis=1) / len(labels))), len(sizes) - 1
    if len(sizes) < FEWEST_BLOCKS:
        return value, np.nan, degrees
    without = statistic(*(sums.sum(axis=1, keepdims=True) - sums) / (len(labels) - sizes))
    return value, float(np.sqrt(degrees * np.mean((without - value) ** 2))), degrees


def _interval(value: float, error: float, degrees: int) -> Measured:
    half = float(stdtrit(degrees, 1 - LEVEL / 2)) * error
    return Measured(value, value - half, value + half)
