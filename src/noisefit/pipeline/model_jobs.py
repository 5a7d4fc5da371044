"""Dividing a study's models and data sets among jobs."""

from typing import Any

from noisefit.pipeline.datasets import is_users_own
from noisefit.pipeline.models import Model, is_neural
from noisefit.pipeline.plan import Plan

SHARED = "_shared"  # no id starts with an underscore


class ModelJobs:
    """One job for each model and each group of data, under the wildcards `model` and `dataset`.

    The preset's data form one group, and each of the user's data sets another, so that adding a
    model or a data set reruns no other. Starting a job costs seconds, so the models in the study's
    setting `share_a_job` run together. A model in its setting `split` gets that many jobs, which
    share the data sets and repeats. No result depends on this division.
    """

    def __init__(self, plan: Plan, study: str, datasets: list[str]) -> None:
        settings = plan.config[study]
        self._plan = plan
        self.models = [m for m in plan.models_for(study) if m not in settings["leave_out"]]
        # As pairs, because a job's settings do not keep the order of a mapping.
        self.names = list(plan.model_names(self.models).items())
        self.own = [key for key in datasets if is_users_own(plan.datasets[key])]
        self.preset = [key for key in datasets if key not in self.own]
        self.model_groups: dict[str, list[str]] = {SHARED: []}
        sharing = self.models if settings["share_a_job"] == "all" else settings["share_a_job"]
        self._shares: dict[str, tuple[int, int]] = {}
        for model in self.models:
            jobs = settings.get("split", {}).get(model, 1)
            if jobs == 1:
                self.model_groups.setdefault(SHARED if model in sharing else model, []).append(
                    model
                )
                continue
            for job in range(1, jobs + 1):
                group = f"_{job}of{jobs}_{model}"
                self.model_groups[group], self._shares[group] = [model], (job, jobs)

    def share_of(self, wildcards: Any) -> tuple[int, int]:
        return self._shares.get(wildcards.model, (1, 1))

    def models_of(self, wildcards: Any) -> dict[str, Model]:
        return {key: self._plan.model(key) for key in self.model_groups[wildcards.model]}

    def trains(self, wildcards: Any) -> bool:
        return any(map(is_neural, self.models_of(wildcards).values()))

    def datasets_of(self, wildcards: Any) -> list[str]:
        return self.preset if wildcards.dataset == SHARED else [wildcards.dataset]

    def files(self, pattern: str, *groups: str) -> list[str]:
        """The output `pattern` for every model, in these groups of data."""
        return [
            pattern.replace("{dataset}", group).replace("{model}", models)
            for group in groups or [SHARED]
            for models in self.model_groups
        ]

    @property
    def caveat(self) -> str:
        """Why this run can decide no claim, if it cannot."""
        return "the smoke preset has toy sizes" if self._plan.config["preset"] == "smoke" else ""
