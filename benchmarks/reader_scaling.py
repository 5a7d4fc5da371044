"""How the reader's time and memory grow with the number of rows.

    python benchmarks/reader_scaling.py [ROWS ...]

Each file is read in a new process, and again by `pandas.read_csv` told the file's exact form.
Reading is linear if the cost per row does not grow. Memory is measured on Linux and macOS.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from noisefit.data.reader import read_series

FORMS = {
    "ISO times": {"sep": ",", "decimal": ".", "date_format": "%Y-%m-%d %H:%M:%S"},
    "day first, decimal comma": {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M"},
}


def write(path: Path, rows: int, form: str) -> None:
    times = pd.date_range("2000-01-13", periods=rows, freq="min", name="time")
    values = np.random.default_rng(0).normal(size=rows).cumsum().round(4)
    pd.Series(values, times, name="value").to_csv(path, **FORMS[form])


def peak_bytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak


def measure(path: Path, form: str) -> tuple[float, float, int]:
    """CPU seconds of the reader and of pandas, and the reader's rise in peak memory."""
    before, start = peak_bytes(), time.process_time()
    series = read_series(path)
    middle, memory = time.process_time(), peak_bytes() - before
    told = pd.read_csv(path, index_col=0, parse_dates=True, **FORMS[form])
    end = time.process_time()
    pd.testing.assert_series_equal(series, told["value"])
    return middle - start, end - middle, memory


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or [100_000, 1_000_000, 10_000_000]
    print(f"{'form':<26}{'rows':>12}{'µs/row':>8}{'bytes/row':>11}{'time/pandas':>13}")
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh,
    ):
        path = Path(folder, "series.csv")
        for form in FORMS:
            for rows in sizes:
                fresh.submit(write, path, rows, form).result()
                ours, theirs, memory = fresh.submit(measure, path, form).result()
                print(
                    f"{form:<26}{rows:>12,}{1e6 * ours / rows:>8.1f}{memory / rows:>11.0f}"
                    f"{ours / theirs:>13.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
