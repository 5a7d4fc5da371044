"""The predictive law of a table's missing cells, learned from cells hidden in the same pattern.

Gaussian models propose means and spreads. On hidden observed cells, a linear stack (Wolpert 1992)
weighs them, networks correct location and scale, and the errors that remain give the law's shape.
Paths follow by a Gaussian copula with the correlations of the Gaussian model.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from noisefit.core.arrays import Arrays, Floats, Integers
from noisefit.core.progress import progress
from noisefit.surrogates.imputation.calibration import (
    LOGISTIC,
    LOGISTIC_PER_SD,
    beyond_evidence,
    error_shapes,
    kinds_of,
    shared_parts,
    tier_of,
)
from noisefit.surrogates.imputation.censoring import LEVELS, matched, tobit
from noisefit.surrogates.imputation.features import Cases, Experts
from noisefit.surrogates.imputation.masks import Mask, Runs, like_own_gaps
from noisefit.surrogates.imputation.network import FOLDS, Inputs, Networks, negative_log_likelihood
from noisefit.surrogates.imputation.regression import is_related, regressed
from noisefit.surrogates.imputation.seasons import Season, interpolated, profile
from noisefit.surrogates.imputation.structural import Steady, Structural
from noisefit.surrogates.imputation.vector import Vector
from noisefit.surrogates.imputation.warps import Warp

_ROUNDS, _CELLS_A_ROUND = (7, 14), 4000  # small tables are not worth the time of many rounds
_MOST_WORK = 2_400_000  # cells times rounds
_MOST_REGRESSIONS, _MOST_STEADY = 6, 200_000
_AMPLE = 15_000  # independent cases, beyond which the networks need less weight decay
_FEWEST_CASES = 300  # for the networks, and uncensored
_FEWEST_UNCENSORED, _PILED = 3, 0.1
_NEARLY_ALWAYS = 0.995
_DECAY, _RIDGES = 2.0, np.array([30, 200, 1500, 1e6])


class Table(NamedTuple):
    """Latent values on an even grid. `indicators` are the predictors' categories, as 0 and 1.

    The first `targets` columns are filled, at the `rows` of the grid that the user's table has.
    `censoring` is (2, columns), and periods are in rows. Mostly dry columns have `amounts`.
    """

    z: Floats
    targets: int
    rows: Integers
    censoring: Floats
    indicators: Floats
    seasons: list[list[Season]]
    periods: Sequence[float]
    amounts: dict[int, Floats]

    @property
    def wanted(self) -> Mask:
        wanted = np.zeros(self.z.shape, dtype=bool)
        wanted[self.rows, : self.targets] = np.isnan(self.z[self.rows, : self.targets])
        return wanted

    def sides(self, values: Floats, columns: Integers | int) -> Floats:
        floor, ceiling = self.censoring[:, columns]
        return 1.0 * (values >= ceiling) - (values <= floor)


def predictive_law(table: Table, warps: list[Warp], rng: np.random.Generator) -> Arrays:
    """`location` and `scale` list the missing cells of the targets row by row."""
    table, regressions = _with_useful_predictors(table, rng)
    z, missing, wanted = table.z, np.isnan(table.z), table.wanted
    experts = _fitted_experts(table, np.asarray(wanted.any(axis=0)), regressions, rng)
    cases, law = experts.cases(z, wanted)
    training, noise, runs = _held_out(table, experts, rng)
    truth = z[training.row, training.column]
    sides = table.sides(truth, training.column)

    gaussian = cases.sd * LOGISTIC_PER_SD
    training, cases = _stacked(training, cases, truth, lone=z.shape[1] == 1)
    alone = training._replace(mean=training.alone, offers=0 * training.offers)
    for column in experts.structural:
        own = sides[training.column == column]
        if np.count_nonzero(own == 0) >= _FEWEST_UNCENSORED and np.mean(own != 0) > _PILED:
            training, cases = tobit([training, cases], truth, sides, column)
            (alone,) = tobit([alone], truth, sides, column)
    fitted, predicted = _corrected(training, cases, truth, sides, rng)
    location, scale = predicted
    rows = np.flatnonzero(~missing.all(axis=1))
    # Unless values pile up at a bound, gaps teach nothing about the centre of a forecast, and a
    # few long gaps are no reason to narrow a band.
    free = np.isinf(table.censoring[:, cases.column]).all(axis=0)
    blind = free & ((cases.row > rows[-1]) | (cases.row < rows[0]))
    location[blind] = cases.alone[blind]
    wider, slow = beyond_evidence(scale, cases, blind, training, truth, fitted[0])
    scale[free], slow = wider[free], slow * free * (z.shape[1] > 1)
    scale[blind] = np.maximum(scale, gaussian)[blind]

    ranks = expit((truth - fitted[0]) / fitted[1])
    shapes = error_shapes(ranks, sides, training, table.targets, rng)
    dry = [column for column in table.amounts if column < table.targets]
    shapes[dry] = LOGISTIC
    amounts = _amount_maps(table, warps, (training, fitted), (cases, predicted))
    always = training.at_bound > _NEARLY_ALWAYS
    if always.sum() >= 20 and np.mean(sides[always] < 0) > _NEARLY_ALWAYS:
        certain = cases.at_bound > _NEARLY_ALWAYS
        location[certain], scale[certain] = table.censoring[0, cases.column[certain]] - 1, 0

    censoring = table.censoring[:, : table.targets]
    shared = shared_parts(censoring, training, fitted, ranks, noise, runs, rng)
    # A few wet spells leave in doubt how wet it usually is, and a whole gap shares that error.
    shared[dry] += (1 - shared[dry]) / (1 + _spells(z[:, dry] > censoring[0, dry]) / 2)

    order = np.lexsort((cases.column, cases.row))
    state = {
        "location": location[order],
        "scale": scale[order],
        "shapes": shapes.reshape(-1, shapes.shape[-1]),
        "warps": np.array(warps),
        "amounts": amounts,
        "kinds": kinds_of(cases)[order],
        "shared": (1 - (1 - shared[cases.column]) * (1 - slow))[order],
        "filters": law.process.filters,
        "missing": missing,
        "wanted": wanted,
        "gains": _gains(training, truth, fitted, np.array([alone.mean, alone.sd]), table),
        "drifts": np.array(
            [getattr(experts.structural.get(c), "drift", 0) for c in range(table.targets)]
        ),
    }
    return state | ({} if law.process.start is None else {"start": law.process.start})


def _spells(wet: Mask) -> Integers:
    return np.bincount(Runs.of(wet).column, minlength=wet.shape[1])


def _amount_maps(
    table: Table, warps: list[Warp], hidden: tuple[Cases, Floats], wanted: tuple[Cases, Floats]
) -> Floats:
    """Predicted scores and true amounts of equal rank, (columns, tiers, 2, levels), or else NaN.

    Each tier of depth has its own. The locations of the `wanted` cases are shifted to suit it.
    """
    (training, fitted), (cases, predicted) = hidden, wanted
    maps = np.full((table.targets, 3, 2, len(LEVELS)), np.nan)
    for column in table.amounts.keys() & set(cases.column.tolist()):
        tiers, z = tier_of(kinds_of(training)), table.z[:, column]
        for tier in range(3):
            known = training.column == column
            known &= tiers >= min(tier, tiers[known].max(initial=0))
            known &= tiers <= tier
            if known.any():
                truth, floor = z[training.row[known]], table.censoring[0, column]
                shift, found, levels = matched(fitted[:, known], truth, z, floor)
                amounts = np.interp(levels, LEVELS, table.amounts[column])
                predicted[0, (cases.column == column) & (tier_of(kinds_of(cases)) == tier)] += shift
            else:  # Nothing of this column could be hidden, so scores go back by their own ranks.
                found = np.quantile(z[z > table.censoring[0, column]], LEVELS)
                amounts = table.amounts[column]
            maps[column, tier] = warps[column].values(found), amounts
            maps[column, tier, :, 0] = warps[column].low, table.amounts[column][0]
    return maps


def _gains(training: Cases, truth: Floats, fitted: Floats, alone: Floats, table: Table) -> Floats:
    """The share of each column's error, as filled from itself alone, that the rest takes away."""
    floor, ceiling = table.censoring[:, training.column]

    def error(location: Floats, scale: Floats) -> Floats:
        """Of the logistic law's mean once it is censored, since the truth is."""
        lift, cut = (np.logaddexp(0, x / scale) for x in (floor - location, location - ceiling))
        misses = np.abs(truth - location - scale * (lift - cut))
        return np.bincount(training.column, misses, table.targets).astype(float)

    return 1 - error(*fitted) / (error(*alone) + 1e-12)


