"""How the settings that a command gives differ from those that results were computed with."""

import reprlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from noisefit.pipeline.config import Config

_UNSET = type("Unset", (), {"__repr__": lambda self: "unset"})()
_CHANGE_NO_RESULT = {"version", "run", "device", "cluster", "studies"}
_LABELS = {"name", "unit", "credit"}


def in_job_settings(then: dict[str, Any], now: dict[str, Any]) -> list[str]:
    """Code and package versions do not count, nor do settings that one version lacks."""
    return [line for key in then if key in now for line in _between(then[key], now[key], key)]


def in_configs(then: Config, now: Config) -> list[str]:
    """Only what bears on the results of the studies that both have."""
    studies = [study for study in then["studies"] if study in now["studies"]]
    sections = {key for key, value in now.items() if isinstance(value, dict)}
    keys = [key for key in now if key not in _CHANGE_NO_RESULT | sections or key in studies]
    found = [line for key in keys for line in _between(then.get(key, _UNSET), now[key], key)]
    for key in ("datasets", "models"):
        found += _between(_unlabelled(then[key]), _unlabelled(now[key]), key)
    return found


def _unlabelled(entries: dict[str, Any]) -> dict[str, Any]:
    return {
        key: {name: value for name, value in entry.items() if name not in _LABELS}
        for key, entry in entries.items()
        if entry
    }


def _between(then: Any, now: Any, place: str) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        then, now = _comparable(then, now), _comparable(now, now)
        for key in then | now:
            yield from _between(then.get(key, _UNSET), now.get(key, _UNSET), f"{place}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from _between(*pair, f"{place}[{index}]")
    elif then != now:
        yield f"{place} was {reprlib.repr(then)} and is now {reprlib.repr(now)}"


def _comparable(settings: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """A model is known by its name, and a file by its content or, where it is absent, its name."""
    if "use" in now and "code" in now:
        return {key: settings.get(key) for key in ("use", "settings")}
    if "checksums" not in now:
        return settings
    others = {k: v for k, v in settings.items() if k not in ("path", "checksums", "absent")}
    if "absent" in now:
        return others | {"path": PurePath(settings.get("path", "")).name}
    return others | {"content": list(settings.get("checksums", {}).values())}
