"""A CNP trained on nines completes sevens: the DBPT paper's case against meta-learning."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from noisefit.core.arrays import Floats
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.devices import torch_device
from noisefit.core.errors import InputError
from noisefit.core.seeds import derive_seed
from noisefit.data.image_set import ImageSet
from noisefit.evaluation.trials import Trial
from noisefit.studies.image_completion.completion import PICTURES, picture_row
from noisefit.surrogates.neural import conditional
from noisefit.surrogates.neural.stack import Weights, tensor, train_stack
from noisefit.surrogates.observations import Observations

# A CNP's completions are blurred, and a blurred seven may look like a nine whatever it learned
# from. The one that has also seen sevens tells the two causes apart.
TEACHERS = {"nines": [9], "sevens and nines": [7, 9]}
SEEN = {"100 pixels": 100, "all pixels": 28 * 28}
_TESTED, _SHOWN = 50, 3
_IMAGES, _CONTEXT, _TARGETS, _RATE = 8, 128, 128, 5e-3


class Shifted(NamedTuple):
    outcomes: pd.DataFrame
    pictures: pd.DataFrame


def complete_sevens(
    digits: ImageSet,
    steps: int,
    seed: int,
    device: str = "cpu",
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Shifted:
    """Whether each completed seven lies nearer to the mean nine than to the mean seven."""
    labels, rng = digits.labels, np.random.default_rng(seed)
    if labels is None or min(np.sum(labels == 7), np.sum(labels == 9)) < 2:
        raise InputError("The copy of MNIST needs `labels`, with at least two sevens and nines.")
    sevens = rng.permutation(np.flatnonzero(labels == 7))
    tested = sevens[: min(_TESTED, len(sevens) // 2)]
    labels = np.where(np.isin(np.arange(len(labels)), tested), -1, labels.astype(int))
    pools = [digits.images[np.isin(labels, taught)] / 255 for taught in TEACHERS.values()]
    points = Observations.image(pools[0][0]).standardised()[0].points.reshape(-1, 2)
    networks = _learn(pools, points, steps, seed, torch_device(device), checkpoint)
    seven, nine = (digits.images[labels == digit].mean(axis=0) / 255 for digit in (7, 9))
    outcomes, pictures = [], []
    for repeat, truth in enumerate(digits.images[tested] / 255):
        order = rng.permutation(len(points)).reshape(truth.shape[:2])
        for case, seen in SEEN.items():
            trial = Trial(truth, Observations.image(truth).only(order < seen), seed)
            means = [_complete(weights, points, trial.data) for weights in networks]
            for teacher, mean in zip([*TEACHERS, "truth"], [*means, truth], strict=True):
                is_nine = np.linalg.norm(mean - nine) < np.linalg.norm(mean - seven)
                outcomes.append((case, teacher, repeat, is_nine))
                if repeat < _SHOWN and teacher in TEACHERS:
                    pictures.append((case, teacher, repeat, *picture_row(trial, mean)))
    return Shifted(
        pd.DataFrame(outcomes, columns=["context", "teacher", "repeat", "nearer_nine"]),
        pd.DataFrame(pictures, columns=PICTURES),
    )


def _learn(
    pools: list[Floats],
    points: Floats,
    steps: int,
    seed: int,
    device: torch.device,
    checkpoint: Checkpoint,
) -> list[Weights]:
    rngs = [np.random.default_rng(derive_seed(seed, teacher)) for teacher in TEACHERS]
    places = tensor(points, device)

    def episodes(pool: Floats, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        pixels = rng.integers(len(points), size=(_IMAGES, _CONTEXT + _TARGETS))
        values = pool.reshape(len(pool), -1, 1)[rng.integers(len(pool), size=(_IMAGES, 1)), pixels]
        counts = rng.integers(_CONTEXT // 2, _CONTEXT + 1, (_IMAGES, 1, 1))
        return pixels, values, (np.arange(_CONTEXT) < counts) / counts

    def batches() -> Iterator[list[Tensor]]:
        while True:
            yield [tensor(part, device) for part in zip(*map(episodes, pools, rngs), strict=True)]

    def losses(weights: Weights, batch: list[Tensor]) -> Tensor:
        pixels, values, shares = batch
        context, targets = places[pixels.long()].split([_CONTEXT, _TARGETS], dim=2)
        summaries = conditional.summarise(weights, context, values[:, :, :_CONTEXT], shares)
        mean, spread = conditional.predict(weights, summaries[:, :, 0], targets)
        return conditional.negative_log_likelihood(mean, spread, values[:, :, _CONTEXT:])

    starts = [conditional.start(rng, 2, 1) for rng in rngs]
    found = train_stack(
        starts, losses, batches(), lambda k: _RATE * (1 - k / steps), steps, device, checkpoint
    )
    return [{name: weight.cpu() for name, weight in weights.items()} for weights in found]


def _complete(weights: Weights, points: Floats, data: Observations) -> Floats:
    """The network's own picture. Restoring the seen pixels would hide what it made of them."""
    seen = len(data.seen_values)
    context = [points[data.seen.ravel()], data.seen_values, np.full((1, seen), 1 / seen)]
    summary = conditional.summarise(weights, *(tensor([part]) for part in context))
    mean = conditional.predict(weights, summary, tensor([[points]]))[0]
    return mean.double().numpy().reshape(data.values.shape).clip(0, 1)
