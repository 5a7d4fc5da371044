"""The Hurst exponent of one series, with an interval."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from noisefit.core.arrays import Floats
from noisefit.core.checks import OUTLIERS, one_of
from noisefit.core.errors import InputError
from noisefit.data.missing_codes import Missing
from noisefit.fractional.hurst.curve import BoundaryError
from noisefit.fractional.hurst.findings import series_findings, series_spectrum
from noisefit.fractional.hurst.kind import (
    KINDS,
    PROPORTIONAL,
    Form,
    check_kind,
    detect_kind,
    gain_from_logarithms,
    on_grid,
    steps_wander,
)
from noisefit.fractional.hurst.methods import METHODS
from noisefit.fractional.hurst.plain import PLAIN_METHODS, PlainSeries, plain_estimate, plain_series
from noisefit.fractional.hurst.record import MODELS, Interval, record_notes
from noisefit.fractional.hurst.residuals import fits_model
from noisefit.fractional.hurst.result import HurstEstimate
from noisefit.fractional.hurst.robust import RobustFit, fit_robust
from noisefit.series.outliers import name_rows, outliers_of
from noisefit.series.prepare import SPACINGS, Prepared, prepare

DEFAULT_METHOD = "bayes"
MISFIT = {
    "pure": "Fractional noise does not explain all of the autocorrelation, as happens with cycles, "
    "mean reversion or measurement noise. H then depends on the time scale, and the interval holds "
    "for the shortest scales only.",
    "robust": "No model tried explains all of the autocorrelation, so H depends on the time scale. "
    "The interval was widened for that, and the plot shows where the model fails.",
}
_NEAR_AN_END = 0.012
_MOST_ZEROS = 0.05


@dataclass(frozen=True)
class PreparedSeries:
    """A series on its grid with its kind settled, ready for any method."""

    form: Form
    notes: tuple[str, ...]
    detected: bool

    def estimate(self, method: str = DEFAULT_METHOD, model: str = "robust") -> HurstEstimate:
        """Only the default method has a robust model."""
        try:
            if method == DEFAULT_METHOD and model == "robust":
                return self._robust()
            interval = Interval(*METHODS[method](self.form.record))
        except BoundaryError as error:
            raise InputError(f"{error} {self._boundary_cause(error.too_smooth)}") from None
        fits = (
            fits_model(self.form.record, interval.hurst) if method == "whittle" else self._fits_pure
        )
        spectrum = partial(series_spectrum, self.form, interval.hurst, robust=False)
        found = self._result(interval, method, "pure", fits)
        return replace(found, _analysed=partial(_analysed, self.form), _spectrum=spectrum)

    def compare_methods(self, model: str = "robust") -> pd.DataFrame:
        """A row for each method. One that refuses the series has no H, and says why."""
        rows: dict[str, dict[str, object]] = {}
        for method in METHODS:
            try:
                found = self.estimate(method, model)
                rows[method] = {"hurst": found.hurst, "low": found.low, "high": found.high}
            except InputError as error:
                rows[method] = {"refusal": str(error)}
        table = pd.DataFrame(list(rows.values()), columns=["hurst", "low", "high", "refusal"])
        return table.set_axis(pd.Index(list(rows), name="method"))

    def over_time(self, model: str = "robust") -> pd.DataFrame:
        from noisefit.fractional.hurst.function import (
            hurst_over_time,  # SciPy's optimiser is slow to load
        )

        return hurst_over_time(self.form, model)

    def _robust(self) -> HurstEstimate:
        fit = fit_robust(self.form.record, self.form.families)
        if self.form.record.is_path and steps_wander(
            self.form.record.with_observed(fit.deseasoned)
        ):
            raise BoundaryError(too_smooth=True)
        interval = Interval(*fit.posterior.interval(fit.posterior.models.hurst))
        if not _NEAR_AN_END < interval.hurst < 1 - _NEAR_AN_END:
            raise BoundaryError(too_smooth=interval.hurst > 0.5)
        pure = None
        with suppress(InputError):
            pure = METHODS[DEFAULT_METHOD](self.form.record)
        findings = series_findings(self.form, fit)
        removed = _removed(self.form, fit)
        return replace(
            self._result(interval, DEFAULT_METHOD, "robust", fit.fits_model),
            noise=findings.noise,
            seasons=findings.seasons,
            probabilities=findings.probabilities,
            findings=findings.sentences,
            pure=pure,
            _analysed=partial(_analysed, self.form, removed),
            _spectrum=partial(
                series_spectrum, self.form, pure.hurst if pure else None, robust=True
            ),
        )

    def _result(self, found: Interval, method: str, model: str, fits: bool | None) -> HurstEstimate:
        form = self.form
        points = len(form.record.values) - form.record.missing
        notes = (*self.notes, MISFIT[model]) if fits is False else self.notes
        return HurstEstimate(
            *found, form.kind, method, points, fits, notes, model, form.logarithms, self.detected
        )

    @cached_property
    def _fits_pure(self) -> bool | None:
        return fits_model(self.form.record)

    def _boundary_cause(self, too_smooth: bool) -> str:
        if too_smooth and self.form.kind == "noise":
            return (
                "The series may be a path, or have a trend or a strong cycle. "
                + self._other_kind("path")
            )
        if too_smooth:
            return "The series is smoother than any fractional path, as averaged data can be."
        if self.form.kind == "noise":
            return "The series may have been differenced once too often."
        return "The series may be noise about a level or a trend. " + self._other_kind("noise")

    def _other_kind(self, kind: str) -> str:
        how = "detected" if self.detected else "taken"
        return f"It was {how} as {self.form.kind}, and `kind` {kind} may suit it."


def _removed(form: Form, fit: RobustFit) -> Floats | None:
    """The seasons and any shift or bend, on the straight trend of what is left."""
    pattern = fit.seasons.pattern + fit.explained
    if not pattern.any():
        return None
    times, values = form.record.observed()
    level = np.polyval(np.polyfit(times, values - pattern, 1), times)
    observed = ~np.isnan(form.values)
    removed = np.full(len(observed), np.nan)
    own = form.values[observed]
    removed[observed] = own + np.ptp(own) * (pattern + level - values)
    return removed


def _analysed(form: Form, removed: Floats | None = None) -> pd.DataFrame:
    name = "value" if form.series.name in (None, "removed") else form.series.name
    table = pd.DataFrame({name: form.values, "removed": np.nan if removed is None else removed})
    table = table.set_axis(form.series.index)
    return table if form.times is None else table.dropna(subset=[name])


def prepare_series(
    values: ArrayLike,
    *,
    kind: str | None = None,
    logarithms: bool = False,
    spacing: str = "time",
    outliers: str = "ask",
    missing: Missing = None,
    robust: bool = True,
) -> PreparedSeries:
    prepared = prepare(values, spacing=spacing, missing=missing)
    zeros = prepared.values[:, 0] == 0
    if kind == "variance" and 0 < zeros.sum() <= _MOST_ZEROS * len(zeros):
        prepared = prepared.masked(zeros, f"Variances of zero ({zeros.sum():,}) were left out.")
    settle = partial(_settled, kind=kind, logarithms=logarithms, robust=robust)
    if outliers == "keep" or not (flags := _outliers(prepared, kind, logarithms)).any():
        return settle(prepared)
    named = name_rows(prepared, flags)
    without = settle(prepared.masked(flags, f"Outliers were left out: {named}."))
    if outliers == "drop":
        return without
    series, times, notes = on_grid(prepared)
    form = Form(series, without.form.kind, without.form.logarithms, times)
    records = without.form.record, form.record
    with suppress(BoundaryError):
        clean, kept = map(METHODS[DEFAULT_METHOD], records)
        reach = (clean.high - clean.low) / 2
        if abs(kept.hurst - clean.hurst) < reach and kept.high - kept.low < 3 * reach:
            return PreparedSeries(form, (*notes, *record_notes(form.record)), kind is None)
    hurst = without.estimate(model="robust" if robust else "pure").hurst
    raise InputError(
        f"H hinges on values far from their neighbours ({named}); without them it is "
        f"{hurst:.2f}. Set `outliers` to drop if they are errors, or to keep if they are real."
    )


def _outliers(prepared: Prepared, kind: str | None, logarithms: bool) -> np.ndarray:
    values = prepared.values[:, 0]
    in_logs = (logarithms or kind not in ("noise", "path")) and not np.any(values <= 0)
    return outliers_of(prepared, log=in_logs, spiky=kind != "prices", at_end=True)[:, 0]


def _settled(
    prepared: Prepared, kind: str | None, logarithms: bool, robust: bool
) -> PreparedSeries:
    series, times, notes = on_grid(prepared)
    if kind is None:
        form = detect_kind(series, times, logarithms=logarithms, robust=robust)
    else:
        form = Form(series, kind, logarithms or kind in ("prices", "variance"), times)
    notes += record_notes(form.record)
    if times is not None:
        notes.append(
            "The times are uneven. A step is their median interval, and each value was taken at "
            + ("its own time." if form.record.is_path else "the nearest free step.")
        )
    if kind is not None:
        notes += check_kind(form, robust=robust)
    values = series.to_numpy()
    could_take_logs = robust and not form.logarithms and not np.any(values <= 0)
    if could_take_logs and gain_from_logarithms(values) > PROPORTIONAL * len(values):
        notes.append("The changes grow with the level. `logarithms` may suit the series better.")
    return PreparedSeries(form, tuple(notes), detected=kind is None)


def _by_short_route(
    values: ArrayLike, kind: str | None, method: str, spacing: str
) -> HurstEstimate | None:
    series = plain_series(values, kind, spacing)
    if not series or not (plain := plain_estimate(series.values, kind, method)):
        return None
    interval, found = plain
    table = partial(_table_by_general_route, series, found, method, spacing)
    return HurstEstimate(
        *interval,
        kind=found,
        method=method,
        points=len(series.values),
        fits_model=True,
        notes=series.notes,
        logarithms=found == "prices",
        detected=kind is None,
        _analysed=partial(table, "analysed"),
        _spectrum=partial(table, "spectrum"),
    )


def _table_by_general_route(
    plain: PlainSeries, kind: str, method: str, spacing: str, name: str
) -> pd.DataFrame:
    series = pd.Series(plain.values, plain.labels, name=plain.name)
    prepared = prepare_series(series, kind=kind, spacing=spacing, outliers="keep", robust=False)
    return getattr(prepared.estimate(method), name)


def estimate_hurst(
    values: ArrayLike,
    *,
    kind: str | None = None,
    model: str = "robust",
    method: str = DEFAULT_METHOD,
    logarithms: bool = False,
    spacing: str = "time",
    outliers: str = "ask",
    missing: Missing = None,
    compare: bool = False,
    over_time: bool = False,
) -> HurstEstimate:
    """Estimate the Hurst exponent H of one series. Its units and mean do not matter.

    Parameters
    ----------
    values
        At least 32 values, with NaN where one is missing. A Series' times may be uneven.
    kind
        "noise" (returns, or values about a fixed level), "path" (their running total), "prices"
        (a path once the logarithm is taken) or "variance" (a realised variance, whose logarithm
        is a path that was averaged over each step and measured with error). Left out, it is
        detected where the data leave no doubt, and asked for otherwise.
    model
        "robust" averages over measurement noise, rounding, blur, short memory, a trend and shifts
        in level, and removes seasons. "pure" assumes fractional noise and nothing else.
    method
        "bayes" is the posterior median. The others always assume pure fractional noise: "exact"
        (maximum likelihood), "whittle", "moments", "ratio", "dfa" and "rs".
    logarithms
        Analyse the logarithms of noise or of a path.
    spacing
        "time" places a pandas Series by its index, so that absent rows are gaps. "rows" takes
        the rows as evenly spaced.
    outliers
        What to do if a few outliers decide H: "ask" (raise), "keep" or "drop" them.
    missing
        The numbers that stand for a missing value, or "none". Left out, codes such as -9999 do.
    compare, over_time
        Also give every method's estimate, as `.methods`, or H over time, as `.over_time`.

    Raises
    ------
    ValueError
        If the values are unusable, contradict `kind`, or ask for an H outside (0, 1).

    Examples
    --------
    >>> from noisefit import fbm
    >>> found = estimate_hurst(fbm(2000, 0.7, seed=1)[0])
    >>> found.kind, found.low < 0.7 < found.high
    ('path', True)
    """
    one_of("method", method, METHODS)
    one_of("model", model, MODELS)
    one_of("spacing", spacing, SPACINGS)
    one_of("outliers", outliers, OUTLIERS)
    if kind is not None:
        one_of("kind", kind, KINDS)
    asks_more = logarithms or compare or over_time or missing is not None or kind == "variance"
    may_be_plain = method in PLAIN_METHODS and not asks_more
    if may_be_plain and (found := _by_short_route(values, kind, method, spacing)):
        return found
    robust = model == "robust" and method == DEFAULT_METHOD
    prepared = prepare_series(
        values,
        kind=kind,
        logarithms=logarithms,
        spacing=spacing,
        outliers=outliers,
        missing=missing,
        robust=robust,
    )
    found = prepared.estimate(method, model)
    if compare:
        found = replace(found, methods=prepared.compare_methods(model))
    if over_time:
        try:
            found = replace(found, over_time=prepared.over_time(model))
        except InputError as error:
            found = replace(found, notes=(*found.notes, f"Not estimated over time. {error}"))
    return found
