"""H of one series, averaged over what else could explain it.

The families allow for measurement noise, blur and short memory. A level and a straight trend never
reach the likelihood. Shifts in level and a bend in the trend are regressors that integrate out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from noisefit.core.arrays import Floats, Integers
from noisefit.core.errors import InputError
from noisefit.fractional.hurst.contrasts import Contrasts, Reference, cut
from noisefit.fractional.hurst.families import Family, Models, total_variances
from noisefit.fractional.hurst.posterior import (
    Posterior,
    integrate,
    log_sum_exp,
    prior_models,
    quantiles,
)
from noisefit.fractional.hurst.record import ALONE, Record
from noisefit.fractional.hurst.residuals import MISFIT_LEVEL
from noisefit.fractional.hurst.seasons import Seasons, improved_seasons
from noisefit.fractional.hurst.shifts import ShiftRegression, Shifts, propose_shifts

_SHIFT_PRIOR, _BEND_PRIOR = 0.18, 0.08
_SHIFTS, _KINKS = 16, 9
_NEAR, _HEAVY_TAILS = 8, 2.0
_MOST_REFITS, _EXACT = 8, 1e-7
_HOPELESS = -5.0  # log odds of several shifts
# Each uneven stretch costs the cube of its length: the longest, by the most points in a series.
_UNEVEN_LENGTHS = ((256, 300), (128, 20_000), (64, 200_000), (32, np.inf))
_PILOT_POINTS, _NEAR_BROWNIAN = 20_000, 0.65
_MISFIT_BANDS = 20
_REWEIGHTED_UP_TO = 1.5
_CLUSTER_LAGS = np.arange(1, 9)
_VALUES_AT_ONCE, _LONGEST_KEPT = 1 << 21, 2000


class Regressor(NamedTuple):
    """How probable a kind of regressor is, and the rows and coefficients of its likeliest set."""

    probability: float
    rows: Integers
    sizes: Floats


class _Regressors:
    """Shifts, kinks and a parabola, of which at most one is in the series."""

    def __init__(
        self, contrasts: Contrasts, values: Floats, data: Floats, variances: Floats, is_path: bool
    ) -> None:
        """`data` are the values' contrasts, and `variances` a rough fit to them by band."""
        n, steps = len(values), np.diff(values)
        self._times = (contrasts.times - contrasts.times[0]) / np.ptp(contrasts.times)
        sums = np.cumsum(contrasts.transposed(data / variances[contrasts.band]))[:-1]
        gains = sums**2 / (2 * np.mean(sums**2))
        shifts, shift_mass = _likely_rows(2 * gains, _SHIFTS)
        if _is_one_of_many(gains):
            shift_mass *= 1e-300
        before = np.arange(1.0, n)
        gains = np.cumsum(steps - steps.mean()) ** 2 * n / (2 * steps.var() * before * (n - before))
        kinks, kink_mass = _likely_rows(gains * is_path, _KINKS)
        self.rows = np.r_[shifts, kinks, 0]
        self.is_shift = np.arange(len(self.rows)) < len(shifts)
        priors = np.r_[_SHIFT_PRIOR * shift_mass, _BEND_PRIOR * np.r_[0.7 * kink_mass, 0.3]]
        self._log_odds = np.log(priors / (1 - _SHIFT_PRIOR - _BEND_PRIOR))
        # Prior standard deviations, of a shift and of a bend over the whole series.
        sizes = (
            steps.std() * np.array([8, 0.7 * n]) if is_path else values.std() * np.array([1.3, 4])
        )
        self._prior_variance = np.where(self.is_shift, *sizes) ** 2
        products, squares = [], []
        batch = max(1, _VALUES_AT_ONCE // n)
        for start in range(0, len(self.rows), batch):
            own = contrasts.of(self.columns(slice(start, start + batch)))
            products.append(contrasts.sums(own * data))
            squares.append(contrasts.sums(own * own))
        self._products, self._squares = np.vstack(products).T, np.vstack(squares).T

    def columns(self, numbers: slice) -> Floats:
        rows, is_shift = self.rows[numbers], self.is_shift[numbers]
        since = self._times - self._times[rows, None]
        columns = np.maximum(since, 0)
        columns[is_shift] = since[is_shift] >= 0
        columns[rows == 0] **= 2
        return columns

    def gains(self, precision: Floats, quadratic: Floats, dof: float) -> tuple[Floats, Floats]:
        """`(models, regressors)`: the log posterior odds against none, and the coefficients."""
        products, squares = precision @ self._products, precision @ self._squares + 1e-12
        sizes = products / squares
        left = np.maximum(1 - sizes * products / quadratic[:, None], 1e-12)
        error = left * (quadratic[:, None] / dof) / squares
        spread = error + self._prior_variance
        odds = (
            self._log_odds - (dof * np.log(left) + np.log(spread / error) + sizes**2 / spread) / 2
        )
        return odds, sizes


def _likely_rows(gains: Floats, count: int) -> tuple[Integers, Floats]:
    """Rows to try and the prior mass that each stands for: half spread evenly, half by `gains`."""
    likely = np.exp(np.maximum(gains - gains.max(), -50))
    chance = (likely / likely.sum() + 1 / len(likely)) / 2
    drawn = np.searchsorted(np.cumsum(chance), (np.arange(count) + 0.4142) / count)
    rows, counts = np.unique(drawn, return_counts=True)
    return rows + 1, counts / (count * len(likely) * chance[rows])


def _is_one_of_many(gains: Floats) -> bool:
    """Among heavy tails some step is always the largest, and that does not make it a jump."""
    top = int(gains.argmax())
    rival = np.r_[0, gains[: max(top - _NEAR, 0)], gains[top + _NEAR :]].max()
    return bool(rival > np.log(len(gains)) + _HEAVY_TAILS and gains[top] < 3 * rival)


class _Likelihood:
    """Of one series' contrasts, with the scale and the regressors integrated out."""

    def __init__(
        self,
        contrasts: Contrasts,
        families: Sequence[Family],
        values: Floats,
        lost: Floats,
        shifts: Shifts | None,
    ) -> None:
        self._contrasts, self._families = contrasts, families
        self.data = contrasts.of(values[None])[0]
        self.squares, self.counts = contrasts.sums(self.data**2), contrasts.counts - lost
        self.dof, self.points = float(self.counts.sum()), len(values)
        trial = _prior_variances(contrasts, tuple(families))[1]
        pilot = trial[_scale_free(trial, (1 / trial) @ self.squares, self.counts).argmax()]
        is_path = families[0].shape.is_path
        self.regressors = _Regressors(contrasts, values, self.data, pilot, is_path)
        self.several = shifts and ShiftRegression(contrasts, shifts, self.data)

    def __call__(self, models: Models) -> Floats:
        variances = self.variances(models)
        precision = 1 / variances
        quadratic = precision @ self.squares
        odds = self.gains(precision, quadratic)[0]
        return _scale_free(variances, quadratic, self.counts) + np.logaddexp(0, log_sum_exp(odds))

    def gains(self, precision: Floats, quadratic: Floats) -> tuple[Floats, Floats]:
        """Those of the lone regressors, with the odds of each set of several shifts after them."""
        odds, sizes = self.regressors.gains(precision, quadratic, self.dof)
        if self.several:
            odds = np.hstack([odds, self.several.log_odds(precision, self.dof)])
        return odds, sizes

    def variances(self, models: Models) -> Floats:
        return total_variances(self._contrasts, self._families, models)


def _scale_free(variances: Floats, quadratic: Floats, counts: Floats) -> Floats:
    return -(np.log(variances) @ counts + counts.sum() * np.log(quadratic)) / 2


@dataclass(frozen=True, eq=False)
class RobustFit:
    """`explained` is the shifts or the bend at each time, if either is more probable than not.

    `squares` are the sums of squared residuals by band, and `variances` the best model's.
    """

    contrasts: Contrasts
    families: Sequence[Family]
    posterior: Posterior
    seasons: Seasons
    shift: Regressor
    bend: Regressor
    deseasoned: Floats
    explained: Floats
    squares: Floats
    variances: Floats
    log_evidence: float
    fits_model: bool

    def scales(self, models: Models) -> Floats:
        """Each model's variance of a step, or of a value of noise, without measurement noise."""
        precision = 1 / total_variances(self.contrasts, self.families, models)
        return precision @ self.squares / (self.contrasts.counts - self.seasons.lost).sum()

    def log_odds_over(self, rivals: Sequence[Family]) -> float:
        """The log Bayes factor of this path over noise, with the same seasons and shifts."""

        def evidence(families: Sequence[Family], shifts: Shifts | None) -> float:
            likelihood = _Likelihood(self.contrasts, families, values, lost, shifts)
            return integrate(families, likelihood).log_evidence

        values, lost = self.deseasoned, self.seasons.lost
        shifts = _several_shifts(self.contrasts, tuple(rivals), values, lost)
        own = evidence(self.families, shifts.as_jumps(values)) if shifts else self.log_evidence
        return own - evidence(rivals, shifts)


def series_contrasts(record: Record, families: Sequence[Family]) -> Contrasts:
    """Where the times are not even, a first look at H makes a path's contrasts independent."""
    times, values = record.observed()
    longest = next(size for size, most in _UNEVEN_LENGTHS if len(times) <= most)
    stretches = cut(times, record.runs(), longest)
    if sum(part.stop - part.start for part in stretches) < len(times) / 2:
        raise InputError(ALONE)
    stride = -(-len(times) // _PILOT_POINTS)
    reference = Reference()
    contrasts = _contrasts(times, stretches[::stride], reference)
    if contrasts.uses_reference and record.is_path:
        trial, variances = _prior_variances(contrasts, tuple(families))
        squares = contrasts.sums(contrasts.of(values[None])[0] ** 2) + 1e-300
        logs = _scale_free(variances, (1 / variances) @ squares, contrasts.counts)
        if (hurst := quantiles(trial.hurst, np.exp(logs - logs.max()))[0]) > _NEAR_BROWNIAN:
            reference = Reference(min(round(hurst, 1), 0.9))
    is_done = stride == 1 and reference == Reference()
    return contrasts if is_done else _contrasts(times, stretches, reference)


def _contrasts(times: Floats, stretches: list[slice], reference: Reference) -> Contrasts:
    """The short series of a table mostly share their times, and so all of this."""
    if len(times) > _LONGEST_KEPT:
        return Contrasts(times, stretches, reference)
    return _kept_contrasts(times.tobytes(), tuple((s.start, s.stop) for s in stretches), reference)


@lru_cache(maxsize=32)
def _kept_contrasts(
    times: bytes, ends: tuple[tuple[int, int], ...], reference: Reference
) -> Contrasts:
    return Contrasts(np.frombuffer(times), [slice(*pair) for pair in ends], reference)


@lru_cache(maxsize=4)
def _prior_variances(contrasts: Contrasts, families: tuple[Family, ...]) -> tuple[Models, Floats]:
    models = prior_models(families)
    return models, total_variances(contrasts, families, models)


@lru_cache(maxsize=2)  # settling the kind has often made the fit that is then asked for
def fit_robust(record: Record, families: tuple[Family, ...]) -> RobustFit:
    contrasts, values = series_contrasts(record, families), record.observed()[1]
    if np.abs(contrasts.of(values[None])).max() < 1e-12:
        raise InputError("The series is constant or straight between its gaps.")
    # Seasons come first, since enough shifts could imitate a slow one.
    fit = _fit(contrasts, families, values, Seasons.none(contrasts), None)
    shifts = _several_shifts(contrasts, families, fit.deseasoned, fit.seasons.lost)
    return _fit(contrasts, families, values, fit.seasons, shifts) if shifts else fit


def _several_shifts(
    contrasts: Contrasts, families: tuple[Family, ...], values: Floats, lost: Floats
) -> Shifts | None:
    """Those that are worth a fit. A path has none, since its large steps may be heavy tails."""
    if families[0].shape.is_path or not (shifts := propose_shifts(contrasts.times, values)):
        return None
    data, trial = contrasts.of(values[None])[0], _prior_variances(contrasts, families)[1]
    counts = contrasts.counts - lost
    logs = _scale_free(trial, (1 / trial) @ contrasts.sums(data**2), counts)
    odds = ShiftRegression(contrasts, shifts, data).log_odds(1 / trial, counts.sum())
    return shifts if log_sum_exp(logs + log_sum_exp(odds)) - log_sum_exp(logs) > _HOPELESS else None


def _fit(
    contrasts: Contrasts,
    families: tuple[Family, ...],
    values: Floats,
    seasons: Seasons,
    shifts: Shifts | None,
) -> RobustFit:
    for remaining in range(_MOST_REFITS, -1, -1):
        deseasoned = values - seasons.pattern
        likelihood = _Likelihood(contrasts, families, deseasoned, seasons.lost, shifts)
        posterior = integrate(families, likelihood)
        shift, bend, explained = _regressors_found(likelihood, posterior)
        residuals = likelihood.data - contrasts.of(explained[None])[0]
        variances, squares = likelihood.variances(posterior.best)[0], contrasts.sums(residuals**2)
        variances *= np.sum(squares / variances) / likelihood.dof
        more = improved_seasons(seasons, contrasts, residuals, variances) if remaining else None
        if more is None:
            break
        seasons = more
        if np.std(np.diff(values - seasons.pattern)) < _EXACT * np.std(np.diff(values)):
            raise InputError("The series repeats exactly, so it has no Hurst exponent.")

    inflation = clustering(contrasts.transposed(residuals / np.sqrt(variances[contrasts.band])))
    excess, p_value = _misfit(squares / variances, likelihood.counts, inflation)
    if p_value < MISFIT_LEVEL:
        inflation *= excess
    log_evidence = posterior.log_evidence
    if inflation > _REWEIGHTED_UP_TO:
        posterior = integrate(families, likelihood, inflation)
    return RobustFit(
        contrasts,
        families,
        posterior.inflated(inflation),
        seasons,
        shift,
        bend,
        deseasoned,
        explained,
        squares,
        variances,
        log_evidence,
        fits_model=p_value >= MISFIT_LEVEL,
    )


def _regressors_found(
    likelihood: _Likelihood, posterior: Posterior
) -> tuple[Regressor, Regressor, Floats]:
    """The shifts, the bend, and the values of whichever is more probable than not."""
    precision = 1 / likelihood.variances(posterior.draws(64))
    regressors, several = likelihood.regressors, likelihood.several
    odds, sizes = likelihood.gains(precision, precision @ likelihood.squares)
    chances = np.exp(odds - np.logaddexp(0, log_sum_exp(odds))[:, None]) + 1e-300
    chances, sets = np.hsplit(chances, [len(regressors.rows)])
    found, explained = [], np.zeros(likelihood.points)
    for own in (regressors.is_shift, ~regressors.is_shift):
        best = int(np.argmax(chances.sum(axis=0) * own))
        size = np.average(sizes[:, [best]], axis=0, weights=chances[:, best])
        found.append(Regressor(chances[:, own].sum(axis=1).mean(), regressors.rows[[best]], size))
        if found[-1].probability > 0.5:
            explained = size @ regressors.columns(slice(best, best + 1))
    shift, bend = found
    chance = sets.sum(axis=1).mean()
    if several and chance > shift.probability:
        count = int(sets.sum(axis=0).argmax()) + 2
        size = np.average(several.sizes(precision, count), axis=0, weights=sets[:, count - 2])
        shift = Regressor(shift.probability, several.shifts.rows[:count], size)
        if shift.probability + chance > 0.5:
            explained = size @ several.shifts.columns(likelihood.points)[:count]
    return shift._replace(probability=min(shift.probability + chance, 1.0)), bend, explained


def clustering(white: Floats) -> float:
    """The sandwich variance of the estimate over the textbook one, and at least 1.

    The score is a sum of products of errors, with a weight that falls as 1 / lag.
    """
    squares = white**2 / np.mean(white**2)
    together = [squares[lag:] @ squares[:-lag] / (len(white) - lag) for lag in _CLUSTER_LAGS]
    return max(1.0, float(np.average(together, weights=1.0 / _CLUSTER_LAGS**2)))


def _misfit(squares: Floats, counts: Floats, inflation: float) -> tuple[float, float]:
    """The deviance per dof of standardised sums of squares in a few wide bands, and its p-value."""
    position = np.cumsum(counts) / counts.sum()
    wide = np.ceil(_MISFIT_BANDS * position ** (1 / 3) - 1e-9).astype(int)
    squares, counts = (np.bincount(wide, values).astype(float) for values in (squares, counts))
    squares, counts = squares[counts >= 1], counts[counts >= 1]
    ratio = np.maximum(squares / counts, 1e-12)
    # Bartlett's correction, for bands of few contrasts.
    deviance = np.sum(counts * (ratio - 1 - np.log(ratio)) / (1 + 1 / (3 * counts))) / inflation
    dof = max(len(counts) - 2, 1)
    return float(deviance / dof), float(chdtrc(dof, deviance))
