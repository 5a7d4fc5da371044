"""DBPT with one part changed at a time: its decoder, its mask and the resolution of its grid."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.studies.interpolation import SMOOTH, band_of, synthetic_trials
from noisefit.studies.trials import hidden_scores, paths_of, timed_fits
from noisefit.surrogates.models.dbpt import DBPT

VARIANTS: dict[str, dict[str, Any]] = {
    "dbpt": {},
    "mask": {"keep": 0.5},
    "mlp": {"decoder": "mlp"},
    "transformer": {"decoder": "transformer"},
    **{f"grid{grid}": {"grid": grid} for grid in (400, 600, 800)},
}
_MOST_PATHS = 1000  # no histogram is made


class Varied(NamedTuple):
    scores: pd.DataFrame
    bands: pd.DataFrame


def vary_dbpt(settings: dict[str, Any], repeats: int, paths: int, seed: int) -> Varied:
    """On the synthetic GP. Every grid is read at the same 200 points, so that all scores compare.

    `jaggedness` is the paths' mean absolute second difference. `reach` is the size of the mean at
    hidden points over its size at seen ones, both about the seen values' average.
    """
    trials = synthetic_trials(SMOOTH, repeats, seed)
    scores, bands = [], []
    for variant, change in VARIANTS.items():
        names = {"dataset": SMOOTH, "model": variant}
        fits = timed_fits(DBPT(**settings | change), trials)[0]
        for repeat, (fit, trial) in enumerate(zip(fits, trials, strict=True)):
            samples, scale = paths_of(fit, trial, min(paths, _MOST_PATHS)), trial.truth.std()
            seen, mean = trial.data.seen, samples.mean(axis=0)
            swing = np.abs(mean - trial.data.seen_values.mean())
            shape = {
                "seen_mse": np.mean((mean - trial.truth)[seen] ** 2) / scale**2,
                "jaggedness": np.abs(np.diff(samples, 2, axis=1)).mean() / scale,
                "reach": swing[~seen].mean() / swing[seen].mean(),
            }
            scores.append(names | {"repeat": repeat} | hidden_scores(samples, trial, scale) | shape)
            if repeat == 0:
                bands.append(band_of(samples, trial).assign(**names))
    return Varied(pd.DataFrame(scores), pd.concat(bands))
