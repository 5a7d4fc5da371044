"""The frame around a rule's script: its settings, files, processors, log and record."""

import logging
import os
import shutil
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from runpy import run_path
from typing import Any

import pandas as pd

from noisefit.core.checkpoints import Checkpoint
from noisefit.core.errors import InputError
from noisefit.core.files import written_whole
from noisefit.core.source import remember_parsed_files
from noisefit.data.stored import (
    load_json,
    load_series,
    load_table,
    save_json,
    save_series,
    save_table,
)
from noisefit.pipeline.checkpoint_files import checkpoint_of
from noisefit.pipeline.locations import WORKFLOW_ROOT
from noisefit.pipeline.records import PARSED_FILES, Named, Recipe, record_end, record_start


class JobFailed(InputError):
    def __init__(self, job: Recipe, cause: str) -> None:
        super().__init__(f"{job.name} failed: {cause}\nIts log is {job.log}")
        self.cause = cause


class Job:
    """What a script's function is given. `input`, `output` and `wildcards` go by name."""

    def __init__(self, recipe: Recipe, device: str = "cpu", threads: int = 1) -> None:
        self.recipe, self.device, self.threads = recipe, device, threads
        self.input, self.output, self.wildcards = recipe.input, recipe.output, recipe.wildcards
        self.settings = recipe.settings
        self.checkpoint_folder = recipe.log.parents[1] / "checkpoints" / recipe.log.stem

    def run(self) -> None:
        """Output goes to the job's log, and so does the traceback of a failure."""
        job, started, modules = self.recipe, time.perf_counter(), set(sys.modules)
        file, function = job.script.split(":")
        try:
            with _output_to(job.log):
                record_start(job)
                run_path(str(WORKFLOW_ROOT / file))[function](self)
                seconds = time.perf_counter() - started
                record_end(job, seconds, device_used(), sys.modules.keys() - modules)
        except Exception as error:
            cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            failure = JobFailed(job, str(cause))
            _append(f"{traceback.format_exc()}{failure}\n", job.log)
            raise failure from error
        shutil.rmtree(self.checkpoint_folder, ignore_errors=True)

    @cached_property
    def checkpoint(self) -> Checkpoint:
        """Where the job keeps its progress until it has finished."""
        return checkpoint_of(self.checkpoint_folder, self.recipe.params, self.recipe.inputs)

    def load(self, name: str) -> Any:
        """The named input, or a list of them. Files in the run's data/ folder are series."""
        paths = self.input[name]
        return _loaded(Path(paths)) if isinstance(paths, str) else [_loaded(Path(p)) for p in paths]

    def load_together(self, name: str, **labels: list[str]) -> pd.DataFrame:
        """The named tables as one, led by a column for each list of `labels` (one per table)."""
        tables = [
            table.assign(**{key: values[index] for key, values in labels.items()})
            for index, table in enumerate(self.load(name))
        ]
        return pd.concat(tables, ignore_index=True)[list(dict.fromkeys([*labels, *tables[0]]))]

    def save(self, **results: pd.DataFrame | pd.Series | dict[str, Any]) -> None:
        """Write each result to the output of its name, in the format that its suffix says."""
        for name, result in results.items():
            path = Path(self.output[name])
            if isinstance(result, dict):
                save_json(result, path)
            elif isinstance(result, pd.Series):
                save_series(result, path)
            elif path.suffix == ".csv":
                save_table(result, path)
            else:
                with written_whole(path) as scratch:
                    result.to_parquet(scratch, index=False)


def _loaded(path: Path) -> Any:
    """Formats that only their own code can read, such as weights, are left as paths."""
    if path.suffix == ".parquet":
        return load_series(path) if path.parent.name == "data" else pd.read_parquet(path)
    readers: dict[str, Any] = {".csv": load_table, ".json": load_json}
    return readers.get(path.suffix, Path)(path)


def run_for(snakemake: Any) -> None:
    """Run the job that Snakemake has started this process for."""

    def named(files: Any) -> Named:
        given = {k: v for k, v in files.items() if k != "history"}
        return Named({k: v if isinstance(v, str) else list(v) for k, v in given.items()})

    wildcards, params = Named(snakemake.wildcards.items()), snakemake.params
    inputs, outputs, log = named(snakemake.input), named(snakemake.output), Path(snakemake.log[0])
    recipe = Recipe(snakemake.rule, wildcards, inputs, outputs, params.job, params.script, log)
    remember_parsed_files(PARSED_FILES)
    confine(snakemake.resources.device, snakemake.threads)
    try:
        Job(recipe, snakemake.resources.device, snakemake.threads).run()
    except KeyboardInterrupt:
        message = f"\n{recipe.name} was interrupted. The same command resumes it.\n"
        _append(message, log)
        raise SystemExit(message) from None
    except JobFailed as failure:
        raise SystemExit(f"\n{failure}\n") from None


def _append(text: str, log: Path) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8") as file:  # The disk may be full.
        file.write(text)


def confine(device: str, threads: int) -> None:
    """Call this before PyTorch or JAX first computes, which is when they read these settings."""
    # Snakemake limits OpenMP and BLAS to the rule's threads, but JAX's pool reads only this.
    os.environ["PJRT_NPROC"] = str(threads)
    # Otherwise the first JAX job takes three quarters of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if device == "cpu":
        os.environ.update(CUDA_VISIBLE_DEVICES="", JAX_PLATFORMS="cpu")


def device_used() -> str:
    """The name of the GPU that this process has computed on, or "CPU"."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if torch and torch.cuda.is_initialized():
        return str(torch.cuda.get_device_name())
    if jax and jax.default_backend() == "gpu":
        return str(jax.devices()[0].device_kind)
    return "CPU"


@contextmanager
def _output_to(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", buffering=1, encoding="utf-8") as log:
        logger, handler = logging.getLogger("noisefit"), logging.StreamHandler(log)
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            with redirect_stdout(log), redirect_stderr(log):
                yield
        finally:
            logger.removeHandler(handler)
