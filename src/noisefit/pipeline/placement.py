"""Fitting the rules' needs to where they run: on this machine or on a cluster.

Snakemake picks its executor after it has read the rules, so all is decided in functions that it
calls later. It reads the rules again on the node, where they must give the same answers.
"""

import os
import shutil
from functools import cache, cached_property, partial
from typing import Any

from noisefit.pipeline.batches import Task, batches
from noisefit.pipeline.config import Config
from noisefit.pipeline.handover import hand_over
from noisefit.pipeline.queues import RESOURCES, Queue, queues
from noisefit.pipeline.resources import MOST_TIME_GROWTH

GPU_JOBS = 2  # at once on a workstation
LANES = 2  # jobs at once in a group; one that trains takes both, so a group needs one GPU
SHORT_MINUTES, GROUP_MINUTES = 15, 120
SNAKEMAKE_MB, CUDA_MB = 400, 2000
# A group's SLURM log goes in a folder named after five of its rules.
LONGEST_GROUPED_RULE = 44
DECIDED = ["device", "mem_mb", "runtime", "gpu", "gpu_jobs", "lanes", *RESOURCES.values()]


class Placement:
    def __init__(self, workflow: Any, config: Config) -> None:
        self._workflow, self._config = workflow, config
        self._cpu, self._gpu = queues(config)
        self._group_mb: dict[str, int] = {}

    def apply(self) -> None:
        """Call this after the last rule. What --set-resources gives is left as it is."""
        workflow = self._workflow
        # Snakemake limits OpenMP and BLAS, but not numba, which reads this when it is imported.
        os.environ["NUMBA_NUM_THREADS"] = "1"
        if _on_workstation(self._config["device"]):
            workflow.global_resources.setdefault("gpu_jobs", GPU_JOBS)
        for rule in workflow.rules:
            # A rule with a group is never local.
            if "device" not in rule.resources or rule.name in workflow._localrules:
                continue
            declared = dict(rule.resources)
            given = workflow.resource_settings.overwrite_resources.get(rule.name, {})
            for name in DECIDED:
                if name not in given:
                    rule.resources[name] = self._resource(name, declared)
            rule.group = partial(self._group, rule.name)

    @property
    def _on_cluster(self) -> bool:
        workflow = self._workflow
        if workflow.dryrun:
            # A dry run hides the executor, but not this line of profiles/slurm.
            return "lanes" in workflow.resource_settings.overwrite_resource_scopes
        return workflow.non_local_exec or workflow.remote_exec

    def _resource(self, name: str, declared: dict[str, Any]) -> Any:
        def resource(wildcards: Any, **job: Any) -> Any:
            known = [key for key in (name, "device", "mem_mb", "runtime") if key in declared]
            needs = {key: declared[key].evaluate(wildcards, **job).value for key in known}
            if not self._on_cluster:
                return (needs | _on_workstation(needs["device"])).get(name)
            shared_mb = self._group_mb.get(_job_name(job["rulename"], wildcards), 0)
            return (needs | self._request(needs, shared_mb * job["attempt"])).get(name)

        return resource

    def _queue(self, device: str) -> Queue:
        return self._gpu if self._gpu and device != "cpu" else self._cpu

    def _request(self, needs: dict[str, Any], least_mb: int) -> dict[str, Any]:
        queue = self._queue(needs["device"])
        trains = queue is self._gpu
        limit = None if self._workflow.remote_exec else queue.most_minutes
        return {
            # A node's GPUs may be within reach of a job that was given none.
            "device": needs["device"] if trains else "cpu",
            "gpu": 1 if trains else None,
            "lanes": LANES if trains else 1,
            "mem_mb": max(least_mb, needs["mem_mb"] + SNAKEMAKE_MB + CUDA_MB * trains),
            "runtime": min(needs["runtime"], limit or needs["runtime"]),
        } | queue.resources()

    def _group(self, rule: str, wildcards: Any) -> str | None:
        return self._groups.get(_job_name(rule, wildcards)) if self._on_cluster else None

    @cached_property
    def _groups(self) -> dict[str, str]:
        """Snakemake first asks for a group when it knows all that must run, and has sent none."""
        workflow = self._workflow
        jobs = {_job_name(job.name, job.wildcards): job for job in workflow.dag.needrun_jobs()}
        workflow.global_resources["lanes"] = LANES
        workflow.resource_scopes["lanes"] = "local"
        if workflow.remote_exec:
            # One step for srun. The Snakemake that it starts runs the jobs one by one.
            found = [list(jobs)] if len(jobs) > 1 and workflow.non_local_exec else []
        else:
            hand_over(workflow, self._config)
            found = self._batches(dict(sorted(jobs.items())))
        groups = {f"short{number}": batch for number, batch in enumerate(found, 1)}
        settings = workflow.group_settings
        settings.group_components = dict.fromkeys(groups, len(jobs)) | {**settings.group_components}
        for batch in found:
            # Any two may run together, not only the pairs that Snakemake adds up.
            self._group_mb |= dict.fromkeys(batch, max(jobs[n].resources.mem_mb for n in batch))
        return {name: group for group, batch in groups.items() for name in batch}

    def _batches(self, jobs: dict[str, Any]) -> list[list[str]]:
        limits = [queue.most_minutes for queue in (self._cpu, self._gpu) if queue]
        most = min(
            [self._config.get("cluster", {}).get("group_minutes", GROUP_MINUTES)]
            + [limit // MOST_TIME_GROWTH for limit in limits if limit]
        )
        names = {job: name for name, job in jobs.items()}
        tasks = {}
        for job, name in names.items():
            after = frozenset(names[j] for j in self._workflow.dag.dependencies[job] if j in names)
            if job.rule.group is None:
                # More than a whole batch, so that it shares none, yet splits up none after it.
                tasks[name] = Task(after, most + 1, "submit host", alone=False)
                continue
            minutes = job.resources.runtime
            kind = tuple(job.resources.get(key) for key in ("device", "gpu", *RESOURCES.values()))
            alone = minutes > SHORT_MINUTES or len(job.name) > LONGEST_GROUPED_RULE
            tasks[name] = Task(after, minutes, kind, alone)
        return batches(tasks, most)


def _job_name(rule: str, wildcards: Any) -> str:
    return f"{rule} {sorted(wildcards.items())}"


def _on_workstation(device: str) -> dict[str, int]:
    return {"gpu_jobs": 1} if device == "cuda" or (device == "auto" and _has_gpu()) else {}


@cache
def _has_gpu() -> bool:
    """Judged without importing PyTorch, which would add seconds to every start."""
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    driver = shutil.which("nvidia-smi") or shutil.which("rocm-smi")
    return bool(driver) and not hidden
