"""What the default model found besides H, as figures and in plain words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.wording import listed, time_label
from noisefit.fractional.hurst.contrasts import Contrasts
from noisefit.fractional.hurst.families import Family
from noisefit.fractional.hurst.kind import Form
from noisefit.fractional.hurst.posterior import Posterior
from noisefit.fractional.hurst.robust import RobustFit, fit_robust, series_contrasts
from noisefit.fractional.hurst.seasons import periods

PROBABLE, CERTAIN = 0.8, 0.97
_CALENDAR_DAYS = {"a day": 1.0, "a week": 7.0, "a year": 365.25}
_FEWEST_IN_BAND, _SHOWN_BANDS = 3, 28
_NAMED_SHIFTS = 8


class Findings(NamedTuple):
    noise: float
    seasons: tuple[float, ...]
    probabilities: dict[str, float]
    sentences: tuple[str, ...]


def family_findings(
    posterior: Posterior, families: Sequence[Family], noise: Floats, unit: str = "step"
) -> tuple[dict[str, float], list[str]]:
    """Probabilities and sentences on noise, blur and short memory. `noise` is each model's sd."""
    models = posterior.models
    holds = {
        "noise": models.noise > 0,
        "blur": np.array([family.shape.exposure > 0 for family in families])[models.family],
        "persistence": models.persistence > 0,
        "reversion": models.reversion < 1,
    }
    chances = {name: posterior.probability(rows) for name, rows in holds.items()}
    sentences = []
    if chances["noise"] > PROBABLE:
        size, low, high = posterior.interval(noise, holds["noise"])
        share = posterior.interval(models.noise, holds["noise"])[0]
        of = "a step" if families[0].shape.is_path else "the noise beneath it"
        sentences.append(
            f"Measurement noise{hedge(chances['noise'])}, with a standard deviation of {size:.3g} "
            f"({low:.3g} to {high:.3g}), or {share:.2g} times that of {of}."
        )
    elif (most := posterior.interval(noise)[2]) > 0:
        sentences.append(f"No clear measurement noise. Its standard deviation is below {most:.2g}.")
    else:
        sentences.append("No measurement noise.")
    if chances["blur"] > PROBABLE and any(not family.shape.exposure for family in families):
        sentences.append(f"Blur{hedge(chances['blur'])}: each value is an average over its {unit}.")
    for name, what in {
        "persistence": "Short memory{}: each change is carried on" if families[0].shape.is_path
        else "Short memory{}: each value is carried on",
        "reversion": "Mean reversion{}: a departure from the level lasts",
    }.items():  # fmt: skip
        if chances[name] > PROBABLE:
            phi = min(posterior.interval(getattr(models, name), holds[name])[0], 1 - 1e-9)
            sentences.append(
                f"{what.format(hedge(chances[name]))} for about {-1 / np.log(phi):.3g} {unit}s, "
                f"like an AR(1) with a coefficient of {phi:.3g}."
            )
    return chances, sentences


def hedge(probability: float) -> str:
    return "" if probability > CERTAIN else f" ({probability:.0%} probable)"


def series_findings(form: Form, fit: RobustFit) -> Findings:
    size, posterior = _unit(form), fit.posterior
    noise = size * posterior.models.noise * np.sqrt(fit.scales(posterior.models))
    chances, sentences = family_findings(posterior, fit.families, noise)
    typical = posterior.interval(noise)[0]
    if chances["noise"] > PROBABLE and (rounding := _rounding(form, typical)):
        sentences[0] += rounding
    labels = form.series.index[form.series.notna().to_numpy()]
    chances |= {"shift": float(fit.shift.probability), "bend": float(fit.bend.probability)}
    if chances["shift"] > PROBABLE:
        what, at = ("A jump", "at") if form.record.is_path else ("A shift in level", "near")
        shifts = [
            f"{size * rise:+.3g} {at} {time_label(labels[row])}"
            for row, rise in sorted(zip(fit.shift.rows, fit.shift.sizes, strict=True))
        ]
        what = f"{len(shifts)} shifts in level" if len(shifts) > 1 else what
        sentences.append(f"{what}{hedge(chances['shift'])}, by {listed(shifts, _NAMED_SHIFTS)}.")
    elif chances["bend"] > PROBABLE:
        sentences.append(f"A trend that bends{hedge(chances['bend'])}.")
    elif not form.record.is_path and (rise := _trend(fit)):
        sentences.append(f"A trend, of {size * rise:+.3g} from the first value to the last.")
    seasons = periods(fit.seasons, np.ptp(fit.contrasts.times))
    if seasons:
        named = [_period(period, labels, np.ptp(fit.contrasts.times)) for period in seasons]
        sentences.append(
            f"{'A season' if len(named) == 1 else 'Seasons'} of {listed(named, 3)}, removed "
            f"beforehand. The pattern spans {size * np.ptp(fit.seasons.pattern):.3g}."
        )
    return Findings(typical, tuple(seasons), chances, tuple(sentences))


