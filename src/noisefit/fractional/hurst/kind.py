"""A series on its grid: whether it is noise or a path, and whether to take its logarithm.

The likelihoods of pure noise and of a pure path settle the plain cases quickly. The default model
gives a second opinion on the rest, since noise with a trend or a long memory wanders like a path.
"""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.errors import InputError
from noisefit.core.wording import time_label
from noisefit.fractional.hurst.families import FOR_NOISE, FOR_PATHS, FOR_VARIANCE, Family
from noisefit.fractional.hurst.likelihood import Terms, block_slices, block_terms
from noisefit.fractional.hurst.record import LONGEST_BRIDGED_GAP, Record, standardised
from noisefit.fractional.hurst.robust import fit_robust
from noisefit.series.prepare import Prepared

KINDS = ("noise", "path", "prices", "variance")
ASK = (
    "Set `kind` to noise (returns, or values that vary about a fixed level), path (a running "
    "total, a position or a log price), prices, or variance (a realised variance)."
)

# Log Bayes factors: odds of about 150 to 1 to pick a kind, and 50 to 1 to refuse a stated one.
_NO_DOUBT, _OVERRULES, _LEANS = 5.0, 4.0, 2.0
PROPORTIONAL = 0.2  # the gain for each step at which logarithms plainly suit even noise
ROUGHEST_PATH = 0.05  # a rougher path cannot be told from noise with H near 1
_BLOCK, _MOST_BLOCKS = 1024, 16
_ONLY_PATHS, _ONLY_NOISE = 0.15, 1.2  # beyond these, `_jaggedness` leaves no doubt
_FEWEST_RETURNS = 12
_LEAP, _REVERSING = 10.0, 0.1  # in median steps; minus the correlation of one step with the next
_LOPSIDED = 1.0  # the skewness of the steps of something that rises fast and ebbs slowly
_PRICE = re.compile(r"price|close|\b(open|high|low|last|bid|ask|px|nav|settle)\b|kurs|收盘")
_VARIANCE = re.compile(r"^(rv|rk|bv|bpv)\d*\b|reali[sz]ed (var|vol|kernel)")


@dataclass(frozen=True, eq=False)
class Form:
    """A series as one kind. `times` are its rows' true times in steps, if they are uneven."""

    series: pd.Series
    kind: str
    logarithms: bool = False
    times: Floats | None = None

    @cached_property
    def values(self) -> Floats:
        """What is analysed, in its own units."""
        values = self.series.to_numpy()
        if not self.logarithms:
            return values
        if np.any(values <= 0):
            what = {"prices": "Prices", "variance": "A variance"}.get(self.kind, "For logs, values")
            advice = (
                "Empty that cell if it marks a missing value; if it is real, set `kind` to path."
            )
            if self.kind in ("noise", "path"):
                advice = "Leave `logarithms` out, or empty that cell if it marks a missing value."
            elif (share := np.mean(values <= 0)) > 0.1:
                advice = (
                    f"{share:.0%} are not. For returns set `kind` to noise, and for logs to path."
                )
            raise InputError(
                f"{what} must be positive, but {_first_non_positive(self.series)}. {advice}"
            )
        return np.log(values)

    @cached_property
    def record(self) -> Record:
        """Noise has no exact law between its steps, so it stays on the nearest grid."""
        is_path = self.kind != "noise"
        return Record(standardised(self.values), is_path, self.times if is_path else None)

    @property
    def families(self) -> tuple[Family, ...]:
        return {"noise": FOR_NOISE, "variance": FOR_VARIANCE}.get(self.kind, FOR_PATHS)

    def as_kind(self, kind: str) -> "Form":
        other = Form(self.series, kind, self.logarithms, self.times)
        if (kind == "noise") == (self.kind == "noise"):
            other.__dict__["record"] = self.record  # which keeps its fit
        return other


def on_grid(prepared: Prepared) -> tuple[pd.Series, Floats | None, list[str]]:
    """A row for each step, NaN in gaps; each row's true time in steps, if uneven; and notes."""
    observed = prepared.observed().live()
    if len(observed) < 3 or observed.calendar.is_even:
        grid = observed.on_grid(LONGEST_BRIDGED_GAP + 2) if len(observed) >= 3 else observed
        gaps = ["Gaps were left as gaps, not closed or filled."] * (len(grid) > len(observed))
        return grid.series, None, [*grid.notes, *gaps]
    calendar = observed.calendar
    steps = calendar.steps / np.median(calendar.steps[calendar.steps > 0])
    steps = np.where(calendar.closures, np.inf, steps).clip(1e-3, LONGEST_BRIDGED_GAP + 2)
    places = np.r_[0, np.rint(steps).clip(1).cumsum()].astype(int)
    rows = np.searchsorted(places, np.arange(places[-1] + 1), side="right") - 1
    series = observed.series.iloc[rows].where(np.diff(rows, prepend=-1) > 0)
    return series, np.r_[0, steps.cumsum()][rows], list(observed.notes)


