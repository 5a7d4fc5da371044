"""Small neural networks that give a location and a scale, cross-fitted over blocks of time.

They minimise the negative log-likelihood of a logistic law, censored where a value lies at a bound.
Each member leaves out one fold, so every training case also gets an honest prediction. The location
is a sum of given terms, whose coefficients are the outputs (Hastie and Tibshirani 1993).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from noisefit.core.arrays import Floats, Integers

FOLDS = 4
_RATE = 0.03
_AVERAGING = 0.05  # share of the steps over which the weights are averaged
_CHECKS = 8
_SCALE_PULL = 0.5  # on the shared layers, beside that of the location
_MOST_CHECKED, _ROWS_AT_ONCE = 8000, 20_000

Singles = NDArray[np.float32]


class Inputs(NamedTuple):
    """The `features` of each case decide how much of each of its `terms` the location takes."""

    features: Singles
    terms: Singles


def negative_log_likelihood(standard: Floats, log_scale: Floats, sides: np.ndarray) -> Floats:
    """`sides` is -1 where the true value is at most the one given, 1 where at least, else 0."""
    exact = np.abs(standard) + 2 * np.log1p(np.exp(-np.abs(standard))) + log_scale
    return np.where(sides == 0, exact, np.logaddexp(0, sides * standard))


@dataclass(frozen=True, eq=False)
class Networks:
    """`layers` hold all members. The first is a linear path from the inputs to the outputs."""

    layers: list[Singles]
    centre: Singles
    spread: Singles
    limits: Singles

    @classmethod
    def fit(
        cls,
        inputs: Inputs,
        targets: Floats,
        sides: Floats,
        folds: Integers,
        rng: np.random.Generator,
        *,
        width: int,
        steps: int,
        decay: float,
        worth: Floats | None = None,
    ) -> Self:
        """AdamW, with averaged weights. The step that does best on the left-out folds is kept.

        Cases count in proportion to their `worth`.
        """
        features, terms = inputs
        counts = np.ones(len(targets)) if worth is None else worth
        sizes = [features.shape[1] + 1, width, width, terms.shape[1] + 1]
        shapes = [(sizes[0], sizes[-1]), *pairwise(sizes)]
        ends = np.cumsum([0, *(FOLDS * a * b for a, b in shapes)])

        def views(flat: Singles) -> list[Singles]:
            parts = zip(pairwise(ends), shapes, strict=True)
            return [flat[a:b].reshape(FOLDS, *shape) for (a, b), shape in parts]

        weights, gradient, first, second = np.zeros((4, ends[-1]), np.float32)
        layers, slopes = views(weights), views(gradient)
        for layer in layers[1:-1]:
            layer[:] = rng.normal(0, layer.shape[1] ** -0.5, layer.shape)
        average = weights.copy()
        limits = np.array([features.min(axis=0), features.max(axis=0)])
        model = cls(views(average), features.mean(axis=0), features.std(axis=0) + 1e-3, limits)
        x, y, side = model._prepared(features), targets.astype(np.float32), sides.astype(np.float32)
        batch = int(np.clip(len(x) // 100, 96, 256))
        training = [np.flatnonzero(folds != fold) for fold in range(FOLDS)]
        checked = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
        checked = [rows[:: len(rows) // _MOST_CHECKED + 1] for rows in checked]
        picks = np.stack([_resampled(r, counts[r], (steps, batch), rng) for r in training], axis=1)

        def held_out_loss() -> float:
            total = 0.0
            for fold, rows in enumerate(checked):
                own = [layer[fold] for layer in model.layers]
                location, log_scale = _forward(own, x[rows], terms[rows])[2:]
                standard = (y[rows] - location) * np.exp(-log_scale)
                losses = negative_log_likelihood(standard, cast(Floats, log_scale), side[rows])
                total += float(np.dot(counts[rows], losses))
            return total

        best, kept = held_out_loss(), average.copy()
        for step, rows in enumerate(picks, 1):
            _backward(layers, slopes, Inputs(x[rows], terms[rows]), y[rows], side[rows])
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            rate = _RATE / width**0.5 * min(1, step / 20, 2.1 - 2 * step / steps)
            weights *= 1 - rate * decay
            weights -= (rate * (1 - 0.99**step) ** 0.5) * first / (np.sqrt(second) + 1e-6)
            average += min(1, 1 / (_AVERAGING * steps)) * (weights - average)
            if step % (steps // _CHECKS) == 0 and (loss := held_out_loss()) < best:
                best, kept = loss, average.copy()
        average[:] = kept
        return model

    def predict(self, inputs: Inputs, folds: Integers | None = None) -> Floats:
        """Location and log scale, (2, cases): the mean of all members, or of each case's own."""
        features, terms = inputs
        found = np.zeros((2, len(terms)))
        for fold in range(FOLDS):
            cases = np.arange(len(terms)) if folds is None else np.flatnonzero(folds == fold)
            for rows in np.array_split(cases, len(cases) // _ROWS_AT_ONCE + 1):
                own = [layer[fold] for layer in self.layers]
                found[:, rows] += _forward(own, self._prepared(features[rows]), terms[rows])[2:]
        return found / (FOLDS if folds is None else 1)

    def _prepared(self, inputs: Singles) -> Singles:
        """Held to the range of the training cases, beyond which a network knows nothing."""
        x = np.ones((len(inputs), inputs.shape[1] + 1), np.float32)
        x[:, 1:] = ((inputs.clip(*self.limits) - self.centre) / self.spread).clip(-6, 6)
        return x


def _resampled(
    rows: Integers, weights: Floats, shape: tuple[int, int], rng: np.random.Generator
) -> Integers:
    """Systematically, which is quicker and more even than independent draws."""
    ends = np.rint(weights.cumsum() * (np.prod(shape) / weights.sum())).astype(int)
    return rng.permutation(np.repeat(rows, np.diff(ends, prepend=0))).reshape(shape)


def _forward(layers: list[Singles], x: Singles, terms: Singles) -> tuple[Singles, ...]:
    """Both hidden layers, the location and the log scale."""
    first = np.maximum(x @ layers[1], 0)
    first[..., 0] = 1  # the next layer's bias
    second = np.maximum(first @ layers[2], 0)
    outputs = x @ layers[0] + second @ layers[3]
    return first, second, np.vecdot(outputs[..., 1:], terms), outputs[..., 0].clip(-7, 5)


def _backward(
    layers: list[Singles], slopes: list[Singles], inputs: Inputs, y: Singles, sides: Singles
) -> None:
    x, terms = inputs
    first, second, location, log_scale = _forward(layers, x, terms)
    precision = np.exp(-log_scale)
    standard = (y - location) * precision
    pull = np.where(sides == 0, np.tanh(standard / 2), sides * expit(sides * standard))
    # The root keeps uncertain cases from being neglected (Seitzer et al. 2022).
    of_location = -pull * np.sqrt(np.minimum(precision, 8))
    of_scale = _SCALE_PULL * np.maximum((sides == 0) - pull * standard, -30)
    outputs = np.concatenate([of_scale[..., None], of_location[..., None] * terms], axis=-1)
    outputs /= y.shape[1]
    np.matmul(x.swapaxes(1, 2), outputs, out=slopes[0])
    np.matmul(second.swapaxes(1, 2), outputs, out=slopes[3])
    back = (outputs @ layers[3].swapaxes(1, 2)) * (second > 0)
    np.matmul(first.swapaxes(1, 2), back, out=slopes[2])
    back = (back @ layers[2].swapaxes(1, 2)) * (first > 0)
    back[..., 0] = 0
    np.matmul(x.swapaxes(1, 2), back, out=slopes[1])
