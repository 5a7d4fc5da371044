"""The conditional flow: an encoder of the summaries, spline couplings and an affine output.

Weights are a flat dictionary of arrays. The couplings' are stacked, so one is compiled for all.
"""

from typing import Any

import distrax
import jax
import jax.numpy as jnp
import numpy as np

from noisefit.heston.model import NAMES

Weights = dict[str, Any]
_DIMENSION = len(NAMES)
_WIDTH = 64
_CONTEXT = 32
_BINS = 6
_MASKS = np.array([[1, 0, 1, 0, 0], [0, 1, 0, 1, 0], [1, 0, 0, 1, 1], [0, 1, 1, 0, 1]], dtype=bool)
_LAYERS = ("encoder.0", "encoder.1", "encoder.2", "coupling.0", "coupling.1", "affine")
WEIGHT_NAMES = tuple(f"{layer}.{part}" for layer in _LAYERS for part in ("matrix", "bias"))


def initial_weights(summaries: int, rng: np.random.Generator) -> Weights:
    """Weights for which the flow is a standard normal, whatever the summaries."""
    stacked, knots = (len(_MASKS),), _DIMENSION * (3 * _BINS + 1)
    shapes = [
        (summaries, _WIDTH),
        (_WIDTH, _WIDTH),
        (_WIDTH, _CONTEXT),
        (*stacked, _DIMENSION + _CONTEXT, _WIDTH),
        (*stacked, _WIDTH, knots),
        (_CONTEXT, _DIMENSION * (_DIMENSION + 2)),
    ]
    weights = {}
    for name, shape in zip(_LAYERS, shapes, strict=True):
        sd = 0.0 if name in ("coupling.1", "affine") else shape[-2] ** -0.5
        weights[f"{name}.matrix"] = rng.normal(0, sd, shape).astype(np.float32)
        weights[f"{name}.bias"] = np.zeros((*shape[:-2], shape[-1]), dtype=np.float32)
    return weights


def log_density(weights: Weights, x: jax.Array, summaries: jax.Array) -> jax.Array:
    """log q(x | summaries), row by row."""
    context = _encode(weights, summaries)
    shift, log_scale, mixing = _affine(weights, context)
    x, log_det = _couple(
        weights, jnp.sum(mixing * ((x - shift) / jnp.exp(log_scale))[:, None], -1), context, True
    )
    return _log_base(x) + log_det - log_scale.sum(axis=-1)


@jax.jit
def transform(weights: Weights, noise: jax.Array, summaries: jax.Array) -> tuple[Any, Any]:
    """Draws of x and their log densities, from standard normal `noise`, row by row."""
    context = _encode(weights, summaries)
    shift, log_scale, mixing = _affine(weights, context)
    x, log_det = _couple(weights, noise, context, False)
    x = jax.scipy.linalg.solve_triangular(mixing, x[..., None], lower=True)[..., 0]
    return shift + jnp.exp(log_scale) * x, _log_base(noise) - log_det - log_scale.sum(axis=-1)


def _log_base(x: jax.Array) -> Any:
    return distrax.Normal(0.0, 1.0).log_prob(x).sum(axis=-1)


def _dense(weights: Weights, name: str, x: Any) -> jax.Array:
    return x @ weights[f"{name}.matrix"] + weights[f"{name}.bias"]


def _encode(weights: Weights, summaries: jax.Array) -> jax.Array:
    hidden = jax.nn.silu(_dense(weights, "encoder.0", summaries))
    hidden += jax.nn.silu(_dense(weights, "encoder.1", hidden))
    return _dense(weights, "encoder.2", hidden)


def _affine(weights: Weights, context: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """A shift, log scales, and a unit lower triangle that decorrelates."""
    found = _dense(weights, "affine", context).reshape(-1, _DIMENSION + 2, _DIMENSION)
    return found[:, 0], found[:, 1], jnp.tril(found[:, 2:], -1) + jnp.eye(_DIMENSION)


def _couple(weights: Weights, x: jax.Array, context: jax.Array, to_noise: bool) -> tuple[Any, Any]:
    """Through all couplings. The splines' cheap direction is the one that training takes."""

    def layer(x: jax.Array, own: tuple[Weights, Any]) -> tuple[Any, Any]:
        def knots(fixed: Any) -> jax.Array:
            hidden = _dense(own[0], "coupling.0", jnp.concatenate([fixed, context], axis=-1))
            return _dense(own[0], "coupling.1", jax.nn.silu(hidden)).reshape(*x.shape, -1)

        coupling = distrax.MaskedCoupling(own[1], knots, _spline, event_ndims=1)
        return coupling.forward_and_log_det(x) if to_noise else coupling.inverse_and_log_det(x)

    stacked = {name: array for name, array in weights.items() if name.startswith("coupling")}
    x, log_dets = jax.lax.scan(layer, x, (stacked, _MASKS), reverse=to_noise)
    return x, log_dets.sum(axis=0)


def _spline(knots: jax.Array) -> distrax.Bijector:
    return distrax.RationalQuadraticSpline(knots, -4.0, 4.0, boundary_slopes="identity")
