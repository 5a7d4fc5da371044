"""How the default gap filler's time and memory grow with the length of a series.

    python benchmarks/fill_scaling.py [ROWS ...]

A tenth of the rows are hidden, singly and in runs. Each series is fitted, tabulated and sampled
ten times in a new process. The cost is linear if the time per row does not grow, and the last
column says whether the intervals still hold. Memory is measured on Linux and macOS.
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from noisefit import fbm, fill_gaps

KINDS = ("rough", "seasonal", "irregular")


def series_of(kind: str, rows: int, rng: np.random.Generator) -> pd.Series:
    if kind == "rough":
        return pd.Series(fbm(rows - 1, 0.3, seed=rng)[0])
    if kind == "seasonal":
        daily = np.exp(np.sin(2 * np.pi * np.arange(rows) / 288))
        return pd.Series(daily + rng.normal(0, 0.01, rows).cumsum() + rng.normal(0, 0.1, rows))
    steps = rng.exponential(size=rows)
    walk = rng.normal(0, np.sqrt(steps)).cumsum()
    return pd.Series(walk + rng.normal(0, 0.3, rows), steps.cumsum())


def measure(kind: str, rows: int) -> tuple[float, int, float]:
    """CPU seconds, the process's peak memory in bytes, and the coverage of 95% intervals."""
    rng = np.random.default_rng(0)
    truth = series_of(kind, rows, rng)
    hidden = (rng.random(rows) < 0.05) | (np.arange(rows) % 1000 // 50 == 10)
    start = time.process_time()
    filled = fill_gaps(truth.mask(hidden), seed=0)
    held = truth.between(filled.table["low"], filled.table["high"])[hidden].mean()
    filled.sample(10)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak if sys.platform == "darwin" else 1024 * peak, held


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or [10_000, 100_000]
    print(f"{'series':<11}{'rows':>10}{'CPU s':>8}{'per row, to first':>19}{'MB':>6}{'held':>7}")
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as fresh:
        for kind in KINDS:
            first = None
            for rows in sizes:
                seconds, peak, held = fresh.submit(measure, kind, rows).result()
                first = first or seconds / rows
                print(
                    f"{kind:<11}{rows:>10,}{seconds:>8.1f}{seconds / rows / first:>19.2f}"
                    f"{peak / 1e6:>6.0f}{held:>7.1%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
