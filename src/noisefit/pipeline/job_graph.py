"""The jobs behind a command's targets, worked out before Snakemake builds its own graph."""

import json
import os
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class PlannedJob:
    rule: Any
    wildcards: dict[str, str]
    inputs: list[str]
    outputs: list[str]
    makers: list["PlannedJob"]

    @property
    def name(self) -> str:
        return " ".join([self.rule.name, *self.wildcards.values()])

    def settings(self) -> dict[str, Any]:
        from snakemake.iocontainers import Wildcards

        return json.loads(self.rule.params.job(Wildcards(fromdict=self.wildcards)))["settings"]

    def is_among(self, rules_and_files: set[str]) -> bool:
        return not rules_and_files.isdisjoint([self.rule.name, *self.outputs])


def targets(workflow: Any) -> set[str]:
    """The rules and files that the command asks for."""
    given = workflow.dag_settings
    asked = [*(given.targets or [workflow.default_target]), *given.forcerun, *given.until]
    return set(map(os.path.relpath, asked))


def forced(workflow: Any) -> set[str]:
    """The rules and files that the command asks to make again."""
    given = workflow.dag_settings
    if given.forceall:
        return {rule.name for rule in workflow.rules}
    return targets(workflow) if given.forcetargets else set(map(os.path.relpath, given.forcerun))


def outputs_of(rule: Any, wildcards: dict[str, str]) -> list[str]:
    return [str(output.apply_wildcards(wildcards)) for output in rule.output]


def planned_jobs(workflow: Any) -> list[PlannedJob]:
    """Each job comes after those that make its inputs."""
    jobs: list[PlannedJob] = []
    maker: dict[str, PlannedJob | None] = {}

    def add(rule: Any, wildcards: dict[str, str]) -> None:
        inputs = list(map(str, rule.expand_input(wildcards)[0]))
        makers = [job for file in inputs if (job := maker_of(file))]
        jobs.append(PlannedJob(rule, wildcards, inputs, outputs_of(rule, wildcards), makers))
        maker.update(dict.fromkeys(jobs[-1].outputs, jobs[-1]))

    def maker_of(file: str) -> PlannedJob | None:
        if file not in maker:
            maker[file] = None
            if rule := next((rule for rule in workflow.rules if rule.is_producer(file)), None):
                add(rule, rule.get_wildcards(file))
        return maker[file]

    for target in sorted(targets(workflow)):
        if not workflow.is_rule(target):
            maker_of(target)
        elif not (rule := workflow.get_rule(target)).has_wildcards():
            if rule.output:
                maker_of(str(rule.output[0]))
            else:
                add(rule, {})
    return jobs
