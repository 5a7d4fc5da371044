"""A step of Heston's model in continuous time, with no Euler error.

The next variance v' is a scaled noncentral chi-square (Cox, Ingersoll and Ross, 1985): a gamma
variable whose shape is the Feller ratio plus a Poisson count N. Given both ends and the integrated
variance I, the log return is normal (Broadie and Kaya, 2006):

    r = mu dt - I / 2 + rho / xi (v' - v - kappa theta dt + kappa I) + sqrt((1 - rho^2) I) Z.

Given v, v' and N, the mean and variance of I are linear in them (Glasserman and Kim, 2011). Only
the shape of I's law is approximated, by an inverse Gaussian (Choi and Kwok, 2024). So r is normal
inverse Gaussian given both ends. Near zero variance that law is far from normal, with a core like
Cauchy's, and a normal in its place biases kappa theta and rho by several posterior sds.

Functions that take `xp` run on NumPy or JAX arrays.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from noisefit.core.arrays import Floats, Seed
from noisefit.core.compiled import compiled
from noisefit.heston.model import DAY, Parameters, row_per_path

_ORDERS_UP = 4  # Debye's expansion is taken this far above the order wanted: error below 7e-4.
_SERIES_BELOW = 0.02  # Half of kappa dt, under which the closed forms cancel.
_LARGEST_POISSON = 1e9
_LEAST_NOISE = 1e-7  # Of a step of the variance, relative to it. Less is lost to rounding.


class Step(NamedTuple):
    """The constants of one step.

    `rate` v' is gamma with shape `feller` + N, and N is Poisson with mean `rate` `decay` v. I has
    the mean `end_mean` (v + v') + `count_mean` (`feller` / 2 + N), and likewise its variance. The
    return has the mean `drift` + `slope` (v' - v) + `tilt` I and the variance `unexplained` I.
    """

    rate: Any
    decay: Any
    feller: Any
    end_mean: Any
    end_variance: Any
    count_mean: Any
    count_variance: Any
    drift: Any
    slope: Any
    tilt: Any
    unexplained: Any

    @classmethod
    def of(cls, p: Parameters, dt: Any, xp: Any = np) -> "Step":
        half = p.kappa * dt / 2
        small, s, x = half < _SERIES_BELOW, half**2, xp.maximum(half, _SERIES_BELOW)
        a, b = x / xp.tanh(x), (2 * x * xp.exp(-x) / xp.expm1(-2 * x)) ** 2
        end_mean = xp.where(small, 1 / 3 - s * (2 / 45 - 2 * s / 315), (a - b) / (2 * x**2))
        end_variance = xp.where(small, 1 / 45 - 2 * s / 315, (a + b - 2 * a * b) / (8 * x**4))
        count_mean = xp.where(small, 1 / 6 - s * (1 / 90 - s / 945), (a - 1) / (2 * x**2))
        count_variance = xp.where(small, 1 / 180 - s / 945, (a + b - 2) / (8 * x**4))
        noise, slope = p.xi**2 * dt**2, p.rho / p.xi
        return cls(
            rate=-2 * p.kappa / (p.xi**2 * xp.expm1(-2 * half)),
            decay=xp.exp(-2 * half),
            feller=p.feller_ratio,
            end_mean=dt * end_mean,
            end_variance=noise * dt * end_variance,
            count_mean=noise * count_mean,
            count_variance=noise**2 * count_variance,
            drift=(p.mu - slope * p.kappa * p.theta) * dt,
            slope=slope,
            tilt=slope * p.kappa - 0.5,
            unexplained=1 - p.rho**2,
        )


class ReturnLaw(NamedTuple):
    """The law of `mean` + `scale` (`skew` (J - 1) + sqrt(J) Z), for a standard normal Z.

    J is inverse Gaussian, with mean 1 and variance `dispersion`.
    """

    mean: Any
    scale: Any
    dispersion: Any
    skew: Any


@register_jitable
def transition(step: Step, v: Any, v_next: Any, xp: Any) -> tuple[Any, ReturnLaw]:
    """log p(v_next | v), and the law of the return given both."""
    start, end = step.rate * step.decay * v, step.rate * v_next
    log_series, count, count_variance = bessel_series(step.feller, start * end, xp)
    log_density = (step.feller - 1) * xp.log(end) - start - end + log_series + xp.log(step.rate)
    integral, spread = _integral_moments(step, v + v_next, count)
    spread = spread + step.count_mean * step.count_mean * count_variance
    mean = step.drift + step.slope * (v_next - v) + step.tilt * integral
    scale, dispersion = xp.sqrt(step.unexplained * integral), spread / (integral * integral)
    return log_density, ReturnLaw(mean, scale, dispersion, step.tilt * integral / scale)


@register_jitable
def return_variance(law: ReturnLaw) -> Any:
    return law.scale * law.scale * (1 + law.dispersion * law.skew * law.skew)


@register_jitable
def log_return_density(law: ReturnLaw, r: Any, xp: Any) -> Any:
    z = (r - law.mean) / law.scale
    factor, exponent = normal_inverse_gaussian(z, law.dispersion, law.skew, xp.sqrt)
    return xp.log(factor / (law.scale * math.sqrt(2 * math.pi))) - exponent


@register_jitable
def normal_inverse_gaussian(z: Any, dispersion: Any, skew: Any, sqrt: Any) -> tuple[Any, Any]:
    """f and e, where f exp(-e) / sqrt(2 pi) is the density of a `ReturnLaw` at `z` scales out.

    It also runs on SIMD lanes. The Bessel function comes from (x K1(x) exp(x))^2 2 / pi - x, which
    rises from 2 / pi to 3 / 4. A hyperbola between those limits leaves an error below 0.3%.
    """
    lean = dispersion * skew
    straight = 1.0 + lean * (z + skew)
    square = straight * straight + dispersion * z * z
    radius = sqrt(square)
    rise = 0.75 - (0.75 - 2 / math.pi) * dispersion / (dispersion + 1.6 * radius)
    factor = (1.0 + lean * skew) * sqrt(radius + dispersion * rise) / square
    return factor, z * z / (radius + straight)


@register_jitable
def _integral_moments(step: Step, ends: Any, count: Any) -> tuple[Any, Any]:
    shape = step.feller / 2 + count
    return (
        step.end_mean * ends + step.count_mean * shape,
        step.end_variance * ends + step.count_variance * shape,
    )


@register_jitable
def bessel_series(shape: Any, y: Any, xp: Any) -> tuple[Any, Any, Any]:
    """The log of the sum of y^N / (N! Gamma(shape + N)), and the mean and variance of N under it.

    The sum is a modified Bessel function of order `shape` - 1. Neither numba nor JAX has one, so
    it comes from Debye's uniform expansion at a higher order and the stable downward recurrence.
    """
    order = shape + (_ORDERS_UP - 1)
    s = xp.sqrt(order * order + 4 * y)
    t = 1 / s
    q = order * order * t * t
    correction = 1 + t * ((3 - 5 * q) / 24 + t * (81 + q * (385 * q - 462)) / 1152)
    derivative = -t * t * ((1 - 5 * q) / 8 + t * (81 + q * (1155 * q - 924)) / 576)
    above = 2 / (s + order) - t * t + 2 * t * derivative / correction
    here, two_above = 1.0 + 0 * above, above
    for k in range(_ORDERS_UP - 1, -1, -1):
        here, above, two_above = (shape + k) * here + y * above, here, above
    log_sum = s - order * xp.log((order + s) / 2)
    log_sum = log_sum + xp.log(here * correction * xp.sqrt(t / (2 * math.pi)))
    mean = y * above / here
    return log_sum, mean, xp.abs(mean * (1 + y * two_above / above - mean))


def simulate_continuous(
    p: Parameters,
    initial_variance: Any,
    steps: int,
    dt: float = DAY,
    *,
    paths: int | None = None,
    substeps: int = 1,
    seed: Seed = None,
) -> tuple[Floats, Floats]:
    """Log returns `(paths, steps)` and variances `(paths, steps + 1)`.

    The parameters and `initial_variance` are numbers or hold one value per path. The variances
    have their exact law, and the returns their exact means and covariances, at any `dt`.
    """
    h = dt / substeps
    least = _LEAST_NOISE * np.sqrt(np.maximum(p.theta, initial_variance) / h)
    step = Step.of(p._replace(xi=np.maximum(p.xi, least)), h)
    table = row_per_path(*step, initial_variance, paths=paths)
    return _simulate(table, steps, substeps, np.random.default_rng(seed))


@compiled
def _simulate(
    table: Floats, steps: int, substeps: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    returns = np.zeros((len(table), steps))
    variances = np.empty((len(table), steps + 1))
    for path, c in enumerate(table):
        step = Step(c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8], c[9], c[10])
        v = variances[path, 0] = c[11]
        for t in range(steps):
            for _ in range(substeps):
                r, v = _draw(step, v, rng)
                returns[path, t] += r
            variances[path, t + 1] = v
    return returns, variances


@register_jitable
def _draw(step: Step, v: float, rng: np.random.Generator) -> tuple[float, float]:
    expected = step.rate * step.decay * v
    if expected < _LARGEST_POISSON:
        count = float(rng.poisson(expected))
    else:
        count = expected + math.sqrt(expected) * rng.standard_normal()
    if not 0 < step.feller + count < math.inf:  # The gamma sampler would never return.
        return math.nan, math.nan
    v_next = rng.standard_gamma(step.feller + count) / step.rate
    mean, variance = _integral_moments(step, v + v_next, count)
    # Michael, Schucany and Haas's inverse Gaussian, in the form that does not cancel.
    z = rng.standard_normal() / mean
    w = variance * z * z / 2
    factor = 1 + w + math.sqrt(w * (2 + w))
    integral = mean * factor if rng.random() * (1 + factor) < 1 else mean / factor
    own = math.sqrt(step.unexplained * integral) * rng.standard_normal()
    return step.drift + step.slope * (v_next - v) + step.tilt * integral + own, v_next
