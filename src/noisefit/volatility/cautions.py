"""What a user should check in the prices before trusting a figure of risk."""

from dataclasses import replace

import numpy as np

from noisefit.core.arrays import Floats
from noisefit.core.wording import listed
from noisefit.series.outliers import describe_jumps
from noisefit.series.prepare import Prepared
from noisefit.series.stale import frozen_runs
from noisefit.volatility.prices import Steps
from noisefit.volatility.splits import SUSPECT

_SUSPECT_LAST, _RECENT = 5.0, 60
_MOST_SPILLOVER = 0.5  # the most that news shown one period late can give


def data_cautions(levels: Prepared, steps: Steps) -> list[str]:
    """`levels` has each asset's prices. The last move comes first, since it matters most."""
    frozen = [] if steps.tick else _frozen(levels)
    if levels.calendar.closures.any():
        levels = _without_ordinary_nights(levels)
    jumps = describe_jumps(levels, threshold=SUSPECT)
    return [
        *_last_moves(levels),
        *jumps,
        *frozen,
        *_autocorrelated(steps.returns),
    ]


def _without_ordinary_nights(levels: Prepared) -> Prepared:
    """A move over a closure is suspect only beside the other closures'."""
    moves, closed = np.diff(np.log(levels.values), axis=0), levels.calendar.closures
    ordinary = np.abs(moves) < SUSPECT * np.median(np.abs(moves[closed]), axis=0)
    moves[closed[:, None] & ordinary] = 0
    return replace(levels, values=np.exp(np.vstack([0 * moves[:1], moves.cumsum(axis=0)])))


def _last_moves(levels: Prepared) -> list[str]:
    cautions = []
    for place, prices in enumerate(levels.values.T):
        moves = np.diff(np.log(prices))
        before = np.abs(moves[:-1][moves[:-1] != 0][-_RECENT:])
        if len(before) and (size := abs(moves[-1]) / (1.48 * np.median(before))) > _SUSPECT_LAST:
            cautions.append(
                f"The last move{levels.whose(place)}, {np.expm1(moves[-1]):+.1%} at "
                f"{levels.when(len(prices) - 1)}, is {size:.0f} times the recent standard "
                "deviation, and today's figures rest on it. Check that it is no split or error."
            )
    return cautions


def _frozen(levels: Prepared) -> list[str]:
    cautions = []
    for place, prices in enumerate(levels.values.T):
        if runs := [(first, last) for first, last in frozen_runs(prices) if last - first >= 10]:
            spans = [f"from {levels.when(first)} to {levels.when(last)}" for first, last in runs]
            cautions.append(
                f"The price{levels.whose(place)} was frozen {listed(spans, 5)}. A peg or a halt "
                "hides risk that no forecast from past returns can see."
            )
    return cautions


def _autocorrelated(returns: Floats) -> list[str]:
    returns = returns[~np.isnan(returns)]
    correlation = np.corrcoef(returns[:-1], returns[1:])[0, 1]
    if 0 < correlation < _MOST_SPILLOVER:  # The forecast allows for that.
        return []
    # A few turbulent weeks can carry the correlation, so its standard error is the robust one.
    products = returns[:-1] * returns[1:]
    if not (abs(correlation) > 0.25 and abs(products.sum()) > 3 * np.linalg.norm(products)):
        return []
    return [
        f"Each return has a correlation of {correlation:.2f} with the next, where the model has "
        "none. If these are not traded prices, the fit and its forecast mean little."
    ]