class _Evidence(NamedTuple):
    for_path: float
    noise_hurst: float
    path_hurst: float

    @property
    def is_plainly_noise(self) -> bool:
        """Even the roughest path passes only for strongly persistent noise."""
        return self.for_path < -(_NO_DOUBT / 2 if self.noise_hurst < 0.6 else _NO_DOUBT)

    @property
    def is_plainly_path(self) -> bool:
        return self.for_path >= _NO_DOUBT and self.path_hurst >= ROUGHEST_PATH

    @property
    def rules_out_path(self) -> bool:
        """Noise with H near 1 is left alone: a rough path with measurement error looks like it."""
        return self.noise_hurst < 0.9 and (self.for_path < -_OVERRULES or self.is_plainly_noise)


def detect_kind(
    series: pd.Series,
    times: Floats | None = None,
    *,
    logarithms: bool = False,
    robust: bool = False,
) -> Form:
    values, name = series.to_numpy(), _words(series.name)
    standardised(values)
    _refuse_prices_with_stray_zeros(series)
    positive = not np.any(values <= 0)
    if positive and _VARIANCE.search(name):
        return Form(series, "variance", True, times)
    is_price = positive and bool(_PRICE.search(name))
    gain = gain_from_logarithms(values) if positive else -np.inf
    favoured = gain > (-PROPORTIONAL * len(values) if is_price else _LEANS)
    path = Form(series, "path", logarithms or bool(favoured), times)
    as_path = partial(_named_path, path, is_price, robust)
    if robust and _jaggedness(path.record) < _ONLY_PATHS and _wanders_freely(path):
        return as_path()
    evidence = _evidence(path.record.values)
    if robust and not evidence.is_plainly_noise:
        fit = fit_robust(path.record, FOR_PATHS)
        if fit.seasons.lines:  # A strong season makes noise wander too.
            evidence = _evidence(path.record.with_observed(fit.deseasoned).values)
    if evidence.is_plainly_noise:
        noise = Form(series, "noise", logarithms, times)
        if not (robust and _hurst(noise) > 0.9):
            return noise
        # Such noise may be a path under measurement noise many times its steps.
        return path if _odds_for_path(path) > _LEANS else noise
    is_path = evidence.is_plainly_path
    if robust and not (is_path and _wanders_freely(path)):
        odds = _odds_for_path(path)
        # The pure models know no shifts, so large ones make anything a path to them.
        is_path = is_path and not (odds < -_LEANS and _leaps_between_levels(path.record))
        noise = Form(series, "noise", logarithms or bool(gain > PROPORTIONAL * len(values)), times)
        # Very persistent noise is the twin of a rough path, and a mistake would move H far.
        is_too_rough = evidence.for_path < -_LEANS and evidence.path_hurst < 2 * ROUGHEST_PATH
        leans_to_noise = odds < -_LEANS and not is_path and (is_too_rough or _hurst(noise) < 0.72)
        if odds < -_NO_DOUBT or leans_to_noise:
            return noise
        # What is barely a path, as squared returns are, needs stronger odds.
        needed = _LEANS if evidence.path_hurst >= ROUGHEST_PATH else _NO_DOUBT
        is_path = (odds > needed and evidence.for_path > 0) or (is_path and _hurst(path) > 0.25)
    if not is_path:
        raise InputError(f"The series could be persistent noise or a rough path. {ASK}")
    return as_path()


def names_a_kind(name: object) -> bool:
    """Whether positive values of this name would be taken for prices or a variance."""
    return bool(_PRICE.search(words := _words(name)) or _VARIANCE.search(words))


def _words(name: object) -> str:
    return re.sub(r"[\W_]", " ", str(name).lower())


def _named_path(path: Form, is_price: bool, robust: bool) -> Form:
    if path.logarithms and (is_price or _moves_like_prices(path, robust)):
        return path.as_kind("prices")
    return path


def _jaggedness(record: Record) -> float:
    """The steps' variance over the values': 2 for white noise. Too few values give 1."""
    values = record.observed()[1]
    return float(np.diff(values).var() / values.var()) if len(values) >= 200 else 1.0


def check_kind(form: Form, *, robust: bool) -> list[str]:
    """Refuse a stated kind that the data rule out, and return a note on one that they doubt."""
    is_path, jaggedness = form.record.is_path, _jaggedness(form.record)
    if form.kind == "variance" or (
        jaggedness < _ONLY_PATHS if is_path else jaggedness > _ONLY_NOISE
    ):
        return []
    evidence = _evidence(form.record.values)
    against = -evidence.for_path if is_path else evidence.for_path
    ruled_out = evidence.rules_out_path if is_path else against > _OVERRULES
    if robust and against > _LEANS:
        odds = _odds_for_path(form if is_path else form.as_kind("path"))
        against = -odds if is_path else odds
        returns = not is_path and _returns_often(fit_robust(form.record, FOR_NOISE).deseasoned)
        ruled_out = ruled_out and against > _LEANS and not returns
    if ruled_out and is_path:
        raise InputError(
            "The series varies about a fixed level like noise, not like a path or prices. Set "
            "`kind` to noise, or pass its running total."
        )
    if ruled_out:
        raise InputError(
            "The series wanders like a path, not like noise about a fixed level. Set `kind` to "
            "path or prices, or pass its differences."
        )
    if against > _LEANS:
        other = "persistent noise" if is_path else "a path"
        return [f"The series fits {other} better than the stated kind."]
    return []


