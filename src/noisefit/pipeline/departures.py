"""How a run's settings differ from its preset's."""

from typing import Any

from noisefit.pipeline.config import Config, merged, preset, read_yaml
from noisefit.pipeline.datasets import resolved_datasets
from noisefit.pipeline.locations import WORKFLOW_ROOT
from noisefit.pipeline.models import resolved_models


def departures(config: Config) -> Config:
    """The shortest config file that gives this run."""
    name = config["preset"]
    usual = merged(preset(name), _shipped(), {"preset": name, "run": name})
    usual["datasets"] = resolved_datasets(usual["datasets"])
    usual["models"] = resolved_models(usual["models"])
    return {"preset": name} | _changed(config, usual)


def studies_left_out(config: Config) -> list[str]:
    return [study for study in _shipped()["studies"] if study not in config["studies"]]


def _shipped() -> Config:
    return read_yaml(WORKFLOW_ROOT / "config.yaml")


def _changed(settings: Any, usual: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(usual, dict)):
        return settings
    return {k: _changed(v, usual.get(k)) for k, v in settings.items() if v != usual.get(k)}
