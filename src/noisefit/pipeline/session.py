"""What the Snakefile asks of noisefit: the plan, each job's last input, and the start and end.

This is the only module that holds Snakemake's `workflow`. It reads the command's options from it
and changes nothing. Snakemake documents no way to read those, so pyproject.toml caps its version.
"""

import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.enums import RerunTrigger

from noisefit.core.errors import InputError
from noisefit.core.source import remember_parsed_files
from noisefit.pipeline import slurm
from noisefit.pipeline.catalogue import check_names
from noisefit.pipeline.config import Config, load_config, merged
from noisefit.pipeline.launch import given_settings
from noisefit.pipeline.placement import Placement
from noisefit.pipeline.plan import Rule, whole_plan
from noisefit.pipeline.records import HISTORY, PARSED_FILES, Recipe, is_finished, load_records
from noisefit.pipeline.stored_runs import StoredRun

# An input of every job. Its time stamp counts only for a job whose record is out of date, so
# nothing depends on Snakemake's own history, which people delete freely. It is a folder because
# Snakemake would find a file unchanged by its checksum.
SETTINGS_AND_CODE = HISTORY / "settings-and-code"
_NO_CAUSE = (
    "it left no error in its log. It was killed, perhaps for lack of memory or time, or cancelled."
)


class Session:
    """`config` is Snakemake's: what the command or an importing workflow gave."""

    def __init__(self, workflow: Any, config: Config) -> None:
        self._workflow, self.is_on_node = workflow, not workflow.is_main_process
        # Snakemake limits OpenMP and BLAS, but not numba, which reads this when it is imported.
        os.environ["NUMBA_NUM_THREADS"] = "1"
        # A training step frees more than glibc would keep, and the next would fault it in again.
        os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(256 << 20))
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
        remember_parsed_files(PARSED_FILES)
        with _exiting_on_bad_input():
            self.plan = whole_plan(self._settings(config))
        # Now, since a folder that 0.2.0 ran in has a link from .snakemake to the history.
        SETTINGS_AND_CODE.mkdir(parents=True, exist_ok=True)
        set_by_user = set(workflow.resource_settings.overwrite_resources)
        self.placement = Placement(
            self.plan.config, self._is_on_cluster, self.is_on_node, ungrouped=set_by_user
        )
        self._said: set[str] = set()

    def _settings(self, config: Config) -> Config:
        if self.is_on_node and (handed := slurm.handed_over()):
            return handed
        given, (values, files) = self._workflow.config_settings, given_settings()
        # Files are read again, as Snakemake's own merge takes 000002 for 2 and hides repeated keys.
        values = merged(given.config if config == given.overwrite_config else config, values)
        return load_config(values, [*given.configfiles, *files])

    def _is_on_cluster(self) -> bool:
        if self._workflow.dryrun:
            # A dry run hides the executor, but not this line of profiles/slurm.
            return "lanes" in self._workflow.resource_settings.overwrite_resource_scopes
        return self._workflow.non_local_exec or self.is_on_node

    def inputs(self, rule: Rule) -> dict[str, Any]:
        if not self.is_on_node:
            return rule.input | {"history": self._guarded(partial(self._last_input, rule))}

        # What must run is settled. A node that judged again by time stamps might remake a file
        # that others are reading, or a copied result.
        def settled(name: str) -> Callable[[Any], Any]:
            return lambda wildcards: ancient(rule.inputs(wildcards)[name])

        return {name: settled(name) for name in rule.input}

    def group(self, rule: Rule) -> Callable[[Any], str | None] | None:
        if rule.local or self.is_on_node:
            return None  # A rule with a group is never local.
        if self._workflow.global_resources.get("lanes").value is None:
            return None  # Without the default profile's limit, a group asks for all its cores.
        return lambda wildcards: self.placement.group(rule.name, dict(wildcards.items()))

    def target(self, files: list[str]) -> Callable[[Any], list[str]]:
        """The input of a rule that only asks for these files."""

        def asked(wildcards: Any) -> list[str]:
            self._refuse_absent(files)
            return files

        return self._guarded(asked)

    def misspelt_target(self) -> Callable[[Any], list[str]]:
        def refuse(wildcards: Any) -> list[str]:
            studies = [f"study_{study}" for study in self.plan.config["studies"]]
            check_names([wildcards.name], [*self.plan.rules, *studies])
            return []

        return self._guarded(refuse)

    @staticmethod
    def _guarded(function: Callable[[Any], list[str]]) -> Callable[[Any], list[str]]:
        """After an error in an input function, Snakemake would take an old output as given."""

        def guarded(wildcards: Any) -> list[str]:
            try:
                with _exiting_on_bad_input():
                    return function(wildcards)
            except Exception:
                raise SystemExit(traceback.format_exc()) from None

        return guarded

    def _last_input(self, rule: Rule, wildcards: Any) -> list[str]:
        """Snakemake asks for this once for each job, before it decides what to run."""
        job, stored = rule.recipe(dict(wildcards.items())), self._stored
        if rule.computes and not Path(job.outputs[0]).is_relative_to(stored.folder):
            if not Path(job.outputs[0]).exists():
                self.placement.add(rule, job)
            return []  # a download, which all runs share
        if self._is_kept(job) if rule.computes else self._cannot_be_redrawn(job):
            # Snakemake drops a job whose input cannot be made, and takes its outputs as given.
            return [f"(none: its results are kept, unless you run with -R {rule.name})"]
        if not rule.computes and not rule.name.startswith("plot_"):
            stored.refuse_other_versions(job.inputs, self._forced)
        self._refuse_absent(job.inputs)
        _require_sources(job.settings)
        self.placement.add(rule, job)
        is_unmade = not stored.record(job) and not any(Path(f).exists() for f in job.outputs)
        only_time_stamps = set(self._workflow.dag_settings.rerun_triggers) == {RerunTrigger.MTIME}
        if is_unmade or only_time_stamps or stored.is_current(job):
            return [ancient(str(SETTINGS_AND_CODE))]
        SETTINGS_AND_CODE.touch()
        return [str(SETTINGS_AND_CODE)]

    @cached_property
    def _stored(self) -> StoredRun:
        return StoredRun(self.plan)

    @cached_property
    def _forced(self) -> set[str]:
        """The rules and files that the command asks to make again."""
        given = self._workflow.dag_settings
        if given.forceall:
            return {*self.plan.rules, *self._stored.records}
        names = [*given.forcerun, *(given.targets if given.forcetargets else [])]
        return set(map(os.path.relpath, names))

    def _is_kept(self, job: Recipe) -> bool:
        stored = self._stored
        is_forced = not self._forced.isdisjoint([job.rule, *job.outputs])
        if is_forced or (self._forced and stored.follows_from(job.inputs, self._forced)):
            return False
        if stored.is_copy(job):
            stored.refuse_changes(job.outputs)
            self._say(f"Keeping the results in {stored.folder} that were computed elsewhere.")
            return True
        if stored.has_lost_records:
            raise InputError(
                f"{stored.folder} holds only part of a run, and no records. Draw it with noisefit "
                f"redraw {stored.folder.name}, or compute it anew with --config run=NAME."
            )
        return False

    def _cannot_be_redrawn(self, job: Recipe) -> bool:
        asked = {*self._forced, *map(os.path.relpath, self._workflow.dag_settings.targets)}
        if not job.rule.startswith("plot_") or not asked.isdisjoint([job.rule, *job.outputs]):
            return False
        if not self._absent(job.inputs) or not all(Path(f).exists() for f in job.outputs):
            return False
        self._say(f"The figure {job.rule[5:]} stays as it is, since its inputs are absent.")
        return True

    def _absent(self, files: list[str]) -> list[str]:
        """Those of a copied run that are not here, and will not be computed again."""
        absent = self._stored.left_behind(files)
        return [file for file in absent if not self._stored.follows_from([file], self._forced)]

    def _refuse_absent(self, files: list[str]) -> None:
        self._stored.refuse_absent(self._absent(files))

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(f"noisefit: {message}", file=sys.stderr)

    def start(self) -> None:
        """Just before the first job."""
        if self._workflow.non_local_exec:
            with _exiting_on_bad_input():
                slurm.refuse_misread(self._workflow.config_settings.config_args or [])
                if self._workflow.executor_plugin.name == "slurm":
                    slurm.prepare(self.placement.queues)
            slurm.hand_over(self.plan.config)

    def explain_failures(self) -> None:
        """The last words of a run that failed, after Snakemake's own pages of output."""
        folder, lines = self._stored.folder, set()
        for output, record in load_records(folder).items():
            if is_finished(record) or record == self._stored.records.get(output):
                continue
            name = " ".join([record["rule"], *record["wildcards"].values()])
            log = folder / "logs" / record["log"]
            text = log.read_text("utf-8", "replace") if log.exists() else ""
            if f"{name} was interrupted" not in text:
                _, found, cause = text.rpartition(f"{name} failed: ")
                cause = re.split(r"\nIts log is ", cause)[0].strip() if found else _NO_CAUSE
                lines.add(f"\n{name} failed: {cause}\nIts log is {log}")
        print(*sorted(lines), *slurm.refusals(), "", sep="\n", file=sys.stderr)


def _require_sources(settings: Any) -> None:
    """A job that runs here needs the user's files and models that its settings name."""
    if isinstance(settings, dict):
        if "absent" in settings and not settings.keys().isdisjoint({"checksums", "code"}):
            raise InputError(settings["absent"])
        settings = list(settings.values())
    for setting in settings if isinstance(settings, list) else []:
        _require_sources(setting)


@contextmanager
def _exiting_on_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"noisefit: {error}", file=sys.stderr)
        raise SystemExit(2) from None
