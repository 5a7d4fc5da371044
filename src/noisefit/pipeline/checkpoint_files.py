"""A job's checkpoints as files. They are no outputs, since Snakemake deletes those on a rerun."""

import hashlib
import io
import os
import shutil
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from noisefit.checkpoints import Arrays, Checkpoint
from noisefit.files import sha256, written_whole

_SECONDS_BETWEEN_SAVES = float(os.environ.get("NOISEFIT_CHECKPOINT_SECONDS", "30"))


class CheckpointFiles(Checkpoint):
    def __init__(self, stem: Path) -> None:
        self._stem, self._saved_at = stem, time.monotonic()

    def part(self, *names: object) -> "CheckpointFiles":
        return CheckpointFiles(self._stem.with_name(_digest(self._stem.name, *names)))

    def load(self) -> Arrays | None:
        path = self._stem.with_suffix(".npz")
        if not path.exists():
            return None
        try:
            with path.open("rb") as file, np.load(file) as stored:
                state = dict(stored)  # reading checks each array's CRC
        except (zipfile.BadZipFile, OSError, ValueError, EOFError) as error:
            print(f"The checkpoint {path} is damaged ({error}), so its work starts afresh.")
            return None
        print(f"Resuming from the checkpoint {path}.")
        return state

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= _SECONDS_BETWEEN_SAVES

    def save(self, state: Arrays) -> None:
        with written_whole(self._stem.with_suffix(".npz")) as scratch:
            np.savez(scratch, allow_pickle=False, **state)
        self._saved_at = time.monotonic()

    def table(self, compute: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        finished = self.part("finished")
        if (state := finished.load()) is not None:
            return pd.read_parquet(io.BytesIO(state["parquet"].tobytes()))
        table = compute()
        finished.save({"parquet": np.frombuffer(table.to_parquet(), np.uint8)})
        return table


def checkpoint_of(folder: Path, params: str, inputs: list[str]) -> CheckpointFiles:
    """Only the same settings, code and inputs resume. Progress made under others is removed."""
    identity = _digest(params, *map(sha256, inputs))
    for earlier in folder.glob("*"):
        if earlier.name != identity:
            shutil.rmtree(earlier)
    return CheckpointFiles(folder / identity / "job")


def _digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:20]
