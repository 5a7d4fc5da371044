"""A column's nonlinear regression on its predictors, which then joins the table as a column."""

from collections.abc import Sequence

import numpy as np

from noisefit.core.arrays import Floats, Integers
from noisefit.surrogates.imputation.network import FOLDS, Inputs, Networks
from noisefit.surrogates.imputation.seasons import Season, interpolated, local_mean, profile

_MOST_PREDICTORS, _MOST_CASES = 12, 40_000
_RELATED = 2.8  # standard errors
_BLOCKS, _DECAY = 40, 0.5


def harmonics(rows: Integers, periods: Sequence[float], count: int = 2) -> list[Floats]:
    turns = [2 * np.pi * k / period * rows for period in periods for k in range(1, count + 1)]
    return [wave(turn) for turn in turns for wave in (np.sin, np.cos)]


def time_folds(rows: int, blocks: int = _BLOCKS) -> Integers:
    return np.arange(rows) * blocks // rows % FOLDS


def regressed(
    z: Floats,
    sides: Floats,
    seasons: list[Season],
    numeric: Floats,
    indicators: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Each row's value comes from networks that did not see its block of time.

    It is NaN where the predictors have little to say. They count with their recent changes and
    means, since effects such as warming and runoff lag behind their causes.
    """
    rows, observed = len(z), ~np.isnan(z)
    filled = np.array([interpolated(column) for column in numeric.T]).reshape(-1, rows)
    strongest = np.argsort(-np.abs(filled[:, observed] @ z[observed]))[:_MOST_PREDICTORS]
    inputs = [profile(z, seasons), *harmonics(np.arange(rows), [s.period for s in seasons], 3)]
    for column in filled[strongest]:
        steps = np.diff(column, prepend=column[0], append=column[-1])
        near, far = local_mean(column, 3.0), local_mean(column, 24.0)
        inputs += [column, steps[:-1], steps[1:], np.gradient(near), column - near, column - far]
    inputs += list(np.nan_to_num(indicators).T)
    table = np.array(inputs, dtype=np.float32).T
    known = np.mean(~np.isnan(np.c_[numeric[:, strongest], indicators]), axis=1) >= 0.5
    cases = np.flatnonzero(known & observed)
    cases = cases[:: len(cases) // _MOST_CASES + 1]
    folds = time_folds(rows)
    if len(np.unique(folds[cases])) < FOLDS:
        return np.full(rows, np.nan)
    steps = int(np.clip(len(cases) // 5, 80, 2000))
    ones = np.ones((rows, 1), np.float32)
    training = Inputs(table[cases], ones[cases]), z[cases], sides[cases], folds[cases]
    networks = Networks.fit(*training, rng, width=48, steps=steps, decay=_DECAY)
    location = networks.predict(Inputs(table, ones), folds)[0]
    return np.where(known, location.clip(np.nanmin(z), np.nanmax(z)), np.nan)


def is_related(targets: Floats, predictor: Floats) -> bool:
    """Whether its changes, over one row or several, go with some target's more than by chance.

    Levels would not do: any two series that wander look related.
    """
    for span in (1, 4, 16):
        ours, theirs = (x[span:] - x[:-span] for x in (targets, predictor[:, None]))
        for lag in (-1, 0, 1, 2) if span == 1 else (0,):
            products = ours * np.roll(theirs, lag, axis=0)
            chunks = np.arange(0, len(products), 3 * span)
            if len(chunks) < 8:
                continue
            sums = np.add.reduceat(np.nan_to_num(products), chunks)
            if np.any(np.abs(sums.sum(axis=0)) > _RELATED * np.sqrt(np.sum(sums**2, axis=0))):
                return True
    return False
