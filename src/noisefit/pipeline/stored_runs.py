"""A run's folder, judged by its records: what is up to date, and what was computed elsewhere.

A copy's time stamps mean nothing, its package versions differ and its sources may be absent. So it
is kept as it is, provided that the settings are those that it was computed with.
"""

import hashlib
import reprlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import yaml

from noisefit.core.errors import InputError
from noisefit.core.files import sha256
from noisefit.core.source import is_unchanged
from noisefit.pipeline.config import Config, load_config, read_yaml
from noisefit.pipeline.datasets import Dataset, local_path
from noisefit.pipeline.plan import Plan
from noisefit.pipeline.records import (
    Recipe,
    Record,
    computes,
    is_finished,
    load_records,
    origin,
    records_behind,
    version_of,
)

_SHOWN = 8  # lines of a list in a message
_UNSET = type("Unset", (), {"__repr__": lambda self: "unset"})()
_CHANGE_NO_RESULT = {"version", "run", "device", "cluster", "studies"}
_LABELS = {"name", "unit", "credit"}


class StoredRun:
    def __init__(self, plan: Plan) -> None:
        self._plan, self.folder = plan, Path(plan.folder)
        self.records = load_records(self.folder)
        self._origin = origin(self.folder)
        self._checked: set[str] = set()

    def record(self, job: Recipe) -> Record:
        return next((self.records[file] for file in job.outputs if file in self.records), {})

    def is_current(self, job: Recipe) -> bool:
        """Whether it last ran here, to its end, with these settings, code and input files."""
        record = self.record(job)
        made_with = record.get("origin"), record.get("params"), set(record.get("inputs", []))
        return (
            made_with == (self._origin, job.digest, set(job.inputs))
            and all(is_unchanged(*module) for module in record.get("modules", {}).items())
            and not self._remade_since(record)
        )

    def _remade_since(self, record: Record) -> list[str]:
        """Its inputs that now differ. Time stamps miss one that was deleted or copied over."""
        found = []
        for file in record["inputs"]:
            used = record["checksums"].get(file)
            made = self.records.get(file, {}).get("checksums", {}).get(file, used)
            if made == used or not Path(file).is_relative_to(self.folder):
                continue
            # A table that was edited by hand differs from its own record for good.
            if not Path(file).exists() or sha256(file) != used:
                found.append(file)
        return found

    def is_copy(self, job: Recipe) -> bool:
        record = self.record(job)
        return self._is_foreign(record) if record else all(Path(f).exists() for f in job.outputs)

    def _is_foreign(self, record: Record) -> bool:
        return is_finished(record) and record.get("origin") != self._origin

    @cached_property
    def computed(self) -> list[Record]:
        """The records of the finished jobs that did more than draw."""
        unique = {record["log"]: record for record in self.records.values()}
        return [record for record in unique.values() if computes(record) and is_finished(record)]

    @cached_property
    def has_lost_records(self) -> bool:
        """As a published run has: its provenance names jobs of which no record is here."""
        file = self.folder / "provenance.json"
        if not file.exists() or any(map(computes, self.records.values())):
            return False
        return any(map(computes, read_yaml(file).get("rules", [])))

    def left_behind(self, files: Iterable[str]) -> list[str]:
        """Those that were computed elsewhere and not copied."""
        known = [f for f in files if f in self.records and Path(f).is_relative_to(self.folder)]
        foreign = [f for f in known if self._is_foreign(r := self.records[f]) and computes(r)]
        return [file for file in foreign if not Path(file).exists()]

    def refuse_absent(self, files: Iterable[str]) -> None:
        if absent := sorted(set(self.left_behind(files))):
            rules = sorted({self.records[file]["rule"] for file in absent})
            raise InputError(
                f"The stored run {self.folder} lacks these files:\n{_listed(absent)}\n"
                "Copy them from where they were computed. To compute them here, with all that "
                f"follows from them, use noisefit run with -R {' '.join(rules)}."
            )

    def follows_from(self, files: Iterable[str], rules_and_files: set[str]) -> bool:
        earlier = records_behind(files, self.records)
        return any(not rules_and_files.isdisjoint([r["rule"], *r["outputs"]]) for r in earlier)

    def refuse_other_versions(self, files: Iterable[str], forced: set[str]) -> None:
        """This version's claims and text need not fit another's results. `redraw` allows for it."""
        for record in filter(computes, records_behind(files, self.records)):
            is_kept = self._is_foreign(record) and not self.follows_from(record["outputs"], forced)
            if is_kept and not is_of_this_version(record):
                self.refuse_changes(record["outputs"])
                raise InputError(
                    f"noisefit {record['versions']['noisefit']} computed {self.folder}. Draw its "
                    f"report with noisefit redraw {self.folder.name}. To compute it anew, add "
                    "--config run=NAME, or -F to replace it."
                )

    def refuse_changes(self, files: Iterable[str]) -> None:
        """Stop if these results, or any before them, were computed with other settings or data."""
        lines, rules, waiting = [], set(), list(files)
        while waiting:
            file = waiting.pop()
            record = self.records.get(file, {})
            if file in self._checked or not Path(file).is_relative_to(self.folder):
                continue
            self._checked.update([file, *record.get("outputs", [])])
            if record and not computes(record):
                continue
            if is_of_this_version(record) and record["rule"] in self._plan.rules:
                job = self._plan.rules[record["rule"]].recipe(record["wildcards"])
                changes = [f"{job.name}: {line}" for line in self._changes(job, record)]
                lines += changes
                rules |= {job.rule} if changes else set()
                waiting += job.inputs
            elif Path(file).exists() and self._changes_in_config:
                raise self._mismatch(self._changes_in_config, "-F")
        if lines:
            raise self._mismatch(sorted(lines), " ".join(["-R", *sorted(rules)]))

    def _mismatch(self, lines: list[str], option: str) -> InputError:
        return InputError(
            f"The stored results in {self.folder} do not match these settings:\n{_listed(lines)}\n"
            f"Nothing was changed. To keep them, use their settings ({self.folder}/config.yaml) "
            "or give the new run another name (--config run=NAME). To compute them again "
            f"here, use noisefit run with {option}."
        )

    def _changes(self, job: Recipe, record: Record) -> Iterator[str]:
        yield from in_job_settings(record["settings"], job.settings)
        for file in sorted(set(job.inputs) ^ set(record["inputs"])):
            yield f"it {'did not use' if file in job.inputs else 'also used'} {file}"
        for file in self._remade_since(record):
            yield f"its input {file} has been computed again since"

    @cached_property
    def _changes_in_config(self) -> list[str]:
        """Another version may have had other rules, so its results are checked as a whole."""
        if not (file := self.folder / "config.yaml").exists():
            return [f"their settings are unknown: copy {self.folder}/records and config.yaml too"]
        # The file may have been edited. Since 0.2.0, the report's record has it as it was.
        written = self.records.get(str(file), {}).get("settings", {}).get("config", "{}")
        then = load_config(yaml.safe_load(written), [file], folder_file=False)
        return in_configs(then, self._plan.config) + [
            f"the data set {key}: {dataset['path']} has been edited since"
            for key, dataset in self._plan.datasets.items()
            if self._was_edited(key, dataset)
        ]

    def _was_edited(self, key: str, dataset: Dataset) -> bool:
        about = Path(self._plan.about(key))
        if "path" not in dataset or not local_path(dataset).exists() or not about.exists():
            return False
        if dataset["type"] == "series":
            return sha256(local_path(dataset)) != read_yaml(about)["sha256"]
        from noisefit.data.images import read_images

        pixels = read_images(dataset["path"]).images.tobytes()
        return hashlib.sha256(pixels).hexdigest() != read_yaml(about)["sha256"]


def is_of_this_version(record: Record) -> bool:
    return "params" in record and record["versions"]["noisefit"] == version_of("noisefit")


def _listed(lines: list[str]) -> str:
    more = [f"and {len(lines) - _SHOWN} more"] if len(lines) > _SHOWN else []
    return "\n".join(f"  {line}" for line in lines[:_SHOWN] + more)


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
