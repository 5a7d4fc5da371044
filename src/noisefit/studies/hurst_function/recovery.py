"""Recovering h(t) from exact paths: the likelihood against the ratio estimator."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.errors import InputError
from noisefit.core.seeds import derive_seed
from noisefit.evaluation.uncertainty import Measured, bootstrapped, root_mean_square
from noisefit.evaluation.verdicts import evidence_table
from noisefit.fractional.hurst.classical import WINDOW, ratio_function
from noisefit.fractional.hurst.function import estimate_hurst_function
from noisefit.fractional.hurst_shapes import HORIZON, SIGMOIDS
from noisefit.fractional.simulate import mbm

FIRST_SCORED_TIME = 0.1  # the ratio estimator's first full window, at Tong et al.'s 200 steps
COARSE_STEPS, FINE_STEPS = 200, 12_800
_LEAST_REPEATS = 10


def _ratio(paths: Floats, pooled: bool) -> pd.DataFrame:
    return pd.DataFrame({"hurst": ratio_function(paths, pooled=pooled)})


_METHODS: dict[str, Callable[[Floats], pd.DataFrame]] = {
    "spline": partial(estimate_hurst_function, horizon=HORIZON, scale="auto", model="pure"),
    "spline-varying": partial(estimate_hurst_function, horizon=HORIZON, model="pure"),
    "spline-robust": partial(estimate_hurst_function, horizon=HORIZON),
    "ratio": partial(_ratio, pooled=False),
    "ratio-pooled": partial(_ratio, pooled=True),
}


def recover_function(
    shape: str, steps: int, paths: list[int], repeats: int, seed: int
) -> pd.DataFrame:
    """Each method's curve on each repeat, at the scored times. A refusal leaves it empty."""
    times = np.linspace(0, HORIZON, steps + 1)
    scored = times >= max(FIRST_SCORED_TIME, times[WINDOW])
    tables = []
    for count in paths:
        for repeat in range(repeats):
            own_seed = derive_seed(seed, count, repeat)
            values = mbm(steps, SIGMOIDS[shape], horizon=HORIZON, paths=count, seed=own_seed)
            for name, method in _METHODS.items():
                try:
                    curve = method(values)
                except InputError:
                    curve = pd.DataFrame({"hurst": np.full(steps + 1, np.nan)})
                labels = {"shape": shape, "paths": count, "repeat": repeat, "method": name}
                curve = curve.assign(time=times, truth=SIGMOIDS[shape](times), **labels)
                tables.append(curve[scored])
    return pd.concat(tables, ignore_index=True)


def score_curves(curves: pd.DataFrame) -> pd.DataFrame:
    """Per method and number of paths, over both shapes: RMSE, and the band's pointwise coverage."""
    rows = []
    for (method, paths), fits in _per_fit(curves).groupby(["method", "paths"], sort=False):
        rmse = bootstrapped(root_mean_square, fits["error"].dropna())
        covered = bootstrapped(np.mean, fits["covered"].dropna())
        rows.append((method, paths, len(fits), fits["error"].isna().mean(), *rmse, *covered))
    columns = ["method", "paths", "fits", "refused", "rmse", "rmse_low", "rmse_high"]
    return pd.DataFrame(rows, columns=[*columns, "coverage", "coverage_low", "coverage_high"])


def ratio_evidence(repeats: int, seed: int) -> pd.DataFrame:
    """Whether the ratio estimator's error falls with more paths, and on a finer grid."""

    def errors(steps: int, paths: int = 1, window: int = WINDOW) -> Floats:
        times, shape = np.linspace(0, HORIZON, steps + 1), SIGMOIDS["falling"]
        own_seed = derive_seed(seed, steps, paths, window)
        values = mbm(steps, shape, horizon=HORIZON, paths=repeats * paths, seed=own_seed)
        curves = np.array([ratio_function(group, window) for group in np.split(values, repeats)])
        return root_mean_square((curves - shape(times))[:, times >= FIRST_SCORED_TIME])

    def relative_to_one_coarse_path(better: Floats) -> Measured:
        return bootstrapped(_error_ratio, better, errors(COARSE_STEPS))

    grown_window = WINDOW * int(np.sqrt(FINE_STEPS / COARSE_STEPS))
    measured = {
        "ratio_more_paths": errors(COARSE_STEPS, paths=20),
        "ratio_converges": errors(FINE_STEPS, window=grown_window),
        "ratio_converges_fixed_window": errors(FINE_STEPS),
    }
    return evidence_table(
        {claim: relative_to_one_coarse_path(better) for claim, better in measured.items()},
        caveat=f"fewer than {_LEAST_REPEATS} repeats" if repeats < _LEAST_REPEATS else "",
    )


def _error_ratio(better: Floats, worse: Floats, axis: int) -> Floats:
    return root_mean_square(better, axis) / root_mean_square(worse, axis)


def _per_fit(curves: pd.DataFrame) -> pd.DataFrame:
    inside = curves["truth"].between(curves["low"], curves["high"]).astype(float)
    points = curves.assign(
        error=(curves["hurst"] - curves["truth"]) ** 2, covered=inside.where(curves["low"].notna())
    )
    by_fit = points.groupby(["method", "paths", "shape", "repeat"], sort=False)
    fits = by_fit[["error", "covered"]].mean().reset_index()
    return fits.assign(error=np.sqrt(fits["error"]))
