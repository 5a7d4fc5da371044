"""Every model on images of which some pixels are seen."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.errors import InputError
from noisefit.core.seeds import derive_seed
from noisefit.data.image_set import ImageSet, shrunk
from noisefit.evaluation.failures import Failure, require_finite
from noisefit.evaluation.pieces import WHOLE, Share, Tables, batches, work_through
from noisefit.evaluation.trials import TIMING, Trial, hidden_scores, paths_of, run_trials
from noisefit.studies.dbpt_comparison import SUMMARY, ranks_of, summarise
from noisefit.surrogates.base import Fit, Surrogate
from noisefit.surrogates.observations import Observations

# Counts of seen pixels are set for the DBPT paper's sizes. Other images keep the share.
PUBLISHED_PIXELS = {"grey": 28 * 28, "colour": 32 * 32}
SCORES = ["psnr", "ssim", "crps", "cover80", "cover95", "flat_psnr"]
PICTURES = ["dataset", "model", "repeat", "height", "width", "truth", "seen", "mean"]
_NAMES = ["dataset", "model", "seen", "swept", "repeat"]
_SHORTEST_SIDE = 7  # SSIM's window
_HIGHEST_PSNR = 60.0  # beyond what 8 bits hold; a perfect completion would score infinity
_PICTURES_KEPT = 10


class Completed(NamedTuple):
    scores: pd.DataFrame
    pictures: pd.DataFrame
    timing: pd.DataFrame


def complete_images(
    models: Mapping[str, Surrogate],
    image_sets: Mapping[str, ImageSet],
    sizes: Mapping[str, Mapping[str, Any]],
    not_swept: Sequence[str],
    longest_side: int,
    paths: int,
    seed: int,
    batch: int = 10,
    share: Share = WHOLE,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Completed:
    """`sizes` has, for grey and for colour, the number of `images`, `seen` and the `sweep`.

    Rows of the sweep have `swept` true. Images that no model can take get a row with their
    `refusal`. An image on which a model fails gets a row with its `failure`, and no pixels.
    """
    seeds = {dataset: derive_seed(seed, "image_completion", dataset) for dataset in image_sets}
    truths, counts = {}, {}
    for dataset, images in image_sets.items():
        tone = "grey" if images.images.shape[3] == 1 else "colour"
        chosen = images.images[choose_images(images, sizes[tone]["images"], seeds[dataset])]
        truths[dataset] = [shrunk(image, longest_side) / 255 for image in chosen]
        counts[dataset] = _counts(truths[dataset][0], sizes[tone], PUBLISHED_PIXELS[tone])

    def piece(key: str, some: range, dataset: str, seen: int) -> Tables:
        swept = seen != counts[dataset][0]
        names = {"dataset": dataset, "model": key, "seen": seen, "swept": swept}
        try:
            trials = [_trial(truths[dataset][k], seen, seeds[dataset], k) for k in some]
        except InputError as error:
            refusal = [names | {"repeat": 0, "refusal": str(error)}]
            return {"scores": pd.DataFrame(refusal if 0 in some else [])}
        found = _complete(models[key], trials, some, names, paths)
        return {"scores": found["scores"]} if swept else found

    # With the batch outermost, each job's share holds cheap and costly numbers of pixels alike.
    pieces = [
        (key, range(some.start, min(some.stop, len(truths[dataset]))), dataset, seen)
        for key, model in models.items()
        if 2 in model.dimensions
        for some in batches(max(map(len, truths.values()), default=0), batch)
        for dataset in image_sets
        if some.start < len(truths[dataset])
        for seen in counts[dataset][: 1 if key in not_swept else None]
    ]
    scores = [*_NAMES, *SCORES, "refusal", "failure"]
    columns = {"scores": scores, "pictures": PICTURES, "timing": TIMING}
    found = work_through(pieces, piece, columns, share, checkpoint)
    return Completed(found["scores"].astype({"swept": bool}), found["pictures"], found["timing"])


def _complete(
    model: Surrogate, trials: Sequence[Trial], repeats: range, names: dict[str, Any], paths: int
) -> Tables:
    def measure(fit: Fit, trial: Trial) -> tuple[Floats, dict[str, Any]]:
        mean = fit.mean(paths, derive_seed(trial.seed, "mean"))
        require_finite({"mean": mean})
        return mean, _scores(fit, mean, trial, paths)

    results, seconds, _ = run_trials(model, trials, measure)
    scores, pictures = [], []
    for repeat, trial, result in zip(repeats, trials, results, strict=True):
        mean, row = (
            (np.empty(0), {"failure": result.cause}) if isinstance(result, Failure) else result
        )
        scores.append(names | {"repeat": repeat} | row)
        if repeat < _PICTURES_KEPT:
            pictures.append((names["dataset"], names["model"], repeat, *picture_row(trial, mean)))
    return {
        "scores": pd.DataFrame(scores),
        "pictures": pd.DataFrame(pictures, columns=PICTURES),
        "timing": pd.DataFrame([names | {"seconds": seconds}]),
    }


def choose_images(images: ImageSet, count: int, seed: int) -> Integers:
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
    """The DBPT paper's average rank, over the PSNR and the SSIM of each data set."""
    chosen = scores[scores["dataset"].isin(datasets) & ~scores["swept"]]
    return ranks_of(chosen, ["psnr", "ssim"], sign=-1)


def _counts(image: Floats, size: Mapping[str, Any], out_of: int) -> list[int]:
    """The main number of seen pixels, and then the others of the sweep."""
    pixels, wanted = image[..., 0].size, [size["seen"], *size["sweep"]]
    return list(dict.fromkeys(min(max(round(n * pixels / out_of), 2), pixels - 1) for n in wanted))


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
