"""Every model on series of which a tenth is seen: DBPT's synthetic and finance tasks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.errors import InputError
from noisefit.core.seeds import derive_seed
from noisefit.evaluation.pieces import WHOLE, Share, Tables, batches, work_through
from noisefit.evaluation.scores import histogram_nll
from noisefit.evaluation.trials import TIMING, Trial, as_row, hidden_scores, paths_of, run_trials
from noisefit.series.prepare import prepare
from noisefit.studies.dbpt_comparison import ranks_of, summarise
from noisefit.studies.gap_filling.problems import SYNTHETIC
from noisefit.surrogates.base import Fit, Surrogate
from noisefit.surrogates.observations import Observations

# With a space, which no data set's id has.
SMOOTH, BINARY, PRICES = "synthetic GP", "synthetic Markov", "all prices"
SYNTHETIC_POINTS, TWO_POINTS = 200, [10, 20]
SEEN_SHARE, BIN_WIDTH, FEWEST_POINTS = 0.1, 0.02, 30
SCORES = ["crps", "mse", "cover80", "cover95", "nll", "summed_nll", "summed_error"]
BANDS = ["dataset", "model", "time", "truth", "seen", "mean", "low", "high", "path"]
_SCORE_ROWS = ["dataset", "model", "repeat", *SCORES, "refusal", "failure"]
_PROCESSES = {SMOOTH: SYNTHETIC["smooth"], BINARY: SYNTHETIC["binary"]}


class Interpolated(NamedTuple):
    scores: pd.DataFrame
    bands: pd.DataFrame
    timing: pd.DataFrame


def interpolate(
    models: Mapping[str, Surrogate],
    series: Mapping[str, pd.Series],
    by_rows: Sequence[str],
    synthetic: bool,
    points: int,
    repeats: int,
    paths: int,
    seed: int,
    batch: int = 10,
    share: Share = WHOLE,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Interpolated:
    """Scores of each repeat, and the bands of the first.

    A series that no model can take gets a row with its `refusal`, and a repeat on which a model
    fails a row with its `failure`. Series in `by_rows` are taken as evenly spaced, as trading
    days are.
    """

    def piece(key: str, some: range, dataset: str) -> Tables:
        model, names = models[key], {"dataset": dataset, "model": key}
        if dataset in _PROCESSES:
            trials = synthetic_trials(dataset, some, seed)
        else:
            try:
                window = _window(series[dataset], points, dataset not in by_rows)
            except InputError as error:
                refusal = [names | {"repeat": 0, "refusal": str(error)}]
                return {"scores": pd.DataFrame(refusal if 0 in some else [])}
            trials = [_split(window, seed, dataset, repeat) for repeat in some]
        found = score_series(model, trials, some, names, paths, series_scores)
        if dataset in _PROCESSES and 0 in some:
            trial, names["dataset"] = _two_point_trial(dataset, seed), f"{dataset}, two"
            # Only a figure shows this fit, so it has no scores and a row only if it fails.
            two = score_series(model, [trial], range(1), names, paths, lambda samples, trial: {})
            found["bands"] = pd.concat([found["bands"], two["bands"]])
            if "failure" in two["scores"]:
                found["scores"] = pd.concat([found["scores"], two["scores"]])
        return found

    pieces = [
        (key, some, dataset)
        for key, model in models.items()
        if 1 in model.dimensions
        for some in batches(repeats, batch)
        for dataset in [*(_PROCESSES if synthetic else ()), *series]
    ]
    columns = {"scores": _SCORE_ROWS, "bands": BANDS, "timing": TIMING}
    return Interpolated(**work_through(pieces, piece, columns, share, checkpoint))


def score_series(
    model: Surrogate,
    trials: Sequence[Trial],
    repeats: range,
    names: Mapping[str, Any],
    paths: int,
    score: Callable[[Floats, Trial], dict[str, float]],
) -> dict[str, pd.DataFrame]:
    """The `scores` of each repeat, the `timing`, and for repeat 0 the `bands`, NaN if it failed."""
    found = {}

    def measure(fit: Fit, trial: Trial) -> dict[str, float]:
        samples = paths_of(fit, trial, paths)
        scores = score(samples, trial)
        if trial is first:
            found["bands"] = band_of(samples, trial).assign(**names)
        return scores

    if first := trials[0] if 0 in repeats else None:
        found["bands"] = band_of(np.full((1, *first.truth.shape), np.nan), first).assign(**names)
    results, seconds, _ = run_trials(model, trials, measure)
    rows = [
        {**names, "repeat": repeat, **as_row(result)}
        for repeat, result in zip(repeats, results, strict=True)
    ]
    return found | {
        "scores": pd.DataFrame(rows),
        "timing": pd.DataFrame([{**names, "seconds": seconds}]),
    }


def synthetic_trials(dataset: str, repeats: range, seed: int) -> list[Trial]:
    return [_split(_path(dataset, seed, k), seed, dataset, k) for k in repeats]


def series_scores(samples: Floats, trial: Trial) -> dict[str, float]:
    """CRPS and MSE are in units of the truth's sd. The others scale the truth to [0, 1].

    `nll` is per point, of the density. The summed scores are in the DBPT paper's apparent units:
    over all hidden points, and of a bin's mass. No model sees these scales.
    """
    hidden, least, spread = ~trial.data.seen, trial.truth.min(), np.ptp(trial.truth)
    drawn, truth = (samples[:, hidden] - least) / spread, (trial.truth[hidden] - least) / spread
    scores = hidden_scores(samples, trial, trial.truth.std())
    scores["summed_error"] = float(((drawn.mean(axis=0) - truth) ** 2).sum())
    if len(samples) > 1:
        # Bins are centred on 0 and 1, so that rounding cannot split a two-valued series.
        masses = histogram_nll(drawn, truth, BIN_WIDTH, origin=BIN_WIDTH / 2)
        scores |= {"nll": masses.mean() + np.log(BIN_WIDTH), "summed_nll": masses.sum()}
    return scores


def band_of(samples: Floats, trial: Trial) -> pd.DataFrame:
    """The mean, the 95% band and one path, with time as a share of the window."""
    paths, times = samples[..., 0], trial.data.axes[0]
    low, high = np.quantile(paths, [0.025, 0.975], axis=0, method="weibull")
    known = {"truth": trial.truth[:, 0], "seen": trial.data.seen}
    found = {"mean": paths.mean(axis=0), "low": low, "high": high, "path": paths[0]}
    return pd.DataFrame({"time": (times - times[0]) / np.ptp(times), **known, **found})


def summarise_series(scores: pd.DataFrame, prices: Sequence[str]) -> pd.DataFrame:
    """With the `prices` also pooled. A repeat then stands for one split of each."""
    refused = scores.reindex(columns=["refusal"]).notna().any(axis=1)
    pooled = scores[scores["dataset"].isin(prices) & ~refused].assign(dataset=PRICES)
    return summarise(pd.concat([scores, pooled]), SCORES)


def finance_ranks(scores: pd.DataFrame, stocks: Sequence[str]) -> pd.DataFrame:
    """The DBPT paper's average rank, over the NLL and the MSE of each stock."""
    return ranks_of(scores[scores["dataset"].isin(stocks)], ["summed_nll", "summed_error"])


