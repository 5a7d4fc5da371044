"""What the Gaussian models and the neighbouring values say of each missing cell."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from noisefit.core.arrays import Floats, Integers
from noisefit.surrogates.imputation.autoregression import Conditional
from noisefit.surrogates.imputation.masks import Mask
from noisefit.surrogates.imputation.network import Singles
from noisefit.surrogates.imputation.regression import harmonics
from noisefit.surrogates.imputation.seasons import by_phase, interpolated, local_mean
from noisefit.surrogates.imputation.structural import Steady, Structural
from noisefit.surrogates.imputation.vector import Prediction, Vector

_NEIGHBOURS = 4
_STEADY_SHARE = 0.6
_WINDOWS = (3.0, 16.0, 150.0)  # rows
_LAGS = np.array([-6, -3, -2, -1, 1, 2, 3, 6])


class Cases(NamedTuple):
    """Missing cells. `offers` are other predictions less `mean`, in units of `sd`."""

    row: Integers
    column: Integers
    mean: Floats
    sd: Floats
    offers: Floats
    contrasts: Singles
    """Signed differences to the values nearby, in time and in other columns."""
    context: Singles
    own_sd: Floats
    """By the column's own model."""
    isolation: Floats
    """From 0 where other columns tell much to 1 where they tell nothing."""
    depth: Integers
    """Rows to the nearest observed value."""
    worth: Floats
    """Roughly one over the number of cells that share this one's error."""
    at_bound: Floats
    """The share of other cycles in which this phase lay at the lower bound."""

    @property
    def alone(self) -> Floats:
        """The mean by the column's own model."""
        return self.mean + self.sd * self.offers[:, 0]

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate(fields) for fields in zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Experts:
    """A structural model of each column to fill, and a vector autoregression of the whole table.

    `censoring` is (2, columns). `regressions` gives the column that holds a target's regression.
    A lone column has a second model, whose seasons are `steady`.
    """

    structural: dict[int, Structural]
    vector: Vector
    censoring: Floats
    regressions: dict[int, int]
    steady: Steady | None

    def cases(self, z: Floats, wanted: Mask) -> tuple[Cases, Conditional]:
        """For the `wanted` among the missing cells of `z`, and the law that links their errors."""
        joint, missing = self.vector.predict(z), np.isnan(z)
        sds = np.zeros(z.shape)
        sds[missing] = joint.conditional.sd * joint.spread[missing]
        errors = self.vector.process.innovations(joint.anomalies)
        present = np.count_nonzero(~missing, axis=1)
        tables = []
        if len(self.structural) > 1:
            tables.append(self.vector.locally(z, joint))
            if self.vector.has_analogues:
                tables.append(self.vector.by_analogues(z, joint))
        shared = _Shared(
            joint,
            sds,
            tables,
            self.vector.from_same_row(joint.anomalies),
            present / z.shape[1],
            np.count_nonzero(wanted, axis=1),
            np.where(present > 0, np.sum(np.abs(errors) * ~missing, axis=1), np.nan)
            / np.maximum(present, 1),
        )
        parts = [self._column(z, column, wanted[:, column], shared) for column in self.structural]
        law = parts[0][1] if z.shape[1] == 1 else joint.conditional
        return Cases.joined([cases for cases, _ in parts]), law

    def _column(
        self, z: Floats, column: int, wanted: Mask, shared: "_Shared"
    ) -> tuple[Cases, Conditional]:
        x, at, model, joint = (
            z[:, column],
            np.flatnonzero(wanted),
            self.structural[column],
            shared.joint,
        )
        missing, observed = np.isnan(x), np.flatnonzero(~np.isnan(x))
        own, errors, law = model.predict(x)
        following = np.searchsorted(observed, at)
        before, after = (
            observed[(following - 1).clip(0)],
            observed[following.clip(0, len(observed) - 1)],
        )
        near, far = np.sort(np.abs([at - before, after - at]), axis=0)
        outside = before == after
        far[outside] = len(x)
        own_sd = np.hypot(law.sd[wanted[missing]], outside * near * model.drift_sd)
        own_sd[outside] *= model.optimism
        spread = joint.spread[:, column]
        seasonal_sd = own_sd * spread[at] / np.sqrt(np.mean(spread**2))
        other, other_sd = joint.filled[at, column], shared.sds[at, column]
        # With no other column to learn from, a short autoregression is too sure of long gaps.
        if self.steady:
            steady, other_sd = (part[at] for part in self.steady.predict(x))
            other, own_sd = other + _STEADY_SHARE * (steady - other), seasonal_sd
        elif z.shape[1] == 1:
            other_sd = np.maximum(other_sd, seasonal_sd)
        # The autoregression knows no trend, so it has no say in a forecast from nothing.
        blind = outside & (shared.present[at] == 0)
        other = np.where(blind, own[at], other)
        other_sd = np.where(blind, seasonal_sd, other_sd)
        share = own_sd**2 / (own_sd**2 + other_sd**2)
        mean, sd = own[at] + share * (other - own[at]), np.sqrt(2 * share) * other_sd

        anomalies = np.where(missing, np.nan, joint.anomalies[:, column])
        guesses = [interpolated(anomalies), local_mean(anomalies, _WINDOWS[1])]
        if z.shape[1] > 1:
            fitted = shared.same_row[:, column]
            guesses += [fitted + local_mean(anomalies - fitted, window) for window in _WINDOWS]
        offers = [own[at], other, interpolated(x)[at]]
        offers += [joint.seasonal[at, column] + spread[at] * guess[at] for guess in guesses]
        offers += [table[at, column] for table in shared.tables]
        if self.steady:
            offers.append(joint.filled[at, column])
        if self.regressions:
            fitted = joint.filled[:, self.regressions.get(column, column)]
            offers += [(fitted + local_mean(x - fitted, window))[at] for window in _WINDOWS[1:]]
        offers = (np.column_stack(offers) - mean[:, None]) / sd[:, None]

        floor, seasons = self.censoring[0, column], self.vector.seasons[column]
        at_bound = np.zeros(len(at))
        if np.isfinite(floor) and seasons:
            bound = np.where(missing, np.nan, x <= floor)
            at_bound = by_phase(bound, seasons[0].period, memory=15)[at]
        closest, farthest = np.where(at - before <= after - at, [before, after], [after, before])
        levels = [x[closest], x[farthest], joint.seasonal[at, column]]
        levels += [np.maximum(edge, -9) + 0 * mean for edge in self.censoring[:1, column]]
        levels += [np.minimum(edge, 9) + 0 * mean for edge in self.censoring[1:, column]]
        sizes = [np.where(missing, np.nan, np.abs(errors)), shared.sizes]
        sizes.append(np.abs(anomalies - shared.same_row[:, column]))
        neighbours = self._neighbours(column)
        context = [
            *(np.arcsinh((level - mean) / sd) for level in levels),
            *(np.log(part) for part in (sd, own_sd / other_sd, near, far, spread[at])),
            *(np.log(_relative(size, window)[at]) for size in sizes for window in _WINDOWS),
            mean,
            np.sign(at - closest),
            at_bound,
            shared.present[at],
            *self._phases(at, column),
            *np.isnan(z[at[:, None], neighbours]).T,
        ]
        beside, before, after = (
            joint.filled[(at[:, None] + lag).clip(0, len(z) - 1), neighbours] for lag in (0, -1, 1)
        )
        path = joint.filled[(at[:, None] + _LAGS).clip(0, len(z) - 1), column]
        contrasts = np.c_[np.c_[path, beside] - mean[:, None], beside - (before + after) / 2]
        isolation = np.minimum(other_sd / own_sd, 1)
        # Columns that tell each other little, as when all fail at once, also err together.
        alike = 1 + (shared.wanted[at] - 1) * isolation**4
        columns = np.full(len(at), column)
        return Cases(
            at,
            columns,
            mean,
            sd,
            offers,
            np.arcsinh(contrasts / sd[:, None], dtype=np.float32),
            np.array(context, np.float32).T,
            own_sd,
            isolation,
            near,
            1 / (near * alike),
            at_bound,
        ), law

    def _phases(self, at: Integers, column: int) -> list[Floats]:
        """As many for each column: the two shortest seasons, or zeros."""
        periods = [season.period for season in self.vector.seasons[column]]
        count = min(2, max(len(self.vector.seasons[target]) for target in self.structural))
        return harmonics(at, [*sorted(periods), np.inf, np.inf][:count])

    def _neighbours(self, column: int) -> Integers:
        """The columns whose errors move most with this one's."""
        whitening = self.vector.process.filters[0]
        precision = whitening.T @ whitening
        partial = np.abs(precision[column]) / np.sqrt(precision.diagonal())
        partial[column] = -1
        return np.argsort(-partial)[: min(_NEIGHBOURS, len(partial) - 1)]


class _Shared(NamedTuple):
    joint: Prediction
    sds: Floats
    tables: list[Floats]
    same_row: Floats
    present: Floats
    wanted: Integers
    sizes: Floats


def _relative(sizes: Floats, window: float) -> Floats:
    """The sizes near each row, over their mean. Deep in a gap this returns to 1."""
    return local_mean(sizes / (np.nanmean(sizes) + 1e-12), window, prior=1, weight=0.3) + 0.02
