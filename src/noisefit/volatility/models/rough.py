"""Rough volatility: fractional noise drives the log variance, which is seen through noise.

    h[t] = level + sum over j of g[j] (vol_of_vol e[t - 1 - j] + leverage z[t - 1 - j])
    return[t] = exp((h[t] + fast[t] + gap[t]) / 2) times a skewed Student shock
    log measure[t] = h[t] + echo[t] + log(1 + overlap z[t]^2) + tilt z[t] + season + Student noise

e is normal noise, and z is the return over exp(h / 2), levelled off at 4. g is the kernel of
fractional Brownian motion, averaged over each step and damped at the rate `reversion`. It is
written as a sum of five exponentials, so that five Ornstein-Uhlenbeck factors carry the whole
past.

`fast` and `echo` are exponential averages of past z: leverage that fades sooner than h does. `gap`
follows the slow drift between returns and their measure, which does not see the night.

The filter keeps a normal law for the factors. A day's data depend on their sum alone, so each
update is one integral over h, whose mean and variance then move all factors as in Kalman's filter.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from noisefit.core.arrays import Floats
from noisefit.core.compiled import compiled, compiled_with
from noisefit.core.simd import (
    LOG2_E,
    WIDTH,
    exp2,
    greatest,
    load,
    log2,
    spread,
    square_root,
    store,
    total,
    where_less,
)
from noisefit.volatility.models.base import History
from noisefit.volatility.models.likelihood import (
    SHOCK_PRIORS,
    LikelihoodModel,
    Parameter,
    ScaledShocks,
)
from noisefit.volatility.predictive import Components, Predictive, SkewT

RATES = np.array([0.0, 1 / 134, 1 / 13.4, 1 / 1.5, 1.09])  # for the least largest error
_FACTORS = len(RATES)
_LAGS = np.unique(np.geomspace(1, 501, 40).astype(int)) - 1
_EMPHASIS = (1.0 + _LAGS) ** 0.35  # about the inverse of a rough kernel: errors count as shares
_PROJECTION = np.linalg.pinv(np.exp(-np.outer(_LAGS, RATES)) * _EMPHASIS[:, None]) * _EMPHASIS
# The trapezoid rule over h, in sds of its forecast. A crash needs more room above than below.
_NODES = np.arange(-4.0, 8.0)
_MASS = np.exp(-(_NODES**2) / 2).sum()
_WEIGHTS = np.exp(-(_NODES**2) / 2) / _MASS
# A sharp measure needs closer nodes: at most this many sds of h given it, down to a least spacing.
_WIDEST_SPACING, _LEAST_SPACING = 1.6, 0.125
_LANES = np.arange(float(WIDTH))
_NEWS_LIMIT, _MEAN_NEWS, _NEWS_VARIANCE = 4.0, 0.72, 0.8
_GAP_DECAY = 0.995
_HIGHEST = 9.0  # of a forecast log variance, above the past's
# An origin holds the factors' means, then these, and last the factors' covariance.
_FAST, _GAP, _ECHO, _COVARIANCE = range(_FACTORS, _FACTORS + 4)
COLUMNS, PARTICLE_COLUMNS = _COVARIANCE + _FACTORS**2, _ECHO


def kernel(hurst: float, lags: int) -> Floats:
    """The moving-average weights of fractional Brownian motion's mean over each step.

    They are those of (1 + theta B) (1 - B)^-(H + 1/2) to 0.4%, and go as the lag to the power
    H - 1/2. Without theta, which stands for the averaging, an H of 0.1 would pass for 0.17.
    """
    steps, theta = np.arange(1, lags), 0.152 + 0.232 * hurst
    weights = np.cumprod(np.concatenate([[1.0], (steps + hurst - 0.5) / steps]))
    return np.concatenate([[1.0], weights[1:] + theta * weights[:-1]])


def loadings(hurst: float) -> Floats:
    """The weights with which exponentials at `RATES` come nearest to the kernel."""
    return _PROJECTION @ kernel(hurst, _LAGS[-1] + 1)[_LAGS]


class _Coefficients(NamedTuple):
    level: float
    vol_of_vol: float
    leverage: float = 0.0
    fast_leverage: float = 0.0
    fast_decay: float = 0.0
    gap_gain: float = 0.0
    ratio: float = 0.0
    overlap: float = 0.0
    tilt: float = 0.0
    echo_leverage: float = 0.0
    echo_size: float = 0.0
    echo_decay: float = 0.0
    noise: float = 1.0
    noise_dof: float = 10.0


class RoughProcess(ScaledShocks):
    """A particle holds the factors, `fast` and `gap`."""

    def __init__(self, p: Mapping[str, float], past: History) -> None:
        super().__init__(p, past)
        self.c = _Coefficients(**{name: p[name] for name in _Coefficients._fields if name in p})
        self.decays = np.exp(-RATES - p["reversion"])
        self.loadings = loadings(p["H"])

    def filter(self, history: History) -> Floats:
        return self._run(history, keep=True)[1]

    def log_scores(self, history: History) -> Floats:
        return self._run(history, keep=False)[0]

    def _run(self, history: History, keep: bool) -> tuple[Floats, Floats]:
        logs = np.full(len(history), np.nan)
        if self.past.has_measures:
            logs = history.log_measures - self.past.measure_levels[history.seasons]
        shocks = [self.shock, SkewT(self.c.noise_dof)]
        laws = np.array([[one.dof, one.skew, *one.constants] for one in shocks])
        returns = (history.returns - self.mean) / self.unit
        return _filter(returns, logs, self.c, self.decays, self.loadings, laws, keep)

    def log_variance(self, origins: Floats) -> tuple[Floats, Floats]:
        return np.log(self.variance(origins[:, :_ECHO])), origins[:, _COVARIANCE:].sum(axis=1)

    def predictive(self, origins: Floats) -> Predictive:
        mean, variance = self.log_variance(origins)
        scales = np.exp((mean[:, None] + np.sqrt(variance)[:, None] * _NODES) / 2)
        return Predictive((Components(_WEIGHTS, self.mean, scales, self.shock),))

    def particles(self, origins: Floats, count: int, rng: np.random.Generator) -> Floats:
        values, vectors = np.linalg.eigh(origins[:, _COVARIANCE:].reshape(-1, _FACTORS, _FACTORS))
        roots = vectors * np.sqrt(np.maximum(values, 0))[:, None]
        noise = roots @ rng.standard_normal((len(origins), _FACTORS, count))
        columns = np.repeat(origins[:, :_ECHO].T, count, axis=1)
        columns[:_FACTORS] += np.concatenate(noise, axis=1)
        return columns.T

    def variance(self, particles: Floats) -> Floats:
        return self.unit**2 * np.exp(np.minimum(self.c.level + particles.sum(axis=1), _HIGHEST))

    def advance(self, particles: Floats, returns: Any, rng: np.random.Generator) -> Floats:
        c, h = self.c, self.c.level + particles[:, :_FACTORS].sum(axis=1)
        news = _news((returns - self.mean) / self.unit * np.exp(-h / 2))
        shock = c.leverage * news + c.vol_of_vol * rng.standard_normal(len(news))
        columns = particles.T * np.array([*self.decays, c.fast_decay, _GAP_DECAY])[:, None]
        columns[:_FACTORS] += self.loadings[:, None] * shock
        columns[_FAST] += c.fast_leverage * news
        return columns.T

    def measure_forecast(self, history: History, days: int) -> Floats | None:
        """The filter's forecast, times a factor that a regression on the past gives.

        The filter follows the log and takes a spike for noise, but spikes lift the mean after them.
        """
        if not self.past.has_measures:
            return None
        shape, regressors = self._measure_terms(self.past, days)
        ratios = self.past.mean_measures(days) / shape
        known = np.isfinite(ratios)
        if known.sum() < 30:
            return None
        slopes = _gamma_regression(regressors[known], ratios[known])
        shape, regressors = self._measure_terms(history, days)
        return shape * np.exp(regressors @ slopes)

    def _measure_terms(self, history: History, days: int) -> tuple[Floats, Floats]:
        """The filter's forecast, and regressors: 1, the last rise above it, and recent errors."""
        origins = self.filter(history)
        errors = np.log(history.measures / self._mean_measure(origins, history, 1))
        errors = np.concatenate([[0.0], np.nan_to_num(errors)])
        recent = np.convolve(np.expm1(errors), 0.2 * 0.8 ** np.arange(40))[: len(errors)]
        shape = self._mean_measure(origins, history, days)
        regressors = [np.ones(len(errors)), np.maximum(errors, 0), np.log1p(recent)]
        return shape, np.column_stack(regressors)[: len(shape)]

    def _mean_measure(self, origins: Floats, history: History, days: int) -> Floats:
        """Over the `days` steps from each on, as if the log measure were normal."""
        c, ahead = self.c, np.arange(days)
        origins = origins[: max(len(history) - days + 1, 0)]
        powers, echoes = self.decays ** ahead[:, None], c.echo_decay**ahead
        mean = c.level + c.ratio + origins[:, :_FACTORS] @ powers.T + origins[:, [_ECHO]] * echoes
        pairs = (powers[:, :, None] * powers[:, None, :]).reshape(days, -1)
        response = powers @ self.loadings
        added = _NEWS_VARIANCE * (c.leverage * response + c.echo_leverage * echoes) ** 2
        added += (c.vol_of_vol * response) ** 2
        variance = origins[:, _COVARIANCE:] @ pairs.T + np.cumsum(added) - added
        seasons = history.seasons[np.arange(len(origins))[:, None] + ahead]
        return np.exp(mean + variance / 2 + self.past.measure_levels[seasons]).mean(axis=1)