def _path(dataset: str, seed: int, repeat: int) -> Observations:
    rng = np.random.default_rng(derive_seed(seed, "interpolation", dataset, repeat, "path"))
    return Observations.series(_PROCESSES[dataset](SYNTHETIC_POINTS, rng))


def _window(series: pd.Series, points: int, by_time: bool) -> Observations:
    if series.count() < FEWEST_POINTS:
        raise InputError(f"This needs {FEWEST_POINTS} values, and the series has {series.count()}.")
    whole = prepare(series.dropna(), spacing="time" if by_time else "rows", repeats="replicates")
    window = Observations.series(whole.values[-points:], whole.offsets[-points:])
    if not np.ptp(window.values):
        raise InputError(f"The last {len(window.values)} values are all the same.")
    return window


def _split(whole: Observations, seed: int, dataset: str, repeat: int) -> Trial:
    seed, size = derive_seed(seed, "interpolation", dataset, repeat), whole.seen.size
    seen = np.random.default_rng(seed).permutation(size) < round(SEEN_SHARE * size)
    return Trial(whole.values, whole.only(seen), seed)


def _two_point_trial(dataset: str, seed: int, repeat: int = 0) -> Trial:
    """On the first path whose two seen values differ. Equal ones give every model a flat line."""
    whole = _path(dataset, seed, repeat)
    if not np.ptp(whole.values[TWO_POINTS]):
        return _two_point_trial(dataset, seed, repeat + 1)
    seen = np.isin(np.arange(SYNTHETIC_POINTS), TWO_POINTS)
    return Trial(whole.values, whole.only(seen), derive_seed(seed, "two points", dataset))
