"""The joint density of the parameters and the variance path, and where chains start on it.

Coordinates map a sampler's position to z, the path and the log Jacobian (up to a constant). The
posterior is the same in all; they differ in how fast a chain moves through it.
"""

from typing import Any, Literal

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from noisefit.core.arrays import Floats
from noisefit.core.checks import one_of
from noisefit.heston.continuous import Step, log_return_density, transition
from noisefit.heston.grid import sample_paths
from noisefit.heston.grid_posterior import Target, posterior_mode
from noisefit.heston.model import (
    NAMES,
    Kernel,
    Parameters,
    from_z,
    log_normal_density,
    log_transition_density,
    return_moments,
)
from noisefit.heston.priors import Prior

Coordinates = Literal["whitened", "centred"]
Mapped = tuple[jax.Array, jax.Array, jax.Array]
_PARAMETERS = len(NAMES)
_BEND = 3.0  # The volatility, in daily steps, below which the path's coordinate is logarithmic.
_GIVEN_PATH = 0.4  # Roughly a parameter's sd given the path, over its marginal sd.


class Centred(eqx.Module):
    """The coordinates of Barmaz (2026): z itself, and v = softplus(u)."""

    def __call__(self, position: jax.Array) -> Mapped:
        z, u = jnp.split(position, [_PARAMETERS])
        return z, jax.nn.softplus(u), jax.nn.log_sigmoid(u).sum()

    @staticmethod
    def position(z: Floats, variance: Floats) -> Floats:
        return np.concatenate([z, _inverse_softplus(variance)])


class Whitened(eqx.Module):
    """Coordinates in which the posterior is close to a standard normal.

    Three things slow a chain on the centred path, and each is undone here.

    1. The noise of v grows with v. That of sqrt(v) is constant, so the path is in sqrt(v).
    2. The path's roughness pins xi. Its fast frequencies, which the returns say little about, are
       measured in units of the current step noise; the slow ones keep their own units.
    3. In an Euler step, a variance near zero pins the next one at kappa theta dt, which makes a
       funnel. The next coordinate is squeezed toward that value by as much.

    The pilot fit sets only shifts and scales. A poor one costs speed and adds no bias.
    """

    dt: jax.Array
    centre: jax.Array
    axes: jax.Array
    noise: jax.Array
    path: jax.Array
    information: jax.Array
    squeezes: int = eqx.field(static=True)

    @classmethod
    def around(
        cls, centre: Floats, axes: Floats, paths: Floats, dt: float, kernel: Kernel
    ) -> "Whitened":
        """From a pilot's mode of z, its axes one sd long, and draws of the path at that mode."""
        noise = float(_step_noise(from_z(centre), dt))
        volatility = np.sqrt(paths) / (_BEND * noise)
        path = _inverse_softplus(volatility).mean(axis=0)
        # A return's Fisher information on sqrt(v) is 2 / v; here it is per squared step noise.
        information = np.mean(2 / (_BEND**2 * (1 + volatility**2)))
        return cls(
            dt=jnp.asarray(dt),
            centre=jnp.asarray(centre),
            axes=jnp.asarray(_GIVEN_PATH * axes),
            noise=jnp.asarray(noise),
            path=jnp.asarray(path),
            information=jnp.asarray(information),
            squeezes=0 if kernel == "continuous" else 2,
        )

    def __call__(self, position: jax.Array) -> Mapped:
        x, white = jnp.split(position, [_PARAMETERS])
        z = self.centre + self.axes @ x
        p, n = from_z(z, jnp), len(white)

        roughness = (2 * np.sin(np.pi * np.fft.rfftfreq(n))) ** 2
        precision = roughness * (self.noise / _step_noise(p, self.dt)) ** 2 + self.information
        sds = precision**-0.5 / _BEND
        y = self.path + jnp.fft.irfft(jnp.fft.rfft(white) * sds, n)
        # Every frequency but the first and Nyquist's has a sine as well as a cosine.
        log_jacobian = jnp.log(sds) @ np.where(2 * np.arange(len(sds)) % n == 0, 1.0, 2.0)

        bent = jax.nn.softplus(y)
        log_bent = jnp.log(bent)
        loose = log_v = 2 * (jnp.log(_BEND * self.noise) + log_bent)
        # Each pass looks only at earlier days, so the Jacobian stays triangular.
        log_squeeze = jnp.zeros(())
        for _ in range(self.squeezes):
            anchor = jnp.log(jnp.exp(log_v[:-1]) + p.kappa * p.theta * self.dt)
            log_squeeze = (log_v[:-1] - anchor) / 2
            log_v = loose.at[1:].set(anchor + jnp.exp(log_squeeze) * (loose[1:] - anchor))
        log_jacobian += (y - bent - log_bent + log_v).sum() + log_squeeze.sum()
        return z, jnp.exp(log_v), log_jacobian

    def scattered(self, rng: np.random.Generator) -> Floats:
        """A start for a chain, with parameters spread twice as widely as the pilot's."""
        spread = np.concatenate([np.full(_PARAMETERS, 2 / _GIVEN_PATH), np.ones(len(self.path))])
        return spread * rng.standard_normal(len(spread))


