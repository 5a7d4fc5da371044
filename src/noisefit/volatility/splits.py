"""Stock splits that the prices were not adjusted for, which a model would take for crashes.

A split is a jump by a simple ratio, within a day's ordinary move. A crash can land on one too, as
oil's did in January 1991, but turbulence follows it.
"""

import numpy as np

from noisefit.core.arrays import Floats
from noisefit.core.errors import InputError
from noisefit.core.wording import listed
from noisefit.series.outliers import SPLITS, find_jumps, split_name
from noisefit.volatility.portfolio import Shared

SUSPECT = 9.0  # typical moves, which is about six standard deviations
_BEFORE, _AFTER, _FEWEST = 250, 5, 20  # moves
_ORDINARY, _TURBULENT = 4.0, 2.5  # in mean sizes of the moves before
_LARGEST_CRASH = 2.0  # A larger simple ratio is put to the user whatever follows it.
_ANY_WHOLE_NUMBER = 8.0


def without_splits(shared: Shared, outliers: str, *, keep_last: bool) -> Shared:
    """Ask about them, or with "drop" adjust the levels so that the last, or the first, stays."""
    if outliers == "keep":
        return shared
    rows, ratios, named = shared.rows, np.ones(shared.levels.shape), []
    for place, logs in enumerate(np.log(shared.levels).T):
        for row in find_jumps(logs, positions=rows.calendar.positions, threshold=SUSPECT):
            if ratio := _split_ratio(np.diff(logs), row - 1):
                ratios[row, place] = ratio
                named.append(
                    f"{np.expm1(logs[row] - logs[row - 1]):+.1%}{rows.whose(place)} at "
                    f"{rows.when(row)} (like {split_name(ratio)})"
                )
    if not named:
        return shared
    if outliers == "ask":
        raise InputError(
            f"The prices may not be adjusted for splits: {listed(named)}. Give adjusted prices, or "
            "set `outliers` to drop to have them adjusted, or to keep if the moves are real."
        )
    ratios = ratios.cumprod(axis=0)
    caution = (
        f"Moves were taken for splits, and the prices adjusted: {listed(named)}. If one was a real "
        "gain or loss, the risk is understated: set `outliers` to keep."
    )
    levels = shared.levels / ratios * (ratios[-1] if keep_last else 1)
    return shared._replace(levels=levels, cautions=[*shared.cautions, caution])


def _split_ratio(moves: Floats, at: int) -> float | None:
    """The new price over the old, if this move of the log price is like a split."""
    earlier, later = (np.abs(own[own != 0]) for own in (moves[:at], moves[at + 1 :]))
    around = earlier[-_BEFORE:] if len(earlier) >= _FEWEST else np.r_[earlier, later[:_BEFORE]]
    # Other splits nearby must not count as ordinary moves.
    usual = np.minimum(around, SUSPECT * np.median(around)).mean()
    size = abs(moves[at])
    # No firm merges three shares into two, and the VIX often gains a half.
    factors = [own for own in SPLITS if moves[at] < 0 or own % 1 == 0]
    factor = min(factors, key=lambda own: abs(size - np.log(own)))
    if abs(size - np.log(factor)) > _ORDINARY * usual:
        if size < np.log(_ANY_WHOLE_NUMBER):
            return None
        factor = round(np.exp(size))
    aftershocks = np.minimum(later[:_AFTER], SUSPECT * usual).sum() / _AFTER
    if factor <= _LARGEST_CRASH and aftershocks > _TURBULENT * usual:
        return None
    return factor if moves[at] > 0 else 1 / factor
