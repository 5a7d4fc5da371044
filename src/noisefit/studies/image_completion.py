"""Every model on images of which some pixels are seen."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from noisefit.arrays import Floats, Integers
from noisefit.data.shrinking import shrunk
from noisefit.errors import InputError
from noisefit.evaluation.scores import average_ranks
from noisefit.seeds import derive_seed
from noisefit.studies.trials import SUMMARY, Trial, hidden_scores, paths_of, summarise, timed_fits
from noisefit.surrogates.base import Fit, Surrogate
from noisefit.surrogates.observations import Observations

# Counts of seen pixels are set for the text's sizes. Other images keep the share.
TEXTS_PIXELS = {"grey": 28 * 28, "colour": 32 * 32}
SCORES = ["psnr", "ssim", "crps", "cover80", "cover95", "flat_psnr"]
PICTURES = ["dataset", "model", "repeat", "height", "width", "truth", "seen", "mean"]
_NAMES = ["dataset", "model", "seen", "swept", "repeat"]
_SHORTEST_SIDE = 7  # SSIM's window
_HIGHEST_PSNR = 60.0  # beyond what 8 bits hold; a perfect completion would score infinity
_PICTURES_KEPT = 10


class Images(Protocol):
    """What a study needs of `data.images.ImageSet`, whose module knows files."""

    @property
    def images(self) -> np.ndarray: ...
    @property
    def labels(self) -> np.ndarray | None: ...


class Completed(NamedTuple):
    scores: pd.DataFrame
    pictures: pd.DataFrame
    timing: pd.DataFrame


def complete_images(
    models: Mapping[str, Surrogate],
    image_sets: Mapping[str, Images],
    sizes: Mapping[str, Mapping[str, Any]],
    not_swept: Sequence[str],
    longest_side: int,
    paths: int,
    seed: int,
) -> Completed:
    """`sizes` has, for grey and for colour, the number of `images`, `seen` and the `sweep`.

    Rows of the sweep have `swept` true. What is refused gets a row that says why.
    """
    models = {key: model for key, model in models.items() if 2 in model.dimensions}
    scores: list[dict[str, Any]] = []
    pictures, timing = [], []
    for dataset, images in image_sets.items():
        tone = "grey" if images.images.shape[3] == 1 else "colour"
        size, own_seed = sizes[tone], derive_seed(seed, "image_completion", dataset)
        chosen = images.images[choose_images(images, size["images"], own_seed)]
        truths = [shrunk(image, longest_side) / 255 for image in chosen]
        for key, model in models.items():
            for seen, swept in _counts(truths[0], size, TEXTS_PIXELS[tone], key not in not_swept):
                names = {"dataset": dataset, "model": key, "seen": seen, "swept": swept}
                try:
                    trials = [_trial(truth, seen, own_seed, k) for k, truth in enumerate(truths)]
                    fits, seconds = timed_fits(model, trials)
                except InputError as error:
                    scores.append(names | {"repeat": 0, "refusal": str(error)})
                    continue
                if not swept:
                    timing.append((dataset, key, seconds))
                for repeat, (fit, trial) in enumerate(zip(fits, trials, strict=True)):
                    mean = fit.mean(paths, derive_seed(trial.seed, "mean"))
                    scores.append(names | {"repeat": repeat} | _scores(fit, mean, trial, paths))
                    if not swept and repeat < _PICTURES_KEPT:
                        pictures.append((dataset, key, repeat, *picture_row(trial, mean)))
    return Completed(
        pd.DataFrame(scores, columns=[*_NAMES, *SCORES, "refusal"]).astype({"swept": bool}),
        pd.DataFrame(pictures, columns=PICTURES),
        pd.DataFrame(timing, columns=["dataset", "model", "seconds"]),
    )


def choose_images(images: Images, count: int, seed: int) -> Integers:
    """At random, taking the classes in turn. A small set repeats, each time under a new mask."""
    order = np.random.default_rng(seed).permutation(len(images.images))
    if images.labels is not None:
        labels = pd.Series(images.labels[order])
        order = order[np.lexsort((labels, labels.groupby(labels).cumcount()))]
    return np.resize(order, count)


def picture_row(trial: Trial, mean: Floats) -> tuple[Any, ...]:
    """The last five of `PICTURES`, with the pixels as flat bytes."""
    truth, completed = (np.round(255 * x).astype(np.uint8).ravel() for x in (trial.truth, mean))
    return *trial.data.shape, truth, trial.data.seen.ravel(), completed


def image_quality(truth: Floats, completed: Floats) -> dict[str, float]:
    """Of the whole image, with intensities in [0, 1]."""
    with np.errstate(divide="ignore"):
        psnr = peak_signal_noise_ratio(truth, completed, data_range=1)
    ssim = structural_similarity(truth, completed, data_range=1, channel_axis=-1)
    return {"psnr": min(psnr, _HIGHEST_PSNR), "ssim": ssim}


def summarise_images(scores: pd.DataFrame) -> pd.DataFrame:
    parts = [
        summarise(group, SCORES).assign(seen=seen, swept=swept)
        for (seen, swept), group in scores.groupby(["seen", "swept"])
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=[*SUMMARY, "seen", "swept"])


def image_ranks(scores: pd.DataFrame, datasets: Sequence[str]) -> pd.DataFrame:
    """The text's average rank, over the PSNR and the SSIM of each data set."""
    chosen = scores[scores["dataset"].isin(datasets) & ~scores["swept"]]
    means = chosen.groupby(["model", "dataset"])[["psnr", "ssim"]].mean().unstack()
    return average_ranks(-means.dropna()).rename("rank").reset_index()


def _counts(
    image: Floats, size: Mapping[str, Any], out_of: int, sweep: bool
) -> Iterator[tuple[int, bool]]:
    pixels = image[..., 0].size
    wanted = [size["seen"], *(size["sweep"] if sweep else ())]
    counts = dict.fromkeys(min(max(round(n * pixels / out_of), 2), pixels - 1) for n in wanted)
    return ((count, index > 0) for index, count in enumerate(counts))


def _trial(truth: Floats, seen: int, seed: int, repeat: int) -> Trial:
    """Masks are nested: more seen pixels include the fewer."""
    height, width = truth.shape[:2]
    if min(height, width) < _SHORTEST_SIDE:
        raise InputError(
            f"SSIM needs {_SHORTEST_SIDE} pixels on each side, not {width} by {height}."
        )
    seed = derive_seed(seed, repeat)
    order = np.random.default_rng(seed).permutation(height * width).reshape(height, width)
    return Trial(truth, Observations.image(truth).only(order < seen), seed)


def _scores(fit: Fit, mean: Floats, trial: Trial, paths: int) -> dict[str, float]:
    flat = np.where(trial.data.seen[..., None], trial.truth, 0.5)
    return {
        **image_quality(trial.truth, mean),
        **hidden_scores(paths_of(fit, trial, paths), trial),
        "flat_psnr": image_quality(trial.truth, flat)["psnr"],
    }
