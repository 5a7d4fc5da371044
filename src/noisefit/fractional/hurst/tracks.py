"""Anomalous diffusion: the Hurst exponent that particle tracks share, and each track's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import fft
from scipy.special import ndtri

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats
from noisefit.core.checks import one_of, positive_number
from noisefit.core.errors import InputError
from noisefit.core.wording import counted
from noisefit.fractional.hurst.families import PATH, Family, Models, for_tracks, memory_gain
from noisefit.fractional.hurst.findings import PROBABLE, family_findings, hedge, spectrum_table
from noisefit.fractional.hurst.posterior import Posterior, Quantiles, quantiles, scattered
from noisefit.fractional.hurst.record import MODELS, Interval
from noisefit.fractional.hurst.result import interval_lines
from noisefit.fractional.hurst.track_fit import GRID, TrackFit, fit_tracks
from noisefit.fractional.hurst.track_noise import OwnNoise
from noisefit.fractional.hurst.track_table import TrackTable, track_table
from noisefit.fractional.hurst.track_walls import FEWEST_FOR_WALLS, fit_walls

_MOST_LAGS, _FITTED_LAGS, _LEAST_SHARE_OF_PAIRS = 50, 4, 0.25
_PRINTED_TRACKS, _DRAWN_TRACKS = 8, 60
_FLOW = 4.0  # standard errors
_DRAWS = 256


@dataclass(frozen=True, eq=False, repr=False)
class TrackEstimate(Result):
    """The pooled H with its 95% interval. The mean squared displacement (MSD) grows as t^alpha.

    Attributes
    ----------
    noise
        The localisation error's standard deviation along one axis, in the positions' unit.
    diffusion
        The tracks' mean D, for an MSD of 2 D t^alpha along each axis, in the units given.
    differ, p_value, spread
        Whether the tracks' exponents differ by more than chance. If so, `hurst` is their mean, and
        `spread` their standard deviation.
    tracks
        A row for each: `points`, its own `hurst`, `low`, `high` and `alpha`, its `diffusion` at
        the pooled H, and a `refusal` if it was left out.
    msd, msd_alpha
        By lag, the `observed` and `fitted` MSD and the `noise` in it; and the usual estimate, the
        slope of the first four lags on logarithmic axes, which noise and blur bias.
    """

    hurst: float
    low: float
    high: float
    noise: float
    noise_low: float
    noise_high: float
    diffusion: float
    diffusion_low: float
    diffusion_high: float
    differ: bool
    p_value: float
    spread: float
    msd_alpha: float
    model: str
    dimensions: int
    points: int
    frame_interval: float
    probabilities: dict[str, float]
    findings: tuple[str, ...]
    notes: tuple[str, ...]
    tracks: pd.DataFrame
    msd: pd.DataFrame
    spectrum: pd.DataFrame
    examples: tuple[Floats, ...]  # a few tracks from their start, as (points, 1 + dimensions)

    @property
    def alpha(self) -> float:
        return 2 * self.hurst

    @property
    def meaning(self) -> str:
        start = "On average the" if self.differ else "The"
        if self.high < 0.5:
            return f"{start} motion is subdiffusive: moves tend to reverse."
        if self.low > 0.5:
            return f"{start} motion is superdiffusive: moves tend to continue."
        return f"{start} motion is not distinguishable from normal diffusion."

    def sections(self) -> list[Section]:
        used = self.tracks[self.tracks["refusal"].isna()]
        longest = used.nlargest(_PRINTED_TRACKS, "points").rename(index=_printable)
        title = "Each track" if len(used) <= _PRINTED_TRACKS else "The longest tracks"
        lines = list(interval_lines(longest)) if len(used) > 1 else []
        return [
            Section("Hurst exponent of the tracks", list(self._verdict(len(used)))),
            Section("Found, and allowed for", self.findings),
            Section("Notes", self.notes),
            Section(f"{title}, with 95% intervals", lines, is_table=True),
        ]

    def _verdict(self, count: int) -> Iterator[str]:
        yield f"H = {self.hurst:.3f}, with a 95% interval from {self.low:.3f} to {self.high:.3f}."
        yield f"alpha = 2H = {self.alpha:.2f} ({2 * self.low:.2f} to {2 * self.high:.2f})."
        yield self.meaning
        yield (
            f"The diffusion coefficient is {self.diffusion:.3g} ({self.diffusion_low:.3g} to "
            f"{self.diffusion_high:.3g}) length² / time^alpha, where a frame lasts "
            f"{self.frame_interval:.4g}."
        )
        if self.differ:
            yield (
                f"The tracks differ by more than chance: H has a standard deviation of "
                f"{self.spread:.2f} among them. The figure above is their mean, and its interval "
                "allows for that."
            )
        elif count > 1:
            yield "The tracks' exponents do not clearly differ."
        if np.isfinite(self.msd_alpha):
            yield f"A fit to the mean squared displacement gives alpha = {self.msd_alpha:.2f}."
        yield (
            f"From {counted(count, 'track')} with {self.points:,} points in "
            f"{counted(self.dimensions, 'dimension')}."
        )


def _printable(label: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(label))[:40]


def estimate_hurst_tracks(
    tracks: Any,
    *,
    model: str = "robust",
    frame_interval: float | None = None,
    exposure: float | None = None,
) -> TrackEstimate:
    """Estimate the anomalous diffusion of particle tracks, with localisation error allowed for.

    Parameters
    ----------
    tracks
        A list or dict of `(points,)` or `(points, dimensions)` arrays with NaN at missed frames, or
        a table by (track, time) with a column for each of one to three coordinates. Tracks may
        differ in length and in speed. Those of fewer than five points are left out.
    model
        "robust" averages over localisation error, motion blur, drift, persistence and
        confinement. "pure" assumes fractional Brownian motion and nothing else.
    frame_interval
        The time between frames, which sets the unit of the diffusion coefficient. Left out, it
        is a table's own (in seconds, for dates), or 1.
    exposure
        The share of each frame for which the shutter is open, from 0 to 1, if it is known.

    Examples
    --------
    >>> from noisefit import fbm
    >>> found = estimate_hurst_tracks(list(fbm(20, 0.3, paths=200, seed=1)))
    >>> found.low < 0.3 < found.high, len(found.tracks)
    (True, 200)
    """
    one_of("model", model, MODELS)
    if exposure is not None and exposure != 0 and positive_number("exposure", exposure) > 1:
        raise InputError(f"`exposure` is a share of the frame, from 0 to 1, not {exposure:g}.")
    if frame_interval is not None:
        positive_number("frame_interval", frame_interval)
    table = track_table(tracks, clean=model == "robust")
    interval = frame_interval or table.interval
    families = for_tracks(exposure, walls=len(table.runs) >= FEWEST_FOR_WALLS)
    if model == "pure":
        families = (Family(1.0, PATH._replace(exposure=exposure or 0.0)),)
    flow = _remove_flow(table, interval) if model == "robust" else []
    fit = fit_tracks(table, families)
    pooled = _pooled(fit, interval)
    chances, findings = pooled.probabilities, [*flow, *pooled.findings]
    msd = _mean_squared_displacement(fit, pooled)
    first = np.log(msd["observed"].iloc[:_FITTED_LAGS] + 1e-300)
    msd_alpha = np.polyfit(np.log(first.index), first, 1)[0] if len(first) > 1 else np.nan
    with np.errstate(over="ignore"):
        msd[["observed", "fitted", "noise"]] *= np.square(table.size)
    examples = table.runs[:: -(-len(table.runs) // _DRAWN_TRACKS)]
    with_times = np.vstack([table.times * interval, table.positions * table.size]).T
    return TrackEstimate(
        *pooled.hurst,
        *pooled.noise,
        *pooled.diffusion,
        differ=pooled.spread > 0,
        p_value=pooled.p_value,
        spread=pooled.spread,
        msd_alpha=float(msd_alpha),
        model=model,
        dimensions=len(table.positions),
        points=len(table.times),
        frame_interval=interval,
        probabilities=chances,
        findings=tuple(findings) if model == "robust" else (),
        notes=table.notes,
        tracks=_rows(fit, pooled, interval),
        msd=msd.set_axis(msd.index * interval),
        spectrum=_spectrum(fit, pooled),
        examples=tuple(with_times[run].copy() for run in examples),
    )


def _remove_flow(table: TrackTable, interval: float) -> list[str]:
    """A velocity that all tracks share is the stage's or the medium's. It is taken out in place."""
    ends = np.array([run.stop - 1 for run in table.runs])
    moves, durations = table.positions[:, ends], table.times[ends]
    velocity = moves.sum(axis=1) / durations.sum()
    error = np.linalg.norm(moves - np.outer(velocity, durations), axis=1) / durations.sum()
    if len(ends) < 10 or np.all(np.abs(velocity) <= _FLOW * error):
        return []
    table.positions[:] -= np.outer(velocity, table.times)
    speeds = ", ".join(f"{value:.3g}" for value in velocity * table.size / interval)
    return [f"A flow that all tracks share, with a velocity of ({speeds}), removed beforehand."]


class _Pooled(NamedTuple):
    hurst: Quantiles
    noise: Quantiles
    diffusion: Quantiles
    p_value: float
    spread: float
    model: Models  # the one that the plots show
    by_speed: tuple[Models, Floats] | None  # in its place, where the rate follows the speed
    densities: Floats  # (tracks, GRID), of each track's own H
    scales: Floats  # of each track, at the pooled H
    probabilities: dict[str, float]
    findings: list[str]


def _pooled(fit: TrackFit, interval: float) -> _Pooled:
    size, is_noisy = fit.table.size, any(family.noise for family in fit.families)
    # Unequal errors pass for unequal speeds or exponents, and those for more noise.
    shared = None if is_noisy and fit.scales_differ else fit.variation()
    pooling = OwnNoise(fit) if shared is None or (is_noisy and shared.spread) else shared
    own = pooling if isinstance(pooling, OwnNoise) else None
    posterior, p_value, spread = pooling.posterior, pooling.p_value, pooling.spread
    by_speed = None
    scales, walls = (own.scales, fit_walls(fit, spread > 0)) if own else (np.empty(0), None)
    if walls:
        posterior, scales = walls.averaged(posterior, scales)
    models, hurst = posterior.models, posterior.interval(posterior.models.hurst)
    noise = size * np.sqrt(fit.noise_variance(models))
    chances, findings = family_findings(posterior, fit.families, noise, "frame")
    chances["drift"] = posterior.probability(models.drift > 0)
    if chances["drift"] > PROBABLE:
        findings.append(f"Directed motion{hedge(chances['drift'])}: each track has its own drift.")
    chances["walls"] = posterior.probability(models.walls)
    if chances["walls"] > PROBABLE:
        findings.append(
            f"Walls{hedge(chances['walls'])}: the tracks are confined, and H and the diffusion "
            "coefficient describe their motion in between."
        )
    if own:
        findings.append(
            "Tracks that are not alike, so each was allowed a localisation error of its own. The "
            "noise is their root mean square, in which the fastest tracks count less."
        )
        diffusion = posterior.interval(_diffusion(scales, models.hurst, size, interval))
        if walls and walls.probability > 0.5:
            each, p_value, spread = walls.each_track(hurst[0])
            by_speed = walls.by_speed()
        else:
            each = own.each_track(hurst[0])
        fit.sort_into_classes(posterior.best)  # for the plots
    else:
        diffusion = _mean_diffusion(fit, posterior, interval)
        each = _each_track(fit, posterior, hurst[0])
    figures = hurst, posterior.interval(noise), diffusion, p_value, spread
    return _Pooled(*figures, posterior.best, by_speed, *each, chances, findings)


def _mean_diffusion(fit: TrackFit, posterior: Posterior, interval: float) -> Quantiles:
    draws = posterior.draws(_DRAWS)
    scales = fit.classes.profile(*fit.parts(draws))[1] @ fit.shares.mean(axis=0)
    scores = ndtri(scattered(_DRAWS).clip(0.5 / _DRAWS))
    scales = scales * np.exp(scores * _scale_error(fit, posterior.best))
    return quantiles(_diffusion(scales, draws.hurst, fit.table.size, interval), np.ones(_DRAWS))


def _each_track(fit: TrackFit, posterior: Posterior, hurst: float) -> tuple[Floats, Floats]:
    """The density of each track's H and its scale, with the noise that all of them show."""
    count = int(np.clip(2000 // len(fit.shares), 1, 12))
    typical = posterior.draws(count) if count > 1 else posterior.best
    density = np.zeros((len(fit.shares), len(GRID)))
    for number in range(count):
        logs = fit.curves(typical.take(slice(number, number + 1)))
        own = np.exp(logs - logs.max(axis=1, keepdims=True))
        density += own / own.sum(axis=1, keepdims=True)
    model = posterior.best._replace(hurst=np.array([hurst]))
    return density, fit.units.profile(*fit.parts(model))[1][0]


def _diffusion(scales: Floats, hurst: Floats | float, size: float, interval: float) -> Floats:
    with np.errstate(over="ignore"):
        return scales * np.square(size) / (2 * interval ** (2 * hurst))


def _scale_error(fit: TrackFit, model: Models) -> float:
    """The relative standard error of the tracks' mean scale, at a given H and noise."""
    signal, floor = fit.parts(model)
    scales = fit.classes.profile(signal, floor)[1][0]
    information = np.vecdot(fit.classes.counts, (signal / (scales[:, None] * signal + floor)) ** 2)
    shares = fit.shares.mean(axis=0)
    within = 2 * fit.posterior.inflation * np.sum(shares**2 / information)
    between = shares @ (scales - shares @ scales) ** 2 / len(fit.shares)
    return float(min(np.sqrt(within + between) / (shares @ scales), 1.5))


def _rows(fit: TrackFit, pooled: _Pooled, interval: float) -> pd.DataFrame:
    density = pooled.densities
    mass = np.cumsum(density, axis=1) / density.sum(axis=1, keepdims=True)
    rows, columns = np.arange(len(mass)), {}
    for name, level in zip(Interval._fields, (0.5, 0.025, 0.975), strict=True):
        cell = np.argmax(mass >= level, axis=1)
        width = density[rows, cell] / density.sum(axis=1)
        columns[name] = (cell + 1 - (mass[rows, cell] - level) / width) / len(GRID)
    columns["diffusion"] = _diffusion(pooled.scales, pooled.hurst[0], fit.table.size, interval)
    if len(rows) == 1:
        columns = dict(zip(columns, np.array([*pooled.hurst, pooled.diffusion[0]]), strict=True))
    table = fit.table.rows.copy()
    for name, values in (columns | {"alpha": 2 * columns["hurst"]}).items():
        table[name] = np.nan
        table.loc[table["refusal"].isna(), name] = values
    return table[["points", "hurst", "low", "high", "alpha", "diffusion", "refusal"]]


def _mean_squared_displacement(fit: TrackFit, pooled: _Pooled) -> pd.DataFrame:
    """Over all pairs of points in all tracks, by their lag in whole frames."""
    table, model, size = fit.table, pooled.model, _MOST_LAGS + 2
    scales = (fit.shares @ fit.classes.profile(*fit.parts(model))[1][0])[table.track]
    pairs, squares, sizes = np.zeros((3, size))
    for rows in range(1, min(size, np.bincount(table.track).max())):
        lags = np.rint(table.times[rows:] - table.times[:-rows]).clip(0, size - 1).astype(int)
        lags *= table.track[rows:] == table.track[:-rows]
        moves = table.positions[:, rows:] - table.positions[:, :-rows]
        pairs += np.bincount(lags, minlength=size)
        squares += np.bincount(lags, np.einsum("dn,dn->n", moves, moves), size)
        sizes += np.bincount(lags, scales[rows:], size)
    lags = np.arange(1, size - 1)
    # The longest lags would show only the few tracks that last so long, which are the slow ones.
    lags = lags[pairs[lags] >= _LEAST_SHARE_OF_PAIRS * pairs[lags].max()]
    dimensions = len(table.positions)
    noise = 2 * dimensions * fit.noise_variance(model)[0]
    signal = dimensions * sizes[lags] / pairs[lags] * _variogram(fit, model)[lags]
    if pooled.by_speed:
        models, parts = pooled.by_speed
        each = [_variogram(fit, models.take(slice(k, k + 1)))[lags] for k in range(len(parts))]
        signal = dimensions * parts @ each
    columns = {"observed": squares[lags] / pairs[lags], "fitted": signal + noise, "noise": noise}
    return pd.DataFrame(columns | {"pairs": pairs[lags].astype(int)}, pd.Index(lags, name="lag"))


def _variogram(fit: TrackFit, model: Models, length: int = 2048) -> Floats:
    """The model's mean squared displacement along one axis, at unit scale and without noise."""
    lags = np.arange(length + 2.0)
    path = fit.families[model.family[0]].shape.covariance(lags, model.hurst[0])
    spectrum = fft.dct(-np.diff(np.r_[path[1], path], 2), type=1)
    frequency = 4 * np.sin(np.pi * lags[:-1] / (2 * length)) ** 2
    steps = fft.idct(spectrum * memory_gain(model, frequency + 1e-12)[0], type=1)
    return np.r_[0, np.cumsum(2 * np.cumsum(steps) - steps[0])] + (model.drift * lags) ** 2


def _spectrum(fit: TrackFit, pooled: _Pooled) -> pd.DataFrame:
    classes, (signal, floor) = fit.classes, fit.parts(pooled.model)
    counts = classes.counts.sum(axis=0)
    fitted = (classes.profile(signal, floor)[1] @ classes.counts / counts * signal + floor)[0]
    if pooled.by_speed:
        fitted = pooled.by_speed[1] @ fit.parts(pooled.by_speed[0])[0] + floor[0]
    curves = {"fitted": fitted, "noise": floor[0]}
    return spectrum_table(
        fit.contrasts, classes.squares.sum(axis=0), counts, curves, True, fit.table.size
    )
