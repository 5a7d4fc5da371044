"""Time and memory of each analysis command at two sizes, and the time of its first call.

    python -m benchmarks.scaling [--docs] [COMMAND ...]

Each run is a new process on a simulated CSV file, start-up included. It needs Linux or macOS.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.pages import machine, rewrite_measured

PAGE = Path(__file__).parents[1] / "docs" / "scaling.md"
USUAL = 2_500  # ten years of trading days
TRACK_POINTS = 40
CASES = [
    ("inspect", "prices", USUAL),
    ("hurst", "prices", USUAL),
    ("hurst --compare --over-time", "prices", USUAL),
    ("fill", "sensor", USUAL),
    ("fill --ahead 60", "prices", USUAL),
    ("volatility", "prices", USUAL),
    ("inspect", "sensor", 100_000),
    ("hurst", "rough", 100_000),
    ("hurst --by track --kind path", "tracks", 20_000),
    ("hurst --by track --kind path --no-tracks", "tracks", 2_000),
    ("fill --no-check", "sensor", 10_000),
    ("fill --no-check", "uneven", 10_000),
]
FIRST_CALLS = [
    ("fill", "sensor", USUAL),
    ("volatility", "prices", USUAL),
    ("volatility --method grid", "prices", 242),
]
SAMPLER = ("volatility --method mclmc", "prices", 242)  # JAX compiles in every process
FIRST_HEADER = "| Command | Series | Rows | First call | Later calls |\n|---|---|---|---|---|"
HEADER = "| Command | Series | Rows | CPU seconds | Growth | Peak MB |\n|---|---|---|---|---|---|"


def write_series(kind: str, rows: int, path: Path) -> None:
    # Imported here, in a worker: a child's peak memory starts from that of its parent.
    import numpy as np
    import pandas as pd

    from noisefit import fbm
    from noisefit.heston.model import Parameters, simulate

    rng, row = np.random.default_rng(0), np.arange(rows)
    times = pd.date_range("2020-01-01", periods=rows, freq="5min")
    missing = (rng.random(rows) < 0.05) | (row % 1000 // 50 == 10)
    if kind == "prices":
        returns = simulate(Parameters(0.03, 4.0, 0.04, 0.45, -0.6), 0.04, rows, seed=rng)[0][0]
        values, missing = 100 * np.exp(returns.cumsum()), np.zeros(rows, dtype=bool)
        times = pd.bdate_range(end="2024-12-31", periods=rows)
    elif kind == "rough":
        values, missing = fbm(rows - 1, 0.3, horizon=rows, seed=rng)[0], rng.random(rows) < 0.01
    elif kind == "tracks":
        values = fbm(TRACK_POINTS - 1, 0.3, paths=rows // TRACK_POINTS, seed=rng).ravel()
        times = pd.MultiIndex.from_arrays(divmod(row, TRACK_POINTS), names=["track", "frame"])
        pd.Series(values, times, name="x").round(5).to_csv(path)
        return
    elif kind == "sensor":
        daily = np.exp(np.sin(2 * np.pi * row / 288))
        values = daily + rng.normal(0, 0.01, rows).cumsum() + rng.normal(0, 0.1, rows)
    else:
        steps = rng.exponential(size=rows)
        times = pd.Index(steps.cumsum())
        values = rng.normal(0, np.sqrt(steps)).cumsum() + rng.normal(0, 0.3, rows)
    series = pd.Series(values, times.rename("time"), name="value")
    series.mask(missing).round(5).to_csv(path)


def measure(command: str, path: Path, cache: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    arguments = [sys.executable, "-m", "noisefit", *command.split(), str(path)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "NUMBA_CACHE_DIR": str(cache)}
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"noisefit {command} failed on {path.name}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def table_lines(commands: list[str]) -> Iterator[str]:
    def chosen(cases: list[tuple[str, str, int]]) -> list[tuple[str, str, int]]:
        return [case for case in cases if not commands or case[0].split()[0] in commands]

    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as worker:
        filled = Path(folder, "compiled")

        def run(command: str, kind: str, rows: int, cache: Path = filled) -> tuple[float, float]:
            if not (path := Path(folder, f"{kind}_{rows}.csv")).exists():
                worker.submit(write_series, kind, rows, path).result()
            return measure(command, path, cache)

        first_calls = []
        for command, kind, rows in chosen(FIRST_CALLS):
            empty = Path(tempfile.mkdtemp(dir=folder))
            first, later = (run(command, kind, rows, empty)[0] for _ in range(2))
            shutil.copytree(empty, filled, dirs_exist_ok=True)
            first_calls.append(f"| `{command}` | {kind} | {rows:,} | {first:.1f} | {later:.1f} |")
        for command, kind, rows in chosen([SAMPLER]):
            later = run(command, kind, rows)[0]
            first_calls.append(f"| `{command}` | {kind} | {rows:,} | | {later:.1f} |")

        yield HEADER
        for command, kind, rows in chosen(CASES):
            (time, memory), (time10, memory10) = (run(command, kind, n) for n in (rows, 10 * rows))
            yield (
                f"| `{command}` | {kind} | {rows:,} → {10 * rows:,} | {time:.1f} → {time10:.1f} "
                f"| {time10 / time:.1f} | {memory:.0f} → {memory10:.0f} |"
            )
        if first_calls:
            yield "\nCPU seconds of the first call after installing, which compiles:\n"
            yield from [FIRST_HEADER, *first_calls]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("commands", nargs="*", default=[], metavar="COMMAND")
    chosen.add_argument("--docs", action="store_true", help="rewrite the tables in docs/scaling.md")
    options, lines = parser.parse_args(), []
    for line in table_lines(options.commands):
        print(line, flush=True)
        lines.append(line)
    if options.docs:
        rewrite_measured(PAGE, "\n".join([*lines, "", f"Measured on {machine()}.", ""]))


if __name__ == "__main__":
    main()