def _step_noise(p: Parameters, dt: float | jax.Array) -> jax.Array:
    """The sd of a step of sqrt(v), given the return."""
    return p.xi * jnp.sqrt((1 - p.rho**2) * dt) / 2


def _inverse_softplus(x: Floats) -> Floats:
    return x + np.log(-np.expm1(-x))


class JointDensity(eqx.Module):
    returns: jax.Array
    dt: Any
    coordinates: Centred | Whitened
    prior: Prior = eqx.field(static=True)
    kernel: Kernel = eqx.field(static=True)

    def __call__(self, position: jax.Array) -> jax.Array:
        z, v, log_jacobian = self.coordinates(position)
        observed, r = ~jnp.isnan(self.returns), jnp.nan_to_num(self.returns)
        p = from_z(z, jnp)
        if self.kernel == "continuous":
            steps, law = transition(Step.of(p, self.dt, jnp), v[:-1], v[1:], jnp)
            scores = log_return_density(law, r, jnp)
        else:
            scores = log_normal_density(r, *return_moments(p, v[:-1], self.dt), jnp)
            # With its return integrated out, a step of the variance is one without leverage.
            p = p._replace(rho=jnp.where(observed, p.rho, 0.0))
            steps = log_transition_density(p, v[1:], v[:-1], r, self.dt, self.kernel, jnp)
        return (
            self.prior.log_density(z, jnp)
            + self.prior.log_initial_density(v[0], jnp, given=p)
            + jnp.sum(steps + observed * scores)
            + log_jacobian
        )


def prepare(
    returns: Floats,
    dt: float,
    prior: Prior,
    kernel: Kernel,
    coordinates: Coordinates,
    chains: int,
    rng: np.random.Generator,
) -> tuple[JointDensity, list[Floats]]:
    """The density, and a start for each chain scattered around the grid filter's mode.

    From a flat path, a chain on a long series can settle hundreds of log units below the mode.
    """
    one_of("coordinates", coordinates, ("whitened", "centred"))
    mode = posterior_mode(Target(returns, dt, prior, kernel=kernel))
    centre = mode.target.coordinates(mode.laplace.centre)
    run = mode.target.filter(mode.laplace.centre)
    paths = sample_paths(run, from_z(centre), returns, dt, 64, seed=rng)
    whitened = Whitened.around(centre, np.diag(prior.sd) @ mode.laplace.axes, paths, dt, kernel)
    starts = [whitened.scattered(rng) for _ in range(chains)]
    chosen: Centred | Whitened = whitened
    if coordinates == "centred":
        chosen = Centred()
        starts = [Centred.position(*jax.device_get(_mapped(whitened, x))) for x in starts]
    return JointDensity(jnp.asarray(returns), jnp.asarray(dt), chosen, prior, kernel), starts


@jax.jit
def _mapped(coordinates: Whitened, position: jax.Array) -> tuple[jax.Array, jax.Array]:
    return coordinates(position)[:2]