def looks_like_noise(values: Floats) -> bool:
    return _evidence(values).rules_out_path


def gain_from_logarithms(values: Floats) -> float:
    """The log-likelihood ratio of steps in proportion to the level, over steps of one size."""
    values = values[~np.isnan(values)]
    values = values / values.max()
    steps, log_steps = np.diff(values), np.diff(np.log(values))
    moved = (steps != 0) & (log_steps != 0)
    if not (steps.std() > 0 and log_steps.std() > 0):
        return np.inf
    jacobian = np.log(log_steps[moved] / steps[moved]).mean()
    return float(len(steps) * (np.log(steps.std() / log_steps.std()) + jacobian))


def _sample_terms(values: Floats, *, is_path: bool) -> Terms:
    slices = block_slices(values, _BLOCK)
    longest = max(_BLOCK // 4, *(part.stop - part.start for part in slices))
    stride = -(-sum(part.stop - part.start for part in slices) // (longest * _MOST_BLOCKS))
    return block_terms([values[part] for part in slices[::stride]], is_path=is_path, drift=False)


def _evidence(values: Floats) -> _Evidence:
    noise = _sample_terms(values, is_path=False).curve()
    path = _sample_terms(values, is_path=True).curve()
    return _Evidence(path.log_evidence(ROUGHEST_PATH) - noise.log_evidence(), noise.mode, path.mode)


def _odds_for_path(path: Form) -> float:
    record = path.record if path.times is None else Record(path.record.values, is_path=True)
    return fit_robust(record, FOR_PATHS).log_odds_over(FOR_NOISE)


def _wanders_freely(path: Form) -> bool:
    """Whether a path's own fit has nothing in it that noise about a level could explain better."""
    if _leaps_between_levels(path.record):
        return False
    posterior = fit_robust(path.record, FOR_PATHS).posterior
    models = posterior.models
    return (
        posterior.probability((models.reversion < 1) | (models.noise > 2) | (models.hurst < 0.2))
        < 0.3
    )


def _leaps_between_levels(record: Record) -> bool:
    """Whether some steps are huge and the others tend to reverse, as in noise with large shifts."""
    steps = np.diff(record.observed()[1])
    steps -= np.median(steps)
    rest = steps[np.abs(steps) <= _LEAP * np.median(np.abs(steps))]
    return bool(len(rest) < len(steps) - 1 and rest[1:] @ rest[:-1] < -_REVERSING * (rest @ rest))


def _hurst(form: Form) -> float:
    posterior = fit_robust(form.record, form.families).posterior
    return posterior.interval(posterior.models.hurst)[0]


def _returns_often(values: Floats) -> bool:
    """Whether the values come back to their level many times over, as no path does."""
    low, high = np.quantile(values, [0.3, 0.7])
    visits = (values > low)[(values <= low) | (values >= high)]
    return bool(np.count_nonzero(np.diff(visits)) >= _FEWEST_RETURNS)


def steps_wander(path: Record) -> bool:
    """Whether a path's steps are themselves a path, which no H below 1 describes."""
    times, values = path.observed()
    steps = np.diff(values) / np.diff(times)
    return np.var(np.diff(steps)) < 0.2 * np.var(steps) and not _returns_often(steps)


def _moves_like_prices(path: Form, robust: bool) -> bool:
    """Prices have no seasons, keep to no level, and do not rise in floods."""
    steps = np.diff(path.record.observed()[1])
    steps = np.clip(steps - steps.mean(), *np.quantile(steps - steps.mean(), [0.01, 0.99]))
    if np.mean(steps**3) > _LOPSIDED * np.mean(steps**2) ** 1.5:
        return False
    if not robust:
        return True
    fit = fit_robust(path.record, FOR_PATHS)
    reverts = fit.posterior.probability(fit.posterior.models.reversion < 1) > 0.9
    return not (reverts or fit.seasons.lines)


def _refuse_prices_with_stray_zeros(series: pd.Series) -> None:
    """A zero that marks a missing price would pass for a huge move, and drag H towards 0."""
    values = series.to_numpy()
    positive = values[values > 0]
    strays = np.count_nonzero(values <= 0)
    if not 0 < strays <= len(positive) / 10 or np.ptp(positive) == 0:
        return
    moves = np.abs(np.diff(positive))
    far_from_zero = positive.min() > 5 * np.median(moves[moves > 0])
    if far_from_zero and _evidence(positive / positive.max()).for_path > _NO_DOUBT:
        raise InputError(
            f"The series keeps far above zero, but {_first_non_positive(series)}. Empty that cell "
            "if it marks a missing value; if it is real, set `kind` to path."
        )


def _first_non_positive(series: pd.Series) -> str:
    first = series[series <= 0].iloc[:1]
    return f"the value at {time_label(first.index[0])} is {first.iloc[0]:g}"