def _unit(form: Form) -> float:
    """Of the record, in the units of the values that were analysed."""
    halves = form.values / 2
    return float(2 * (np.nanmax(halves) - np.nanmin(halves)))


def _rounding(form: Form, noise: float) -> str:
    """Words on rounding, if the values lie on a lattice coarse enough to matter."""
    values = form.series.dropna().to_numpy()[:10_000]
    gaps = np.diff(np.unique(values))
    tick = gaps[gaps > 1e-9 * gaps.max()].min()
    error = tick / np.sqrt(12) * (np.sqrt(np.mean(values**-2.0)) if form.logarithms else 1)
    if error < noise / 3 or np.abs(gaps / tick - np.rint(gaps / tick)).max() > 0.01:
        return ""
    return f" Rounding to {tick:.3g} alone gives {error:.2g}."


def _trend(fit: RobustFit) -> float:
    """The rise of a straight line through noise, or 0 if the model's own wander could give it."""
    times, best = fit.contrasts.times, fit.posterior.best
    span, hurst, phi = np.ptp(times), best.hurst[0], best.persistence[0]
    centred = (times - times.mean()) / span
    rise = centred @ (fit.deseasoned - fit.explained) / (centred @ centred)
    # The rise is close to twice the difference between the halves' means, each a sum of noise.
    halves = (4 - 4**hurst) * (span / 2) ** (2 * hurst - 2) * (1 + phi) / (1 - phi)
    variance = (
        4 * fit.scales(best)[0] * (halves * span / len(times) + 4 * best.noise[0] ** 2 / span)
    )
    return float(rise) if rise**2 > 3.5**2 * variance else 0.0


def _period(steps: float, labels: pd.Index, span: float) -> str:
    if isinstance(labels, pd.DatetimeIndex):
        days = steps * (labels[-1] - labels[0]) / pd.Timedelta(days=1) / span
        for name, length in _CALENDAR_DAYS.items():
            if abs(days / length - 1) < 0.05:
                return f"{name} ({steps:.4g} steps)"
    return f"{steps:.4g} steps"


def series_spectrum(form: Form, hurst: float | None, *, robust: bool) -> pd.DataFrame:
    """The evidence for pure fractional noise with this H, and for the `robust` fit."""
    if not robust:
        contrasts = series_contrasts(form.record, form.families)
        squares = contrasts.sums(contrasts.of(form.record.observed()[1][None])[0] ** 2)
        counts, curves = contrasts.counts, {}
    else:
        fit = fit_robust(form.record, form.families)
        contrasts, squares, best = fit.contrasts, fit.squares, fit.posterior.best
        counts = contrasts.counts - fit.seasons.lost
        floor = fit.scales(best) * best.noise**2 * contrasts.white
        curves = {"fitted": fit.variances, "noise": floor}
    if hurst is not None:
        shape = form.families[0].shape._replace(exposure=0.0)
        pure = contrasts.variances(shape, np.array([hurst]))[0]
        curves["pure"] = pure * np.sum(squares / pure) / counts.sum()
    return spectrum_table(contrasts, squares, counts, curves, form.record.is_path, _unit(form))


def spectrum_table(
    contrasts: Contrasts,
    squares: Floats,
    counts: Floats,
    curves: dict[str, Floats],
    is_path: bool,
    unit: float,
) -> pd.DataFrame:
    """Mean squares and model variances by frequency, in cycles a step. A path's are its steps'."""
    root = np.sqrt(contrasts.frequency) / 2
    frequency = np.arcsin(root) / np.pi if root.max() <= 1 else root / np.pi
    edges = np.geomspace(frequency.min(), frequency.max() * 1.001, _SHOWN_BANDS)
    band = np.searchsorted(edges, frequency, side="right")
    # Bands that hold too few contrasts join the next.
    ends = np.cumsum(np.bincount(band, counts)) // _FEWEST_IN_BAND
    band = np.unique(np.r_[0, ends[:-1]][band], return_inverse=True)[1]
    with np.errstate(over="ignore", invalid="ignore"):
        gain = np.square(unit) * (contrasts.frequency if is_path else 1)
        totals = np.bincount(band, counts)
        columns: dict[str, Any] = {"observed": np.bincount(band, squares * gain) / totals}
        for name, variances in curves.items():
            columns[name] = np.bincount(band, counts * variances * gain) / totals
    centres = np.exp(np.bincount(band, counts * np.log(frequency)) / totals)
    return pd.DataFrame(columns | {"dof": totals}, pd.Index(centres, name="frequency"))
