"""Running several chains until they converge or reach their cap."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jax
import numpy as np

from noisefit.core.arrays import Floats, Seed
from noisefit.core.checks import one_of, whole_number
from noisefit.heston.mcmc.diagnostics import Chains, compare_steps
from noisefit.heston.mcmc.samplers import SAMPLERS, Effort, Tuning, mclmc_start, retuned
from noisefit.heston.mcmc.target import Coordinates, JointDensity, Whitened, prepare
from noisefit.heston.model import NAMES, Kernel
from noisefit.heston.posterior import Posterior
from noisefit.heston.priors import Prior

BLOCK = 50  # Draws per compiled call.
_PATH_THINNING = 5
_MOST_PATHS = 1024
_WATCHED_DAYS = 8


def sample_posterior(
    method: str,
    returns: Floats,
    dt: float,
    prior: Prior,
    *,
    chains: int = 4,
    warmup: int = 300,
    draws: int = 500,
    most_draws: int = 8000,
    halvings: int = 3,
    kernel: Kernel = "continuous",
    coordinates: Coordinates = "whitened",
    seed: Seed = None,
) -> Posterior:
    """Sample parameters and path. Check `problems` before use: this function does not raise.

    Parameters
    ----------
    method
        `mclmc`, `adjusted-mclmc` or `nuts`.
    warmup, draws, most_draws
        Per chain. Chains grow from `draws` until R-hat and ESS pass or they reach `most_draws`.
    halvings
        How often the step may be halved and the run repeated. MCLMC has no Metropolis step, so it
        halves until the result stops moving; the others halve only to be rid of divergences.
    """
    one_of("method", method, SAMPLERS)
    whole_number("chains", chains, least=2)
    whole_number("warmup", warmup, least=20)
    whole_number("most_draws", most_draws, least=whole_number("draws", draws, least=BLOCK))
    whole_number("halvings", halvings, least=int(method == "mclmc"))
    rng = np.random.default_rng(seed)
    with jax.enable_x64():
        density, starts = prepare(returns, dt, prior, kernel, coordinates, chains, rng)
        walker, tuning = _warmed_up(method, density, np.stack(starts), warmup, rng)
        run, found, problems = _refine(
            partial(walker.run, draws, most_draws), tuning, halvings, method == "mclmc"
        )
    z, paths = run.z.reshape(-1, len(NAMES)), run.variance_paths
    return Posterior(
        method=method,
        z=z,
        weights=np.full(len(z), 1 / len(z)),
        variance_paths=paths[:: math.ceil(len(paths) / _MOST_PATHS)],
        diagnostics=run.diagnostics | found | {"kernel": kernel, "gradients": walker.gradients},
        problems=tuple(problems),
        chains=chains,
    )


def _refine(
    sample: Callable[[Tuning], Chains], tuning: Tuning, halvings: int, unadjusted: bool
) -> tuple[Chains, dict[str, Any], list[str]]:
    """Halve the step until it is small enough. The last run, its diagnostics, its problems."""
    run, done = sample(tuning), 0
    found: dict[str, Any] = {}
    problems = run.step_problems
    while done < halvings and (problems or (unadjusted and not done)):
        tuning, done = tuning.halved(), done + 1
        coarse, run = run, sample(tuning)
        problems = run.step_problems
        if unadjusted:
            shifts, moved = compare_steps(coarse, run)
            found["halved_step_shift"] = max(shifts.values(), key=abs)
            problems = problems + moved
    found |= {"step_size": float(tuning.step_size), "halvings": done}
    return run, found, run.mixing_problems + problems


@dataclass
class _Walker:
    """The chains' current states, which carry over from one run to the next, and all runs' cost."""

    method: str
    density: JointDensity
    states: Any
    rng: np.random.Generator
    gradients: int = 0

    def run(self, draws: int, most_draws: int, tuning: Tuning) -> Chains:
        self.advance(tuning)  # Settle at this step size.
        blocks: list[Any] = []
        while True:
            while len(blocks) * BLOCK < draws:
                blocks.append(self.advance(tuning))
            z, watched, paths, effort = jax.tree.map(lambda *x: np.concatenate(x, axis=1), *blocks)
            run = Chains(z, watched, paths.reshape(-1, paths.shape[-1]), effort)
            if run.step_problems or not run.mixing_problems or draws >= most_draws:
                return run
            draws = min(math.ceil(1.5 * draws), most_draws)

    def advance(self, tuning: Tuning) -> Any:
        keys = _keys(self.rng, len(self.states.position))
        self.states, block = jax.device_get(
            _blocks(self.method, self.density, tuning, self.states, keys)
        )
        self.gradients += int(block[-1].gradients.sum())
        return block


def _warmed_up(
    method: str, density: JointDensity, starts: Floats, draws: int, rng: np.random.Generator
) -> tuple[_Walker, Tuning]:
    is_whitened = isinstance(density.coordinates, Whitened)
    if method == "mclmc" and density.kernel == "continuous" and is_whitened:
        # BlackJAX's tuner would compile this kernel's long gradient five more times.
        states, tuning = mclmc_start(starts, rng)
        walker = _Walker(method, density, states, rng)
        for _ in range(math.ceil(draws / BLOCK)):
            tuning = retuned(tuning, walker.advance(tuning)[-1])
        return replace(walker, gradients=0), tuning
    states, tunings = _warm_up(method, density, starts, _keys(rng, len(starts)), draws)
    # The median over chains is a steadier tuning than any one chain's.
    tuning = jax.tree.map(lambda x: np.median(x, axis=0), tunings)
    return _Walker(method, density, states, rng), tuning._replace(steps=int(tuning.steps))


def _keys(rng: np.random.Generator, count: int) -> jax.Array:
    return jax.random.split(jax.random.key(rng.integers(2**32)), count)


def _each_chain(method: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """MCLMC's chains take equally many steps, so they run as one batch. The others would wait."""
    if method == "mclmc":
        return jax.vmap(function)(*arguments)
    return jax.lax.map(lambda own: function(*own), arguments)


@partial(jax.jit, static_argnames=("method", "draws"))
def _warm_up(
    method: str, density: JointDensity, positions: jax.Array, keys: jax.Array, draws: int
) -> tuple[Any, Tuning]:
    def warm_up(position: jax.Array, key: jax.Array) -> tuple[Any, Tuning]:
        return SAMPLERS[method].warm_up(density, position, key, draws)

    return _each_chain(method, warm_up, positions, keys)


@partial(jax.jit, static_argnames="method")
def _blocks(
    method: str, density: JointDensity, tuning: Tuning, states: Any, keys: jax.Array
) -> Any:
    return _each_chain(method, partial(draw_block, method, density, tuning), states, keys)


def draw_block(
    method: str, density: JointDensity, tuning: Tuning, state: Any, key: jax.Array
) -> tuple[Any, tuple[jax.Array, jax.Array, jax.Array, Effort]]:
    """`BLOCK` draws of one chain: z, the variance on a few days, some paths, and the effort."""

    def draw(state: Any, key: jax.Array) -> tuple[Any, Any]:
        state, effort = SAMPLERS[method].draw(density, tuning, state, key)
        return state, (*density.coordinates(state.position)[:2], effort)

    state, (z, paths, effort) = jax.lax.scan(draw, state, jax.random.split(key, BLOCK))
    days = np.linspace(0, paths.shape[1] - 1, _WATCHED_DAYS).astype(int)
    return state, (z, paths[:, days], paths[::_PATH_THINNING], effort)
