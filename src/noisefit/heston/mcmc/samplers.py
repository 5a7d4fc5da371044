"""BlackJAX's MCLMC, adjusted MCLMC and NUTS behind one interface: warm up, then draw.

A draw costs a bounded number of gradients, whatever the tuning does.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import blackjax
import jax
import jax.numpy as jnp
import numpy as np
from blackjax.adaptation.base import get_filter_adapt_info_fn
from blackjax.adaptation.mclmc_adaptation import MCLMCAdaptationState
from blackjax.mcmc import adjusted_mclmc_dynamic
from blackjax.mcmc.integrators import IntegratorState

from noisefit.core.arrays import Floats
from noisefit.heston.mcmc.target import JointDensity

MCLMC_STEPS = 10  # Between draws, before any halving of the step.
ADJUSTED_MEAN_STEPS, ADJUSTED_MOST_STEPS = 24, 64
NUTS_DEPTH = 8
# BlackJAX aims at 5e-4 by default, but its tuner discounts the rare large errors near v = 0.
_ENERGY_AIM = 1e-5
# L over the root of the dimension, in whitened coordinates. BlackJAX's L suits the average
# coordinate, which is one of the path's. The parameters' are several times as wide, and diffuse.
_WHITENED_LENGTH = 8.0


class Tuning(NamedTuple):
    """`length` is MCLMC's L. Each sampler reads only what it tuned."""

    step_size: Any
    length: Any = 0.0
    inverse_mass: Any = 1.0
    steps: Any = MCLMC_STEPS

    def halved(self) -> "Tuning":
        return self._replace(step_size=self.step_size / 2, steps=2 * self.steps)


class Effort(NamedTuple):
    """What one draw took. `energy_error` is the mean of (energy change)^2 / dimension."""

    gradients: Any
    divergent: Any
    energy_error: Any = math.nan


class Sampler(NamedTuple):
    """`warm_up(density, position, key, draws)` gives a state and its tuning.

    `draw(density, tuning, state, key)` gives the next state and its effort.
    """

    warm_up: Callable[[JointDensity, jax.Array, jax.Array, int], tuple[Any, Tuning]]
    draw: Callable[[JointDensity, Tuning, Any, jax.Array], tuple[Any, Effort]]


_mclmc = blackjax.mclmc.build_kernel()


def _warm_up_mclmc(
    density: JointDensity, position: jax.Array, key: jax.Array, draws: int
) -> tuple[Any, Tuning]:
    start_key, tuning_key = jax.random.split(key)
    state, tuned, _ = blackjax.mclmc_find_L_and_step_size(
        _mclmc,
        draws * MCLMC_STEPS,
        blackjax.mclmc.init(position, density, start_key),
        tuning_key,
        density,
        frac_tune1=0.4,
        frac_tune2=0.3,
        frac_tune3=0.3,
        desired_energy_var=_ENERGY_AIM,
        diagonal_preconditioning=False,
        params=_cautious(position),
    )
    return state, Tuning(tuned.step_size, tuned.L)


def mclmc_start(positions: Floats, rng: np.random.Generator) -> tuple[IntegratorState, Tuning]:
    """Chains in whitened coordinates, to be tuned by `retuned`. Their first step has no force."""
    chains, root = len(positions), math.sqrt(positions.shape[1])
    momenta = rng.standard_normal(positions.shape)
    momenta /= np.linalg.norm(momenta, axis=1, keepdims=True)
    states = IntegratorState(positions, momenta, np.zeros(chains), np.zeros_like(positions))
    return states, Tuning(0.1 * root, _WHITENED_LENGTH * root)


def retuned(tuning: Tuning, effort: Effort) -> Tuning:
    """With the step at which the median energy error, which grows as its sixth power, is on aim."""
    error = float(np.median(np.where(effort.divergent, np.inf, effort.energy_error)))
    factor = (_ENERGY_AIM / (error + 1e-300)) ** (1 / 6)
    return tuning._replace(step_size=tuning.step_size * min(max(factor, 0.25), 4.0))


def _draw_mclmc(
    density: JointDensity, tuning: Tuning, state: Any, key: jax.Array
) -> tuple[Any, Effort]:
    def step(i: jax.Array, carried: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
        state, divergent, squares = carried
        step_key = jax.random.fold_in(key, i)
        state, info = _mclmc(step_key, state, density, 1.0, tuning.length, tuning.step_size)
        return state, divergent | ~info.nonans, squares + info.energy_change**2

    state, divergent, squares = jax.lax.fori_loop(0, tuning.steps, step, (state, False, 0.0))
    return state, Effort(2 * tuning.steps, divergent, squares / tuning.steps / len(state.position))


def _capped_steps(key: jax.Array, mean: jax.Array) -> jax.Array:
    # The tuner holds the trajectory's length while the step shrinks, so the count has no bound.
    steps = adjusted_mclmc_dynamic.make_random_trajectory_length_fn(True)
    return steps(key, jnp.minimum(mean, ADJUSTED_MOST_STEPS / 2))


_adjusted = adjusted_mclmc_dynamic.build_kernel(integration_steps_fn=_capped_steps)


def _warm_up_adjusted(
    density: JointDensity, position: jax.Array, key: jax.Array, draws: int
) -> tuple[Any, Tuning]:
    start_key, tuning_key = jax.random.split(key)
    state, tuned, _ = blackjax.adjusted_mclmc_find_L_and_step_size(
        _adjusted,
        density,
        draws,
        adjusted_mclmc_dynamic.init(position, density, start_key),
        tuning_key,
        target=0.9,
        frac_tune1=1.0,
        frac_tune2=0.0,
        params=_cautious(position),
        target_num_integration_steps=ADJUSTED_MEAN_STEPS,
    )
    return state, Tuning(tuned.step_size)


def _draw_adjusted(
    density: JointDensity, tuning: Tuning, state: Any, key: jax.Array
) -> tuple[Any, Effort]:
    state, info = _adjusted(
        key, state, density, tuning.step_size, integration_steps_params=(ADJUSTED_MEAN_STEPS,)
    )
    return state, Effort(2 * info.num_integration_steps, info.is_divergent)


def _cautious(position: jax.Array) -> MCLMCAdaptationState:
    root = jnp.sqrt(len(position))
    return MCLMCAdaptationState(root, 0.1 * root, jnp.ones_like(position))


def _warm_up_nuts(
    density: JointDensity, position: jax.Array, key: jax.Array, draws: int
) -> tuple[Any, Tuning]:
    adaptation = blackjax.window_adaptation(
        blackjax.nuts,
        density,
        target_acceptance_rate=0.9,
        adaptation_info_fn=get_filter_adapt_info_fn(),
        max_num_doublings=NUTS_DEPTH,
    )
    (state, tuned), _ = adaptation.run(key, position, draws)
    return state, Tuning(tuned["step_size"], inverse_mass=tuned["inverse_mass_matrix"])


def _draw_nuts(
    density: JointDensity, tuning: Tuning, state: Any, key: jax.Array
) -> tuple[Any, Effort]:
    nuts = blackjax.nuts(
        density, tuning.step_size, tuning.inverse_mass, max_num_doublings=NUTS_DEPTH
    )
    state, info = nuts.step(key, state)
    return state, Effort(info.num_integration_steps, info.is_divergent)


SAMPLERS = {
    "mclmc": Sampler(_warm_up_mclmc, _draw_mclmc),
    "adjusted-mclmc": Sampler(_warm_up_adjusted, _draw_adjusted),
    "nuts": Sampler(_warm_up_nuts, _draw_nuts),
}
