"""Trained flows as safetensors files."""

from pathlib import Path

from noisefit.files import written_whole
from noisefit.heston.npe.flow import Flow


def save_flow(flow: Flow, path: str | Path) -> None:
    with written_whole(path) as scratch:
        scratch.write_bytes(flow.to_bytes())


def load_flow(path: str | Path) -> Flow:
    return Flow.from_bytes(Path(path).read_bytes())
