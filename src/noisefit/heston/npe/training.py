"""Training the flow on simulations from the prior. JAX uses a GPU if it has one."""

import logging
import math
from typing import Any

import jax
import numpy as np
import optax

from noisefit.core.arrays import Arrays, Floats, Seed
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.checks import positive_number, random_generator, whole_number
from noisefit.core.errors import DivergedError, InputError
from noisefit.core.progress import progress
from noisefit.core.seeds import move_to, position_of
from noisefit.heston.model import from_z
from noisefit.heston.npe.flow import Flow, standardised
from noisefit.heston.npe.network import Weights, initial_weights, log_density
from noisefit.heston.npe.summaries import Summaries, summarise
from noisefit.heston.priors import Prior
from noisefit.heston.simulation import SimulatedKernel, simulator

_LOG = logging.getLogger(__name__)
_RETURNS_AT_ONCE = 100_000  # Few enough to stay in the processor's cache.
_CHECK_EVERY = 250
_PEAK_RATE = 4e-3
_OPTIMISER = optax.chain(optax.clip_by_global_norm(5.0), optax.scale_by_adam())


def simulate_summaries(
    prior: Prior,
    steps: int,
    dt: float,
    kind: Summaries,
    kernel: SimulatedKernel,
    n: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Up to `n` draws of z from the prior, and the summaries of one series from each."""
    z, rows, simulate = prior.sample(n, rng), [], simulator(kernel)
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
    kernel: SimulatedKernel = "continuous",
    simulations: int = 60_000,
    updates: int = 4000,
    batch: int = 256,
    seed: Seed = None,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Flow:
    """Minimise -log q(z | summaries) with Adam, keeping the best weights on a held-out tenth.

    The series come from the continuous model, or with the reflected `kernel` from diffrax's Euler
    steps, as in Barmaz (2026). A flow serves series of one size, so the prior's scale stays fixed.
    """
    prior = prior.at_its_centre()
    whole_number("simulations", simulations, least=100)
    for name, count in (("steps", steps), ("updates", updates), ("batch", batch)):
        whole_number(name, count)
    positive_number("dt", dt)
    rng = random_generator(seed)
    kept = checkpoint.part("simulations")
    if (data := kept.load()) is None:
        data = _training_set(prior, steps, dt, summaries, kernel, simulations, rng)
        kept.save(data)
    move_to(rng, data["rng"])
    weights, losses = _descend(data["x"], data["features"], updates, batch, rng, checkpoint)
    return Flow(weights, summaries, steps, dt, prior, data["simulated"], losses)


def _training_set(
    prior: Prior,
    steps: int,
    dt: float,
    kind: Summaries,
    kernel: SimulatedKernel,
    n: int,
    rng: np.random.Generator,
) -> Arrays:
    z, features = simulate_summaries(prior, steps, dt, kind, kernel, n, rng)
    if len(z) < n / 2:
        raise InputError("Most simulations from this `prior` overflow. Lower its kappa or xi.")
    low, high = np.quantile(features, [0.001, 0.999], axis=0)
    bulk = np.clip(features, low, high)
    simulated = np.stack([bulk.mean(0), bulk.std(0), features.min(0), features.max(0)])
    return {
        "x": ((z - prior.mean) / prior.sd).astype(np.float32),
        "features": standardised(features, simulated),
        "simulated": simulated,
        "rng": position_of(rng),
    }


def _descend(
    x: np.ndarray,
    features: np.ndarray,
    updates: int,
    batch: int,
    rng: np.random.Generator,
    checkpoint: Checkpoint,
) -> tuple[Weights, Floats]:
    """The best weights, and at each check the update, training loss and validation loss."""
    # Validation goes through the update too, at a rate of zero, which saves compiling twice.
    held_out = np.resize(np.arange(len(x) // 10), (math.ceil(len(x) // 10 / batch), batch))
    weights = best = initial_weights(features.shape[1], rng)
    state, curve, recent = _OPTIMISER.init(weights), np.empty((0, 3)), []
    if (saved := checkpoint.load()) is not None:
        layout: Any = jax.tree.structure((weights, best, state))
        weights, best, state = layout.unflatten([saved[str(i)] for i in range(layout.num_leaves)])
        curve = saved["curve"]
        move_to(rng, saved["rng"])
    for update in progress(range(int(curve[:, 0].max(initial=0)) + 1, updates + 1), "Training"):
        rows = rng.integers(len(x) // 10, len(x), batch)
        rate = _PEAK_RATE * min(update / 50, (1 + math.cos(math.pi * update / (updates + 1))) / 2)
        weights, state, loss = _update(weights, state, x[rows], features[rows], rate)
        recent.append(loss)
        if update % _CHECK_EVERY and update < updates:
            continue
        validation = np.mean([_update(weights, state, x[i], features[i], 0.0)[2] for i in held_out])
        row, recent = (update, np.mean(recent), validation), []
        _LOG.info("update %d, training loss %.6g, validation loss %.6g", *row)
        if not np.isfinite(row).all():
            raise DivergedError(
                f"Training the flow diverged: by update {update} the loss is not finite. Try a "
                "narrower `prior`."
            )
        if validation < curve[:, 2].min(initial=math.inf):
            best = weights
        curve = np.vstack([curve, row])
        if checkpoint.is_due():
            leaves = jax.tree.leaves((weights, best, state))
            arrays = {str(index): np.asarray(leaf) for index, leaf in enumerate(leaves)}
            checkpoint.save({"curve": curve, "rng": position_of(rng), **arrays})
    return jax.device_get(best), curve


@jax.jit
def _update(
    weights: Weights, state: Any, x: jax.Array, features: jax.Array, rate: float
) -> tuple[Weights, Any, jax.Array]:
    loss, gradient = jax.value_and_grad(lambda w: -log_density(w, x, features).mean())(weights)
    direction, state = _OPTIMISER.update(gradient, state)
    return jax.tree.map(lambda w, d: w - rate * d, weights, direction), state, loss
