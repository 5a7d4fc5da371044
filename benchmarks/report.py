"""The benchmark's tables, and the record of how they were measured."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from importlib import metadata
from typing import Any

from benchmarks.frame import PEERS, Measurement, Work
from benchmarks.pages import machine

Record = dict[str, Any]
_LIBRARIES = ("noisefit", "numpy", "scipy", "numba", "torch", "torchsde", "jax", "blackjax")
_BASES = {"warm": "", "cold": " cold", "error": " in RMSE"}


def record(work: Work, found: Mapping[str, Measurement], command: str, clock: str) -> Record:
    """All that the tables say of one work, as it is stored."""
    rows = [
        asdict(row)
        | {"ratio": row.ratio(found), "met": row.met(found)}
        | {basis: row.ratio(found, basis) for basis in ("warm", "cold")}
        for row in work.rows
    ]
    return {
        "format_version": 1,
        "rows": rows,
        "accuracy": work.accuracy,
        "sides": {label: asdict(side) for label, side in found.items()},
        "run": f"`{command}` on {date.today()}, by {clock} time",
        "machine": _machine(),
    }


def tables(records: list[Record]) -> str:
    verdicts = [
        [
            row["label"],
            row["peer"],
            f"{row['target']:g}×{_BASES[row['basis']]}" if row["target"] else "",
            f"**{_times(row['ratio'])}**",
            {True: "yes", False: "**no**", None: ""}[row["met"]],
            _times(row["warm"]),
            _times(row["cold"]),
        ]
        for each in records
        for row in each["rows"]
    ]
    details = []
    for each in records:
        for index, (label, side) in enumerate(each["sides"].items()):
            seconds = [_seconds(side[part]) for part in ("warm", "cold", "imports")]
            measure = "" if index else each["accuracy"]
            details.append([label, *seconds, side["quality"]["accuracy"], measure])
    runs, machines = (dict.fromkeys(each[key] for each in records) for key in ("run", "machine"))
    parts = [
        _table(["Work", "Peer", "At least", "Measured", "Met", "Warm", "Cold"], verdicts),
        _table(["Side", "Warm", "Cold", "Imports", "Accuracy", "Measure of accuracy"], details),
        f"From {'; '.join(runs)}.",
        *machines,
    ]
    return "\n\n".join(parts) + "\n"


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _figures(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def _times(ratio: float) -> str:
    return f"{_figures(ratio)}×"


def _seconds(seconds: float) -> str:
    return f"{_figures(seconds)} s" if seconds >= 1 else f"{_figures(1000 * seconds)} ms"


def _machine() -> str:
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    peers = sorted((peer.name, peer.version) for peer in metadata.distributions(path=[str(PEERS)]))
    listed = ", ".join(f"{name} {version}" for name, version in [*versions.items(), *peers])
    return f"{machine()}, {listed}."
