"""Training the flow on simulations from the prior. JAX uses a GPU if it has one."""

import math
from typing import Any

import jax
import numpy as np
import optax

from noisefit.arrays import Floats, Seed
from noisefit.checks import positive_number, whole_number
from noisefit.errors import InputError
from noisefit.heston.model import from_z, simulate
from noisefit.heston.npe.flow import Flow, standardised
from noisefit.heston.npe.network import Weights, initial_weights, log_density
from noisefit.heston.npe.summaries import Summaries, summarise
from noisefit.heston.priors import Prior
from noisefit.progress import progress

_RETURNS_AT_ONCE = 100_000  # Few enough to stay in the processor's cache.
_CHECK_EVERY = 250
_PEAK_RATE = 4e-3
_OPTIMISER = optax.chain(optax.clip_by_global_norm(5.0), optax.scale_by_adam())


def simulate_summaries(
    prior: Prior, steps: int, dt: float, kind: Summaries, n: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Up to `n` draws of z from the prior, and the summaries of one series from each."""
    z, rows = prior.sample(n, rng), []
    parts = np.array_split(z, min(n, math.ceil(n * steps / _RETURNS_AT_ONCE)))
    for part in progress(parts, "Simulating"):
        returns, _ = simulate(
            from_z(part), prior.sample_initial(len(part), rng), steps, dt, seed=rng
        )
        with np.errstate(all="ignore"):  # Euler's method explodes where kappa dt exceeds 2.
            rows.append(np.column_stack([*summarise(returns, dt, kind).values()]))
    features = np.concatenate(rows)
    finite = np.isfinite(features).all(axis=1)
    return z[finite], features[finite]


def train_flow(
    prior: Prior,
    steps: int,
    dt: float,
    *,
    summaries: Summaries = "rich",
    simulations: int = 60_000,
    updates: int = 4000,
    batch: int = 256,
    seed: Seed = None,
) -> Flow:
    """Minimise -log q(z | summaries) with Adam, keeping the best weights on a held-out tenth."""
    whole_number("simulations", simulations, least=100)
    for name, count in (("steps", steps), ("updates", updates), ("batch", batch)):
        whole_number(name, count)
    positive_number("dt", dt)
    rng = np.random.default_rng(seed)
    z, features = simulate_summaries(prior, steps, dt, summaries, simulations, rng)
    if len(z) < simulations / 2:
        raise InputError("Most simulations from this `prior` overflow. Lower its kappa or xi.")
    low, high = np.quantile(features, [0.001, 0.999], axis=0)
    bulk = np.clip(features, low, high)
    simulated = np.stack([bulk.mean(0), bulk.std(0), features.min(0), features.max(0)])
    x, features = (
        ((z - prior.mean) / prior.sd).astype(np.float32),
        standardised(features, simulated),
    )

    # Validation goes through the update too, at a rate of zero, which saves compiling twice.
    held_out = np.resize(np.arange(len(x) // 10), (math.ceil(len(x) // 10 / batch), batch))
    weights = best = initial_weights(features.shape[1], rng)
    state, least, recent, losses = _OPTIMISER.init(weights), math.inf, [], []
    for update in progress(range(1, updates + 1), "Training"):
        rows = rng.integers(len(x) // 10, len(x), batch)
        rate = _PEAK_RATE * min(update / 50, (1 + math.cos(math.pi * update / (updates + 1))) / 2)
        weights, state, loss = _update(weights, state, x[rows], features[rows], rate)
        recent.append(loss)
        if update % _CHECK_EVERY == 0 or update == updates:
            validation = np.mean(
                [_update(weights, state, x[i], features[i], 0.0)[2] for i in held_out]
            )
            losses.append((update, np.mean(recent), validation))
            recent = []
            if validation < least:
                best, least = weights, validation
    if not math.isfinite(least):
        raise InputError("Training the flow diverged. Try a narrower `prior`.")
    return Flow(jax.device_get(best), summaries, steps, dt, prior, simulated, np.array(losses))


@jax.jit
def _update(
    weights: Weights, state: Any, x: jax.Array, features: jax.Array, rate: float
) -> tuple[Weights, Any, jax.Array]:
    loss, gradient = jax.value_and_grad(lambda w: -log_density(w, x, features).mean())(weights)
    direction, state = _OPTIMISER.update(gradient, state)
    return jax.tree.map(lambda w, d: w - rate * d, weights, direction), state, loss
