"""Columns that pile up at a bound, such as rain: the latent law behind them, and their amounts.

One that mostly lies at its minimum is modelled by its normal scores, which no storm can dominate.
Predictions are mapped back to the observed amounts quantile by quantile, so they invent no mass.
"""

import numpy as np
from scipy.special import expit, ndtr, ndtri

from noisefit.core.arrays import Floats
from noisefit.surrogates.imputation.features import Cases
from noisefit.surrogates.imputation.network import negative_log_likelihood

LEVELS = np.r_[0, 0.001, np.arange(1, 18) / 20, 1 - np.geomspace(0.1, 0.0001, 22)]  # of amounts
_FEWEST_AMOUNTS, _MOSTLY_DRY = 5, 0.6
_HEAVIEST_TAIL = 0.5  # beyond this a Pareto law has no variance
_CLEAR_OF_MINIMUM = 0.6
_RIDGE = 0.1
_MOST_POOLED = 5000


def is_mostly_dry(y: Floats, low: float) -> bool:
    wet = np.count_nonzero(y > low)
    return bool(_FEWEST_AMOUNTS <= wet < (1 - _MOSTLY_DRY) * np.count_nonzero(~np.isnan(y)))


def is_switched(y: Floats, low: float) -> bool:
    """Whether even its small amounts stand well clear of the minimum, as a machine's load does."""
    heights = y[y > low] - low
    return bool(np.quantile(heights, 0.1) > _CLEAR_OF_MINIMUM * heights.mean())


def normal_scores(y: Floats, low: float) -> Floats:
    """Counted from that of the minimum. Equal amounts share their middle rank."""
    ordered = np.sort(y[~np.isnan(y)])
    ranks = (np.searchsorted(ordered, y) + np.searchsorted(ordered, y, side="right")) / 2
    scores = ndtri(ranks / len(ordered)) - ndtri(np.mean(ordered <= low))
    return np.where(np.isnan(y), np.nan, scores.clip(0))


def amounts(y: Floats, low: float) -> Floats:
    """Quantiles at `LEVELS`. Beyond the record they follow a Pareto law, by Hill's estimator."""
    heights = np.sort(y[y > low] - low)
    found = np.quantile(heights, LEVELS, method="hazen")
    top = int(np.sqrt(len(heights)))
    index = min(np.mean(np.log(heights[-top:] / heights[-top - 1])), _HEAVIEST_TAIL)
    rarities = len(heights) * (1 - LEVELS)
    tail = heights[-top - 1] * (top / rarities) ** index
    return low + np.r_[0, np.where(rarities < 0.5, np.maximum(found, tail), found)[1:]]


def matched(fitted: Floats, truth: Floats, z: Floats, floor: float) -> tuple[float, Floats, Floats]:
    """A shift of the `fitted` laws, their quantiles at `LEVELS` then, and the levels they match.

    Hidden cells are as often wet and as wet as the whole column `z`, unless the laws foresaw
    otherwise. So their own `truth` counts as far as it goes with the laws.
    """
    location, scale = fitted[:, :: len(truth) // _MOST_POOLED + 1]
    chances, wet = expit((fitted[0] - floor) / fitted[1]), truth > floor
    spread = chances.std() * wet.std()
    foreseen = max(np.cov(chances, wet, bias=True)[0, 1] / spread, 0) if spread > 1e-9 else 0
    usual = np.sum(z > floor) / np.sum(z >= floor)
    share = usual + foreseen * (wet.mean() - usual)
    ratio = np.mean(truth[wet] - floor) / np.mean(z[z > floor] - floor) if wet.any() else 1
    edge = ndtri(1 - usual)
    scores = (ndtri(1 - usual * (1 - LEVELS)) - edge) * (1 + foreseen * (ratio - 1))

    heights = np.linspace(-4, 1, 26) * scale.mean() + np.quantile(location, 1 - share)
    heights = np.r_[heights, np.linspace(heights[-1], np.max(location + 12 * scale), 100)[1:]]
    rarity = -np.log(expit((location - heights[:, None]) / scale).mean(axis=1) + 1e-300)
    found = np.interp(-np.log(share * (1 - LEVELS)), rarity, heights)
    return floor - found[0], found + floor - found[0], 1 - ndtr(-edge - scores) / usual


def tobit(parts: list[Cases], truth: Floats, sides: Floats, column: int) -> list[Cases]:
    """With one column's mean and sd turned into a latent location and scale (Tobin 1958).

    The Gaussian models take a value at a bound as exact, and so put the law too close to it.
    The `truth` is that of the first part.
    """
    from scipy.optimize import minimize  # slow to import

    training = parts[0]
    own = training.column == column
    centre, usual = training.mean[own].mean(), training.sd[own].mean()
    reach = training.sd[own].min(), training.sd[own].max()

    def design(part: Cases) -> tuple[Floats, Floats]:
        ones, sd = np.ones(len(part.sd)), part.sd.clip(*reach)
        moves = part.mean - centre, part.alone - part.mean
        of_location = [usual * ones, *moves, sd - usual, part.at_bound]
        return np.array(of_location).T, np.array([ones, np.log(sd / usual)]).T

    def law(part: Cases, terms: tuple[Floats, Floats], slopes: Floats) -> tuple[Floats, Floats]:
        log_scale = np.log(part.sd.clip(max=reach[1])) + terms[1] @ slopes[-2:]
        return part.mean + terms[0] @ slopes[:-2], log_scale

    known = Cases(*(field[own] for field in training))
    terms, y, side = design(known), truth[own], sides[own]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        location, log_scale = law(known, terms, slopes)
        standard = (y - location) * np.exp(-log_scale)
        pull = np.where(side == 0, np.tanh(standard / 2), side * expit(side * standard))
        gradient = np.r_[
            -pull * np.exp(-log_scale) @ terms[0], ((side == 0) - pull * standard) @ terms[1]
        ]
        total = negative_log_likelihood(standard, log_scale, side).sum()
        return total + _RIDGE * slopes @ slopes, gradient + 2 * _RIDGE * slopes

    limits = [(None, None)] * 5 + [(-8, 8), (-1, 1)]
    slopes = minimize(loss, np.zeros(7), jac=True, bounds=limits, tol=1e-6).x

    def applied(part: Cases) -> Cases:
        location, log_scale = law(part, design(part), slopes)
        mean, sd = np.where(
            part.column == column, [location, np.exp(log_scale)], [part.mean, part.sd]
        )
        return part._replace(mean=mean, sd=sd)

    return [applied(part) for part in parts]
