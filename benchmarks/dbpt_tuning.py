"""Choose the sizes that DBPT's paper leaves open, on data that none of its claims is judged on.

Usage: python -m benchmarks.dbpt_tuning [series | images] [SETTINGS AS JSON ...]

Each candidate is scored at growing budgets within the published minute, beside our dense variant.
"""

import json
import sys
import time
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
from skimage import data as photos
from skimage.metrics import peak_signal_noise_ratio
from skimage.transform import resize
from sklearn.datasets import load_digits

from noisefit.core.arrays import Arrays
from noisefit.core.checkpoints import Checkpoint
from noisefit.data.packaged import PACKAGED_SERIES
from noisefit.evaluation.scores import crps
from noisefit.studies.gap_filling.problems import SYNTHETIC
from noisefit.surrogates.base import Fit
from noisefit.surrogates.models.dbpt import DBPT
from noisefit.surrogates.models.dbpt_pointwise import PointwiseDBPT
from noisefit.surrogates.observations import Observations

BUDGETS = {"series": (100, 200, 400, 800), "images": (500, 1500, 4000)}
CANDIDATES: dict[str, list[dict[str, Any]]] = {
    "series": [
        *({"reach": reach} for reach in (0.25, 0.5, 1.0, 2.0)),
        {"reach": 1.0, "width": 16},
        *({"reach": 1.4} | change for change in ({"width": 4}, {"noise": 1}, {"noise": 16})),
    ],
    "images": [{"image_reach": 0.3}, {"image_reach": 0.6}, {"image_reach": 1.0}],
}


class Continued(Checkpoint):
    """Holds a training's last step, so that a longer one goes on from there."""

    def __init__(self) -> None:
        self.left = 0
        self._state: Arrays | None = None

    def load(self) -> Arrays | None:
        return self._state

    def is_due(self) -> bool:
        self.left -= 1
        return self.left == 0

    def save(self, state: Arrays) -> None:
        self._state = {name: array.copy() for name, array in state.items()}


def series(rng: np.random.Generator) -> list[list[tuple[Observations, int]]]:
    """One stack: the two synthetic processes, and years of the oil price."""
    oil = PACKAGED_SERIES["wti"]().to_numpy()
    wholes = [SYNTHETIC[name](200, rng) for name in ("smooth", "binary") for _ in range(2)]
    wholes += [oil[start : start + 200] for start in range(0, 6000, 1500)]
    return [[(Observations.series(whole), 20) for whole in wholes]]


def images(rng: np.random.Generator) -> list[list[tuple[Observations, int]]]:
    """Two stacks: a digit that is not MNIST's, and a photograph that is not CIFAR's."""
    digit = np.pad((2 * resize(load_digits().images[3] / 16, (20, 20)) - 0.5).clip(0, 1), 4)
    face = resize(photos.astronaut()[20:220, 120:320], (32, 32), anti_aliasing=True)
    return [[(Observations.image(digit), 100)], [(Observations.image(face), 500)]]


def score(fit: Fit, whole: Observations) -> float:
    """PSNR for an image. For a series, the hidden points' CRPS over its standard deviation."""
    if len(whole.shape) == 2:
        return peak_signal_noise_ratio(whole.values, fit.mean(16, seed=0), data_range=1)
    return crps(fit.sample(64, seed=0), whole.values)[~fit.data.seen].mean() / whole.values.std()


def main(domain: str, candidates: list[dict[str, Any]]) -> None:
    rng = np.random.default_rng(2718)
    for stack in {"series": series, "images": images}[domain](rng):
        wholes = [whole for whole, _ in stack]
        batch = [w.only(rng.permutation(w.seen.size).reshape(w.shape) < n) for w, n in stack]

        def scored(model: DBPT, wholes: list = wholes, batch: list = batch) -> float:
            return fmean(map(score, model.fit_many(batch, range(len(batch))), wholes))

        print(f"{wholes[0].values.shape}: dense {scored(DBPT()):.3f}")
        for candidate in candidates:
            settings, kept, done = dict(candidate), Continued(), 0
            budgets, started = settings.pop("budgets", BUDGETS[domain]), time.process_time()
            model, cells = PointwiseDBPT(checkpoint=kept, **settings), []
            for steps in budgets:
                kept.left, done = steps - done, steps
                cells.append(
                    f"{steps}: {scored(replace(model, steps=steps, image_steps=steps)):.3f}"
                )
            seconds = (time.process_time() - started) / len(batch)
            print(f"  {settings} {', '.join(cells)} ({seconds:.1f} CPU seconds each)", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:2] or BUDGETS:
        main(name, [json.loads(text) for text in sys.argv[2:]] or CANDIDATES[name])