def _with_useful_predictors(table: Table, rng: np.random.Generator) -> tuple[Table, dict[int, int]]:
    """With a regression column for each target, and without the predictors that show no relation.

    Columns to fill are hidden in turn, so only the others may enter a regression.
    """
    z, gappy = table.z, np.flatnonzero(table.wanted.any(axis=0))
    numeric, fitted = np.delete(z, gappy, axis=1), {}
    if len(gappy) <= _MOST_REGRESSIONS and numeric.shape[1] + table.indicators.shape[1]:
        for column in gappy.tolist():
            own, its_seasons = z[:, column], table.seasons[column]
            sides = table.sides(own, column)
            fitted[column] = regressed(own, sides, its_seasons, numeric, table.indicators, rng)
    z, seasons = (
        np.column_stack([z, *fitted.values()]),
        table.seasons + [table.seasons[c] for c in fitted],
    )
    kept = list(range(table.targets))
    if z.shape[1] > table.targets:
        anomalies = z - np.column_stack([profile(*pair) for pair in zip(z.T, seasons, strict=True)])
        others = range(table.targets, z.shape[1])
        kept += [c for c in others if is_related(anomalies[:, gappy], anomalies[:, c])]
    places = enumerate(fitted, table.z.shape[1])
    censoring = np.c_[table.censoring, np.outer([-np.inf, np.inf], np.ones(len(fitted)))]
    useful = table._replace(
        z=z[:, kept], censoring=censoring[:, kept], seasons=[seasons[c] for c in kept]
    )
    return useful, {column: kept.index(place) for place, column in places if place in kept}