class Rough(LikelihoodModel):
    """Its parameters are those that the data can inform: returns, measures, or both."""

    process = RoughProcess
    # Importance sampling fails in all 18 dimensions, and these only tie the measure to the return.
    nuisance: tuple[str, ...] = ("noise_dof", "ratio", "overlap", "tilt", "gap_gain")
    nuisance += ("echo_leverage", "echo_size", "echo_decay")

    def priors(self) -> dict[str, Parameter]:
        priors = {
            "H": Parameter(-1.1, 1.3, 0.0, 1.0),
            "level": Parameter(-0.3, 1.0),
            "reversion": Parameter(-5.5, 1.5, 0.0, 1.0),
            "vol_of_vol": Parameter(-1.6, 0.8, 0.0, 1.5),
        }
        if self.past.has_returns:
            priors |= {
                "leverage": Parameter(0.0, 0.1),
                "fast_leverage": Parameter(0.0, 0.1),
                "fast_decay": Parameter(2.0, 0.7, 0.0, 1.0),
                **SHOCK_PRIORS,
                "dof": Parameter(-3.0, 0.6, 2.5, 120.0),
            }
        if self.past.has_measures:
            # More noise or faster reversion passes for a higher H, so neither may be presumed.
            priors["reversion"] = Parameter(-7.5, 2.5, 0.0, 1.0)
            priors["noise"] = Parameter(-1.3, 1.2, 0.02)
            priors["noise_dof"] = Parameter(-2.5, 1.0, 3.0, 120.0)
        if self.past.has_measures and self.past.has_returns:
            priors |= {
                "ratio": Parameter(0.0, 1.0),
                "overlap": Parameter(-2.0, 1.0, 0.0),
                "tilt": Parameter(0.0, 0.2),
                "echo_leverage": Parameter(0.0, 0.1),
                "echo_size": Parameter(0.0, 0.1),
                "echo_decay": Parameter(2.0, 0.7, 0.0, 1.0),
                "gap_gain": Parameter(-4.0, 1.0, 0.0, 0.2),
            }
        return priors


