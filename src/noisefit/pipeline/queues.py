"""The `cluster` settings: where on SLURM the CPU jobs and the GPU jobs go, and for how long."""

import re
import shutil
import subprocess
from functools import cached_property
from typing import Any

from noisefit.pipeline.config import Config

# From our settings to the resources that Snakemake's SLURM plugin reads.
RESOURCES = {
    "account": "slurm_account",
    "partition": "slurm_partition",
    "qos": "qos",
    "constraint": "constraint",
    "model": "gpu_model",
}


class Queue:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    def resources(self) -> dict[str, str]:
        return {name: self.settings[key] for key, name in RESOURCES.items() if key in self.settings}

    @cached_property
    def most_minutes(self) -> int | None:
        """By default SLURM takes a job that is too long for its partition, and never starts it."""
        if "max_minutes" in self.settings:
            return self.settings["max_minutes"]
        if not shutil.which("sinfo"):
            return None
        command = ["sinfo", "--noheader", "--format=%P %l"]
        listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        return time_limit(listing, self.settings.get("partition"))


def queues(config: Config) -> tuple[Queue, Queue | None]:
    """For CPU jobs, and for training if the user has said that there are GPUs."""
    cluster = config.get("cluster", {})
    gpu = cluster.get("gpu", False)
    if gpu is False and config["device"] != "cuda":
        return Queue(cluster), None
    return Queue(cluster), Queue(cluster | (gpu if isinstance(gpu, dict) else {}))


def status_command() -> str:
    """sacct never sees a job end without an accounting database, and squeue soon forgets one."""
    if not shutil.which("sacct"):
        return "squeue"
    asked = subprocess.run(["sacct", "--starttime=now"], capture_output=True, check=False)
    return "squeue" if asked.returncode else "sacct"


def time_limit(listing: str, partitions: str | None) -> int | None:
    """The longest minutes among the named partitions, or the default one, which sinfo stars."""
    limits = [
        _minutes(limit)
        for name, limit in map(str.split, listing.splitlines())
        if (name.rstrip("*") in partitions.split(",") if partitions else name.endswith("*"))
    ]
    return max(filter(None, limits)) if limits and all(limits) else None


def _minutes(limit: str) -> int | None:
    if not (found := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)):
        return None
    days, hours, minutes = map(int, found.groups("0"))
    return (days * 24 + hours) * 60 + minutes
