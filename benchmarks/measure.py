"""Timing each side in fresh processes, with the same cores and an empty compilation cache."""

import json
import os
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.frame import PEERS, ROOT, Data, Measurement, Quality, Side, Timed
from benchmarks.works.registry import WORKS

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def measure(name: str, clock: str) -> dict[str, Measurement]:
    """The sides take turns, so that a slow spell of the machine falls on all of them."""
    work = WORKS[name]
    runs: dict[str, list[Any]] = {side: [] for side in work.sides}
    limits = dict.fromkeys(_THREAD_LIMITS, str(work.cores))
    with TemporaryDirectory() as folder:
        np.savez(Path(folder, "inputs.npz"), **work.inputs())
        for turn in range(max(side.processes for side in work.sides.values())):
            for label in (label for label, side in work.sides.items() if turn < side.processes):
                print(f"{name}: {label}", file=sys.stderr, flush=True)
                with TemporaryDirectory() as cache:
                    subprocess.run(
                        [sys.executable, "-m", "benchmarks.measure", name, label, clock, folder],
                        cwd=ROOT,
                        env=os.environ
                        | limits
                        | {"NUMBA_CACHE_DIR": cache, "JAX_PLATFORMS": "cpu"},
                        preexec_fn=lambda: _keep_to(work.cores),
                        check=True,
                    )
                runs[label].append(json.loads(Path(folder, "found.json").read_text()))
    return {
        label: Measurement(
            *(median(run[part] for run in own) for part in ("imports", "cold", "warm")),
            Quality(**own[0]["quality"]),
        )
        for label, own in runs.items()
    }


def time_side(side: Side, data: Data, clock: str) -> Measurement:
    now = CLOCKS[clock]
    started = now()
    call = side.start(data)
    imports = now() - started
    results, seconds = [], []
    for number in range(1 + side.warm_calls):
        started = now()
        found = call(number)
        if not isinstance(found, Timed):
            found = Timed(found, {clock: now() - started})
        results.append(found.result)
        seconds.append(found.seconds[clock])
    return Measurement(imports, seconds[0], median(seconds[1:]), side.judge(data, results))


def _keep_to(cores: int) -> None:
    """JAX heeds no limit on threads. Only Linux can hold a process to some cores."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])


def _main(name: str, label: str, clock: str, folder: str) -> None:
    sys.path.append(str(PEERS))  # Last, since `particles` installs folders named tests and docs.
    found = time_side(WORKS[name].sides[label], dict(np.load(Path(folder, "inputs.npz"))), clock)
    Path(folder, "found.json").write_text(json.dumps(asdict(found)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