def _gamma_regression(regressors: Floats, values: Floats) -> Floats:
    """The slopes of a log mean that minimise QLIKE. All but the first are shrunk a little."""
    ridge = np.diag([0.0] + [30.0] * (regressors.shape[1] - 1))
    slopes = np.zeros(len(ridge))
    slopes[0] = math.log(values.mean())
    for _ in range(8):
        ratios = values * np.exp(-regressors @ slopes)
        curvature = (regressors.T * np.maximum(ratios, 0.5)) @ regressors + ridge
        slopes += np.linalg.solve(curvature, regressors.T @ (ratios - 1) - ridge @ slopes)
    return slopes


@register_jitable
def _news(z: Any) -> Any:
    return z / np.sqrt(1 + z * z / _NEWS_LIMIT**2)


@compiled_with(inline="always")
def _integrate(
    r: float, y: float, sd: float, own: float, c: _Coefficients, laws: Floats, terms: Floats
) -> tuple[float, float, float]:
    """The log-likelihood of one day, and the mean and variance of h after it, in its sds before.

    `r` and `y` are relative to the forecast of h, and `own` is the log variance that only the
    return has. A row of `laws` is a `SkewT`'s dof, skew, a, b and c, whose constant factor is left
    out. `terms` is scratch space for the integrand's logs to base 2.
    """
    dof, skew, noise_dof, scale = laws[0, 0], laws[0, 1], laws[1, 0], math.exp(-own / 2)
    top, spacing = -math.inf, 1.0
    if not math.isnan(y):
        core = c.noise * c.noise * (noise_dof - 2) / (noise_dof + 1)
        spacing = min(1.0, max(_LEAST_SPACING, _WIDEST_SPACING / math.sqrt(1 + sd * sd / core)))
    places = range(0, int((len(_NODES) - 1) / spacing) + 1, WIDTH)
    for k in places:
        nodes = _NODES[0] + spacing * (load(_LANES, 0) + float(k))
        h, term = sd * nodes, nodes * nodes * (-LOG2_E / 2)
        error = y - h
        if not math.isnan(r):
            z = r * exp2(h * (-LOG2_E / 2))
            centred = z * (laws[0, 3] * scale) + laws[0, 2]
            t = centred * where_less(centred, 0.0, 1 / (1 - skew), 1 / (1 + skew))
            term = term - (dof + 1) / 2 * log2(1.0 + t * t * (1 / (dof - 2)))
            term = term - (h + own) * (LOG2_E / 2)
            if not math.isnan(y):
                news = z / square_root(1.0 + z * z * (1 / _NEWS_LIMIT**2))
                shared = (1.0 + c.overlap * news * news) * (1 / (1 + c.overlap))
                error = error - log2(shared) * (1 / LOG2_E) - c.tilt * news
        if not math.isnan(y):
            precision = 1 / (c.noise * c.noise * (noise_dof - 2))
            term = term - (noise_dof + 1) / 2 * log2(1.0 + error * error * precision)
        store(terms, k, term)
        top = max(top, greatest(term))
    mass = first = second = spread(0.0)
    for k in places:
        nodes = _NODES[0] + spacing * (load(_LANES, 0) + float(k))
        weights = exp2(load(terms, k) - top)
        mass, first = mass + weights, first + weights * nodes
        second = second + weights * nodes * nodes
    whole = total(mass)
    moved = total(first) / whole
    score = top / LOG2_E + math.log(whole * spacing / _MASS)
    return score, moved, total(second) / whole - moved * moved


