"""Snakemake's history: the params and inputs with which each result was made in this folder."""

import contextlib
import uuid
from pathlib import Path

from noisefit.pipeline.locations import HISTORY, HISTORY_ID

_METADATA, _INCOMPLETE = Path(".snakemake/metadata"), Path(".snakemake/incomplete")


def keep_history_with_results() -> None:
    """People delete .snakemake freely, and without a history a changed setting reruns nothing."""
    HISTORY.mkdir(parents=True, exist_ok=True)
    _INCOMPLETE.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError), HISTORY_ID.open("x") as file:
        file.write(uuid.uuid4().hex)
    with contextlib.suppress(FileExistsError):
        _METADATA.symlink_to(".." / HISTORY, target_is_directory=True)
