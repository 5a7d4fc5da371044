"""What a rule asks of the machine or the cluster."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from noisefit.pipeline.config import Config

PerJob = bool | Callable[[Any], bool]


class Share(NamedTuple):
    memory: float
    time: float


# Of what a rule declares, which is its need under paper.
SHARES = {"smoke": Share(0.5, 0.02), "quick": Share(0.75, 0.25), "paper": Share(1.0, 1.0)}
# Python and its libraries take this much at any size, and load slowly from a network disk.
LEAST_MB, LEAST_MINUTES = 1000, 3
MOST_TIME_GROWTH = 4


def needs(config: Config, *, mem_mb: int, runtime: int, gpu: PerJob = False) -> dict[str, Any]:
    """A rule's `resources`. `runtime` is in minutes; `gpu` may be a function of the wildcards.

    The device is a resource and not a param, so that results made on one are kept on another.
    """
    share, cluster = SHARES[config["preset"]], config.get("cluster", {})
    megabytes = max(LEAST_MB, mem_mb * share.memory) * cluster.get("memory_factor", 1)
    minutes = max(LEAST_MINUTES, runtime * share.time) * cluster.get("time_factor", 1)

    def memory(wildcards: Any, attempt: int) -> int:
        return math.ceil(megabytes) * attempt

    def time(wildcards: Any, attempt: int) -> int:
        return math.ceil(minutes) * min(2 ** (attempt - 1), MOST_TIME_GROWTH)

    def device(wildcards: Any) -> str:
        return config["device"] if (gpu(wildcards) if callable(gpu) else gpu) else "cpu"

    return {"mem_mb": memory, "runtime": time, "device": device}
