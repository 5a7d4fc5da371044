"""A vector autoregression of the columns' seasonal anomalies, fitted by stochastic EM."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from noisefit.core.arrays import Floats
from noisefit.surrogates.imputation.analogues import departures, has_common_factor
from noisefit.surrogates.imputation.autoregression import Autoregression, Conditional
from noisefit.surrogates.imputation.seasons import (
    Season,
    interpolated,
    local_mean,
    mean_and_spread,
)

_MOST_LAGS, _MOST_REGRESSORS = 8, 150
_ROWS_A_REGRESSOR = 12
_SHRINKAGE = 12  # rows' worth of the prior for each column
_DEGREES = 5.0  # of the Student weights that keep bursts from deciding the fit
_LOCAL_ROWS = 500
_FITTED_CELLS = 600_000
_FLOOR = 1e-6  # of a column's variance: duplicated and derived columns have none of their own


class Prediction(NamedTuple):
    """`filled`, `seasonal` and `spread` are tables. The `anomalies` are in units of `spread`."""

    filled: Floats
    seasonal: Floats
    spread: Floats
    anomalies: Floats
    conditional: Conditional

    def drawn(self) -> Floats:
        """The table with one draw in its gaps, which is fit to estimate from."""
        table, missing = self.filled.copy(), self.conditional.missing
        noise = self.conditional.deviations(1, np.random.default_rng(0))[:, 0]
        table[missing] += self.spread[missing] * noise
        return table


@dataclass(frozen=True, eq=False)
class Vector:
    process: Autoregression
    seasons: list[list[Season]]
    covariance: Floats
    has_analogues: bool

    @classmethod
    def fit(
        cls, x: Floats, guess: Floats, seasons: list[list[Season]], rng: np.random.Generator
    ) -> Self:
        """EM starts from `guess`, which is `x` completed by other means."""
        seasonal, spread = _seasonal(x, seasons)
        rows = _fullest_rows(x)
        anomalies, complete = (((table - seasonal) / spread)[rows] for table in (x, guess))
        missing, columns = np.isnan(anomalies), x.shape[1]
        usable = np.count_nonzero(~missing, axis=0).min()
        most = min(_MOST_REGRESSORS, usable // _ROWS_A_REGRESSOR) // columns
        order = int(np.clip(most, 1, _MOST_LAGS))
        process = _estimated(complete, order)
        for _ in range(int(np.clip(30 * missing.mean(axis=0).mean(), 3, 14)) * missing.any()):
            complete = Conditional(process, missing).draw(anomalies, rng)
            process = _estimated(complete, order)
        analogous = columns > 2 and _LOCAL_ROWS <= len(x) <= _FITTED_CELLS // 6
        covariance = complete.T @ complete / len(complete)
        return cls(process, seasons, covariance, analogous and has_common_factor(guess))

    def without(self, x: Floats, rng: np.random.Generator) -> Self:
        """Refitted to `x`, where cells were hidden, if it has enough parameters to recall them."""
        if len(self.process.filters) * x.shape[1] < 0.02 * np.sum(~np.isnan(x), axis=0).min():
            return self
        guess = np.column_stack([interpolated(column) for column in x.T])
        if len(self.process.filters) * x.shape[1] > 0.1 * len(x):
            return replace(self.fit(x, guess, self.seasons, rng), has_analogues=self.has_analogues)
        seasonal, spread = _seasonal(x, self.seasons)
        complete = Conditional(self.process, np.isnan(x)).draw((x - seasonal) / spread, rng)
        return replace(self, process=_estimated(complete, self.process.order))

    def predict(self, x: Floats) -> Prediction:
        seasonal, spread = _seasonal(x, self.seasons)
        conditional = Conditional(self.process, np.isnan(x))
        anomalies = conditional.completed((x - seasonal) / spread)
        return Prediction(seasonal + spread * anomalies, seasonal, spread, anomalies, conditional)

    def locally(self, x: Floats, whole: Prediction) -> Floats:
        """`x` filled by a short autoregression for each stretch, since relations drift."""
        size = max(_LOCAL_ROWS, 28 * x.shape[1])
        if not 2 * size <= len(x) <= _FITTED_CELLS // 6:
            return whole.filled
        missing, rest = np.isnan(x), whole.drawn() - whole.seasonal
        total, weights, window = (
            np.zeros(x.shape),
            np.zeros((len(x), 1)),
            np.hanning(size + 2)[1:-1, None] ** 2,
        )
        for first in np.linspace(0, len(x) - size, 2 * len(x) // size).astype(int):
            rows = slice(first, first + size)
            part = rest[rows] - (level := rest[rows].mean(axis=0))
            law = Conditional(_estimated(part, min(2, self.process.order)), missing[rows])
            total[rows] += window * (level + law.completed(part))
            weights[rows] += window
        return whole.seasonal + total / weights

    def by_analogues(self, x: Floats, whole: Prediction) -> Floats:
        """`x` filled about its departures from the common factor.

        A column's own profile is left out here, since that is mostly the factor's noise.
        """
        periods = [own[0].period for own in self.seasons if own]
        usual = departures(whole.filled, np.isnan(x), max(periods, key=periods.count, default=0))
        rest = whole.drawn() - usual
        rest -= (level := rest.mean(axis=0))
        process = _estimated(rest, min(3, self.process.order))
        return usual + level + Conditional(process, np.isnan(x)).completed(rest)

    def from_same_row(self, anomalies: Floats) -> Floats:
        """Each cell's regression on the other cells of its row."""
        columns = len(self.covariance)
        ridge = (1e-4 + columns / len(anomalies) * 0.1) * (self.covariance.diagonal() + _FLOOR)
        precision = np.linalg.inv(self.covariance + np.diag(ridge))
        return anomalies - anomalies @ precision / precision.diagonal()


