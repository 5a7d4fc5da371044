"""What a rule asks of the machine or the cluster."""

from collections.abc import Callable
from typing import Any

from noisefit.pipeline.config import Config

PerJob = bool | Callable[[Any], bool]


def needs(config: Config, *, mem_mb: int, runtime: int, gpu: PerJob = False) -> dict[str, Any]:
    """A rule's `resources`. `runtime` is in minutes; `gpu` may be a function of the wildcards.

    The device is a resource and not a param, so that results made on one are kept on another.
    """

    def device(wildcards: Any) -> str:
        return config["device"] if (gpu(wildcards) if callable(gpu) else gpu) else "cpu"

    return {"mem_mb": mem_mb, "runtime": runtime, "device": device}