@compiled
def _filter(
    returns: Floats,
    logs: Floats,
    c: _Coefficients,
    decays: Floats,
    loadings: Floats,
    laws: Floats,
    keep: bool,
) -> tuple[Floats, Floats]:
    """Each step's log-likelihood, and with `keep` the origins."""
    steps, dof = len(returns), laws[0, 0]
    scores = np.zeros(steps)
    origins = np.zeros((steps + 1 if keep else 0, COLUMNS))
    means, gains = np.zeros(_FACTORS), np.zeros(_FACTORS)
    terms = np.zeros(int(len(_NODES) / _LEAST_SPACING))
    covariance = np.zeros((_FACTORS, _FACTORS))
    diffusion = c.vol_of_vol * c.vol_of_vol
    unseen = diffusion + _NEWS_VARIANCE * c.leverage * c.leverage
    for i in range(_FACTORS):
        for j in range(_FACTORS):
            # The stationary law, or that after about 200 steps, lest the nodes lie far apart.
            lasting = unseen / (1 - 0.995 * decays[i] * decays[j])
            covariance[i, j] = loadings[i] * loadings[j] * lasting
    return_constant = math.log(laws[0, 3] * laws[0, 4])
    measure_constant = math.log(laws[1, 3] * laws[1, 4] / c.noise)
    fast = gap = echo = 0.0
    for t in range(steps + 1):
        mean, variance = c.level, 0.0
        for i in range(_FACTORS):
            gains[i] = 0.0
            for j in range(_FACTORS):
                gains[i] += covariance[i, j]
            mean, variance = mean + means[i], variance + gains[i]
        if keep:
            origins[t, _FAST], origins[t, _GAP], origins[t, _ECHO] = fast, gap, echo
            for i in range(_FACTORS):
                origins[t, i] = means[i]
                for j in range(_FACTORS):
                    origins[t, _COVARIANCE + i * _FACTORS + j] = covariance[i, j]
        if t == steps:
            break

        r, y = returns[t] * math.exp(-mean / 2), logs[t] - mean - echo - c.ratio
        sd, own = math.sqrt(variance), fast + gap
        scores[t], moved, kept = _integrate(r, y, sd, own, c, laws, terms)
        fast, gap, echo = c.fast_decay * fast, _GAP_DECAY * gap, c.echo_decay * echo
        news, added = 0.0, unseen
        if not math.isnan(y):
            scores[t] += measure_constant
        if not math.isnan(r):
            scores[t] += return_constant - mean / 2
            z = r * math.exp(-sd * moved / 2)
            news, added = _news(z), diffusion
            fast += c.fast_leverage * news
            echo += c.echo_leverage * news + c.echo_size * (abs(news) - _MEAN_NEWS)
            if not math.isnan(y):
                square = z * z * math.exp(-own)
                gap += c.gap_gain * ((dof + 1) * square / (dof - 2 + square) - 1)

        learnt = (1 - kept) / variance
        for i in range(_FACTORS):
            means[i] = decays[i] * (means[i] + gains[i] * moved / sd)
            means[i] += loadings[i] * c.leverage * news
            for j in range(_FACTORS):
                left = decays[i] * decays[j] * (covariance[i, j] - learnt * gains[i] * gains[j])
                covariance[i, j] = left + added * loadings[i] * loadings[j]
    return scores, origins