def _seasonal(x: Floats, seasons: list[list[Season]]) -> tuple[Floats, Floats]:
    means, spreads = np.empty((2, *x.shape))
    for index, (column, own) in enumerate(zip(x.T, seasons, strict=True)):
        means[:, index], spreads[:, index] = mean_and_spread(column, own)
    return means, spreads


def _fullest_rows(x: Floats) -> slice:
    """A stretch long enough for the parameters, in which even the emptiest column has values."""
    observed = ~np.isnan(x)
    filled = np.flatnonzero(observed.any(axis=1))
    size = min(filled[-1] + 1 - filled[0], max(_FITTED_CELLS // max(x.shape[1], 6), 10_000))
    counts = np.cumsum(np.r_[np.zeros((1, x.shape[1])), observed], axis=0)
    first = int(np.argmax(np.log1p(counts[size:] - counts[:-size]).sum(axis=1)))
    return slice(first, first + size)


def _estimated(x: Floats, order: int) -> Autoregression:
    """Weighted ridge regression, shrunk towards each column's own past as by Litterman (1986)."""
    rows, columns = x.shape
    lagged = np.hstack([x[order - lag : rows - lag] for lag in range(order + 1)])
    now, past = lagged[:, :columns], lagged[:, columns:]
    variances = np.mean(x**2, axis=0) + _FLOOR
    persistence = np.clip(np.mean(now * past[:, :columns], axis=0) / variances, -0.999, 0.999)
    prior = np.zeros((order * columns, columns))
    prior[:columns] = np.diag(persistence)
    errors = now - past @ prior
    noise = np.mean(errors**2, axis=0) + _FLOOR * variances
    penalty = np.outer(np.arange(1, order + 1) ** 1.5, noise).ravel() * _SHRINKAGE * columns
    weights = np.ones(len(now))
    covariance = _shrunk(errors, noise)
    for _ in range(2):
        whitened = errors @ np.linalg.inv(np.linalg.cholesky(covariance)).T
        sizes = local_mean(np.mean(whitened**2, axis=1), 3.0)
        weights = (_DEGREES + 1) / (_DEGREES * np.median(sizes) + sizes + 1e-12)
        weights = weights / weights.mean()
        weighted = past.T * weights
        factor = cho_factor(weighted @ past + np.diag(penalty))
        slopes = prior + cho_solve(factor, weighted @ (now - past @ prior))
        errors = now - past @ slopes
        covariance = _shrunk(errors * np.sqrt(weights)[:, None], noise)
    covariance *= rows / max(rows - order * columns, rows / 2)
    steps = _stable(slopes.T.reshape(columns, order, columns).swapaxes(0, 1))
    filters = np.linalg.inv(np.linalg.cholesky(covariance)) @ np.r_[np.eye(columns)[None], -steps]
    first = np.hstack([x[lag : rows - order + 1 + lag] for lag in range(order)])
    start = first.T @ first / len(first) + np.diag(np.tile(1e-3 * noise, order))
    return Autoregression(filters, np.linalg.inv(start))


def _shrunk(errors: Floats, noise: Floats) -> Floats:
    covariance = errors.T @ errors / len(errors)
    own = min(1, errors.shape[1] / len(errors)) * covariance.diagonal()
    return covariance + np.diag(own * 0.2 + 1e-5 * noise)


def _stable(steps: Floats) -> Floats:
    """Damped, if need be, so that a long gap cannot explode."""
    order, columns = steps.shape[:2]
    companion = np.eye(order * columns, k=-columns)
    companion[:columns] = np.hstack(list(steps))
    radius = np.abs(np.linalg.eigvals(companion)).max()
    return steps / max(1, radius / 0.9999) ** np.arange(1, order + 1)[:, None, None]
