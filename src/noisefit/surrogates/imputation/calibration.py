"""From the errors on hidden cells: the shape of the predictive law, and how its cells cluster."""

import numpy as np
from scipy.special import expit, logit, ndtr

from noisefit.core.arrays import Arrays, Floats, Integers
from noisefit.surrogates.imputation.autoregression import Autoregression, Conditional
from noisefit.surrogates.imputation.features import Cases
from noisefit.surrogates.imputation.masks import Mask, Runs

SCORES = np.linspace(-4, 4, 65)  # normal scores at which the law's shape is tabulated
LOGISTIC = logit(ndtr(SCORES))
LOGISTIC_PER_SD = np.sqrt(3) / np.pi
# Shapes are learned for three depths in a gap. This places each depth up to 16 rows among them.
_DEPTHS = np.interp(np.log(np.arange(1, 17)), np.log([1, 3, 16]), [0, 1, 2])
_SHARED_PARTS = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6])
_FEW_GAPS, _DEEP, _DOUBT = 20, 0.3, 1.1
_HELPED, _UNHELPED = 0.8, 0.95  # errors, over those of the column's own model


def draw_scores(state: Arrays, paths: int, rng: np.random.Generator) -> Floats:
    """Standard normal scores of the targets' missing cells, (cells, paths), jointly."""
    missing, wanted = state["missing"], state["wanted"]
    law = Conditional(Autoregression(state["filters"], state.get("start")), missing)
    scores = (law.deviations(paths, rng) / law.sd[:, None])[wanted[missing]]
    runs = Runs.of(missing)
    gaps, which = np.unique(runs.labels(missing)[wanted[missing]], return_inverse=True)
    common = rng.standard_normal((len(gaps), paths))[which]
    return _mixed(scores, common, state["shared"][:, None])


def kinds_of(cases: Cases) -> Integers:
    """By column and depth, since errors deep in a gap sum many shocks and have thinner tails."""
    return cases.column * len(_DEPTHS) + np.minimum(cases.depth, len(_DEPTHS)) - 1


def error_shapes(
    ranks: Floats, sides: Floats, training: Cases, targets: int, rng: np.random.Generator
) -> Floats:
    """Quantiles of the standardised errors, with logistic tails: (columns, depths, `SCORES`)."""
    spread = rng.random(len(ranks))  # a censored value lies anywhere beyond its bound
    ranks = np.select([sides < 0, sides > 0], [ranks * spread, 1 - (1 - ranks) * spread], ranks)
    errors, chances = logit(ranks.clip(1e-12, 1 - 1e-12)), ndtr(SCORES)

    def shape(own: Mask, prior: Floats, worth: float) -> Floats:
        if not own.any():
            return prior
        # Cells deep in a gap share their errors, so each counts for less.
        evidence = np.sum(training.depth[own] ** -0.75)
        edge = min(0.25, 8 / evidence)
        inner = chances.clip(edge, 1 - edge)
        found = np.quantile(errors[own], inner) + prior - np.interp(inner, chances, prior)
        return prior + (found - prior) * evidence / (evidence + worth)

    columns, anchors = training.column, tier_of(kinds_of(training))
    learned = [[shape(anchors == k, LOGISTIC, 100) for k in range(3)]]
    if targets > 1:
        learned = [
            [shape((anchors == k) & (columns == c), learned[0][k], 1000) for k in range(3)]
            for c in range(targets)
        ]
    blends = np.maximum(1 - np.abs(_DEPTHS[:, None] - np.arange(3)), 0)
    return blends @ np.array(learned)


def tier_of(kinds: Integers) -> Integers:
    """Which of the three depths a kind of cell is nearest to."""
    return np.rint(_DEPTHS[kinds % len(_DEPTHS)]).astype(int)


def beyond_evidence(
    scale: Floats, cases: Cases, blind: Mask, training: Cases, truth: Floats, fitted: Floats
) -> tuple[Floats, Floats]:
    """Wider scales where few hidden gaps were as deep, and the part that a whole gap shares.

    An autoregression of series that wander seems to revert, and to tie them together. So the
    spread grows as that of the column's own model does, less the help that hidden gaps showed.
    """
    deep = training.depth >= _DEEP * training.depth.max()
    errors, alone, expected = (
        np.bincount(training.column[deep], part[deep] ** 2, cases.column.max() + 1) ** 0.5 + 1e-300
        for part in (truth - fitted, truth - training.alone, training.own_sd)
    )
    tested = np.isin(np.arange(len(errors)), training.column[deep])
    unhelped = tested * np.interp(errors / alone, [_HELPED, _UNHELPED], [0, 1])
    ratio = np.maximum(tested * _DOUBT * errors / expected, unhelped).clip(max=1)[cases.column]
    # If the other columns do not help, all that they moved the mean by is further error.
    own = ratio * np.hypot(cases.own_sd, ratio * (cases.mean - cases.alone))
    grown = np.maximum(cases.sd, LOGISTIC_PER_SD * own * ~blind)
    deeper = (len(truth) - np.searchsorted(np.sort(training.depth), cases.depth)) / cases.depth
    trust = deeper / (deeper + _FEW_GAPS)
    slow = (1 - trust) * unhelped[cases.column] * (1 - cases.isolation**2) * ~blind
    return np.maximum(scale, scale**trust * grown ** (1 - trust)), slow


def shared_parts(
    censoring: Floats,
    training: Cases,
    fitted: Floats,
    ranks: Floats,
    noise: Floats,
    gaps: Integers,
    rng: np.random.Generator,
) -> Floats:
    """The part of the scores' variance that a whole gap must share, for its total to vary enough.

    Values that pile up at a bound look less correlated than the latent values behind them.
    """
    common = rng.standard_normal((gaps.max() + 1, noise.shape[1]))[gaps]
    floors, ceilings = expit((censoring[:, training.column] - fitted[0]) / fitted[1])
    shares = np.zeros(censoring.shape[1])

    def clustering(own: Mask, u: Floats) -> float:
        low, high, labels = floors[own], ceilings[own], gaps[own] - gaps[own].min()
        u = np.select([u <= low, u >= high], [low / 2, (1 + high) / 2], u) - 0.5
        sizes = np.maximum(np.bincount(labels), 1)
        sums = np.array([np.bincount(labels, draw) for draw in u])
        return float(np.sum(sums**2 / sizes) / (np.sum(u**2) + 1e-12))

    for column in np.unique(training.column):
        own = training.column == column
        observed = clustering(own, ranks[None, own])
        for share in _SHARED_PARTS:
            shares[column] = share
            if clustering(own, ndtr(_mixed(noise[own], common[own], share)).T) > 0.95 * observed:
                break
    return shares


def _mixed(scores: Floats, common: Floats, share: Floats) -> Floats:
    return np.sqrt(1 - share) * scores + np.sqrt(share) * common