def _fitted_experts(
    table: Table, gappy: Mask, regressions: dict[int, int], rng: np.random.Generator
) -> Experts:
    z, structural = table.z, {}
    guess = np.column_stack([interpolated(column) for column in z.T])
    for column in progress(np.flatnonzero(gappy), "Fitting columns"):
        model = Structural.fit(z[:, column], table.seasons[column], table.periods, gappy.sum(), rng)
        guess[:, column], _, law = model.predict(z[:, column])
        guess[np.isnan(z[:, column]), column] += law.deviations(1, rng)[:, 0]
        structural[int(column)] = model
    vector, steady = Vector.fit(z, guess, table.seasons, rng), None
    has_inner_gaps = np.any(np.diff(np.flatnonzero(~np.isnan(z[:, 0]))) > 1)
    if z.shape[1] == 1 and table.seasons[0] and has_inner_gaps and len(z) <= _MOST_STEADY:
        steady = Steady.fit(z[:, 0], table.seasons[0], rng)
    return Experts(structural, vector, table.censoring, regressions, steady)


def _held_out(
    table: Table, experts: Experts, rng: np.random.Generator
) -> tuple[Cases, Floats, Integers]:
    """Cases with known values, a few joint draws of their normal scores, and the gap of each."""
    missing = np.isnan(table.z)
    gappy = np.isin(np.arange(missing.shape[1]), list(experts.structural))
    cells = len(missing) * np.count_nonzero(gappy)
    wanted = np.clip(cells // _CELLS_A_ROUND, *_ROUNDS) if missing.shape[1] > 1 else _ROUNDS[0]
    count = int(np.clip(_MOST_WORK // (cells + 5 * len(missing)), 1, wanted))
    masks = islice(like_own_gaps(missing[table.rows], gappy, rng), 50 * count)
    usable = list(islice((mask for mask in masks if mask[:, gappy].any()), count))
    parts, noises = [], []
    gaps: list[Integers] = []
    for mask in progress(usable, "Learning from hidden cells"):
        hidden = np.zeros(missing.shape, dtype=bool)
        hidden[table.rows] = mask
        z = np.where(hidden, np.nan, table.z)
        refitted = replace(experts, vector=experts.vector.without(z, rng))
        cases, law = refitted.cases(z, hidden & gappy)
        places = np.cumsum(law.missing).reshape(z.shape)[cases.row, cases.column] - 1
        parts.append(cases)
        noises.append((law.deviations(6, rng) / law.sd[:, None])[places])
        first = gaps[-1].max() + 1 if gaps else 0
        gaps.append(first + Runs.of(law.missing).labels(law.missing)[places])
    return Cases.joined(parts), np.concatenate(noises), np.concatenate(gaps)


def _terms(cases: Cases) -> Floats:
    """An offer's weight may change with how much the other columns tell."""
    return np.hstack([cases.offers, cases.offers * (2 * cases.isolation[:, None] - 1)])


def _folds(cases: Cases) -> Integers:
    """Blocks of time, since neighbouring cases share their errors."""
    ranks = np.unique(cases.row, return_inverse=True)[1]
    return ranks * int(np.clip(ranks.max() // 150, 12, 80)) // (ranks.max() + 1) % FOLDS


def _ridge(
    x: Floats, y: Floats, folds: Integers, prior: Floats, ridges: Floats, evidence: float
) -> Floats:
    """Robust regression, shrunk towards `prior` as far as cross-validation asks."""
    rest, found = y - x @ prior, np.zeros(len(prior))
    parts = [folds == fold for fold in range(FOLDS)]
    for _ in range(2):
        misses = np.abs(rest - x @ found)
        weights = 1 / (1 + (misses / (3 * misses.mean() + 1e-12)) ** 2)
        weighted = x.T * (weights / (1 + np.mean(x**2, axis=1) / 10))
        grams = np.array([weighted[:, own] @ x[own] for own in parts])
        pulls = np.array([weighted[:, own] @ rest[own] for own in parts])[..., None]
        penalties = ridges[:, None, None] * np.eye(len(prior))
        trials = np.linalg.solve(grams.sum(0) - grams + penalties[:, None], pulls.sum(0) - pulls)
        losses = sum(
            np.abs(rest[own] - trials[:, fold, :, 0] @ x[own].T).sum(axis=1)
            for fold, own in enumerate(parts)
        )
        losses *= 1 + np.arange(len(ridges))[::-1] / evidence  # near ties go to the simpler
        found = np.linalg.solve(grams.sum(0) + penalties[np.argmin(losses)], pulls.sum(0))[:, 0]
    return prior + found


def _stacked(training: Cases, cases: Cases, truth: Floats, lone: bool) -> list[Cases]:
    """With each column's regression on the offers, and its scale, taken in."""
    errors, terms = (truth - training.mean) / training.sd, _terms(training)
    columns, folds = cases.column.max() + 1, _folds(training)
    slopes, scales = np.zeros((columns, terms.shape[1])), np.ones(columns)

    def fitted(own: Mask, prior: Floats) -> tuple[Floats, float]:
        x, y = terms[own], errors[own]
        # Where the other columns mislead, the start moves towards the column's own model.
        starts = prior + np.linspace(0, 1, 5)[:, None] * (np.eye(len(prior))[0] - prior)
        start, worth = (
            starts[np.abs(y - starts @ x.T).sum(axis=1).argmin()],
            1 / training.depth[own],
        )
        # A lone column's offers differ little, and mostly by noise that whole gaps share.
        ridges = _RIDGES / (worth.mean() ** 2 if lone else 1)
        found = _ridge(x, y, folds[own], start, ridges, worth.sum())
        return found, np.average(np.abs(y - x @ found), weights=worth) / np.log(4) + 1e-6

    slopes[:], scales[:] = pooled = fitted(training.column >= 0, slopes[0])
    for column in np.flatnonzero(np.bincount(training.column) >= 30) if columns > 1 else ():
        slopes[column], scales[column] = fitted(training.column == column, pooled[0])

    def applied(part: Cases) -> Cases:
        shift, scale = np.sum(_terms(part) * slopes[part.column], axis=1), scales[part.column]
        offers = (part.offers - shift[:, None]) / scale[:, None]
        return part._replace(mean=part.mean + part.sd * shift, sd=part.sd * scale, offers=offers)

    return [applied(training), applied(cases)]


def _softened(offers: Floats) -> Floats:
    return 3 * np.arcsinh(offers / 3)


def _corrected(
    training: Cases, cases: Cases, truth: Floats, sides: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Location and scale of the training cases, each from its left-out fold, and of the others."""
    if np.count_nonzero(sides == 0) < _FEWEST_CASES:
        return np.array([training.mean, training.sd]), np.array([cases.mean, cases.sd])
    columns = np.unique(cases.column)
    capped = np.bincount(training.column, sides != 0, columns[-1] + 1) < 0.05 * len(sides) / len(
        columns
    )

    offer_sizes = np.sqrt(1 + np.mean(_softened(training.offers) ** 2, axis=0))

    def inputs(part: Cases) -> Inputs:
        which = part.column[:, None] == columns[: len(columns) * (len(columns) > 1)]
        offers = _softened(part.offers)
        features = (offers, part.contrasts, part.context, which)
        terms = [np.ones((len(which), 1)), offers / (3 * offer_sizes), part.contrasts / 4]
        return Inputs(np.hstack(features, dtype=np.float32), np.hstack(terms, dtype=np.float32))

    folds, errors = _folds(training), (truth - training.mean) / training.sd
    known, size = inputs(training), len(truth)
    width, steps = int(np.clip(size**0.5 / 3, 24, 96)), int(np.clip(size // 25, 160, 6000))
    decay = _DECAY * min(1, _AMPLE / training.worth.sum()) ** 0.85
    worth = np.sqrt(training.worth)
    networks = Networks.fit(
        known, errors, sides, folds, rng, width=width, steps=steps, decay=decay, worth=worth
    )
    honest = networks.predict(known, folds)

    def loss(trust: float) -> float:
        standard = (errors - trust * honest[0]) * np.exp(-honest[1])
        return float(worth @ negative_log_likelihood(standard, honest[1], sides))

    trust = min(np.linspace(0, 1, 6), key=loss)

    def law(part: Cases, shift: Floats, log_scale: Floats) -> Floats:
        # No gap is less certain than the column at large, unless the column wanders.
        widest = np.where(capped[part.column], np.maximum(part.sd, LOGISTIC_PER_SD), np.inf)
        scale = np.minimum(part.sd * np.exp(log_scale), widest)
        return np.array([part.mean + part.sd * trust * shift, scale])

    return law(training, *honest), law(cases, *networks.predict(inputs(cases)))
