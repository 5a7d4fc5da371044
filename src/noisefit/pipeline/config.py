"""A run's settings: layered, and checked before any work starts."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from noisefit.core.errors import InputError
from noisefit.pipeline.datasets import resolved_datasets
from noisefit.pipeline.locations import WORKFLOW_ROOT
from noisefit.pipeline.many_series import one_series_each
from noisefit.pipeline.models import resolved_models
from noisefit.pipeline.schema import checked, config_schema
from noisefit.pipeline.studies import all_studies, study_files

Config = dict[str, Any]


class _UniqueKeys(yaml.CSafeLoader):
    """YAML keeps the last of two equal keys, which would drop a block of settings unseen."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"the key '{key.value}' appears twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _integer_as_written(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> int | str:
    return int(node.value) if re.fullmatch(r"0|-?[1-9]\d*", node.value) else node.value


# A stock code such as 000010 is no octal 8, and an impossible date is reported with its setting.
_UniqueKeys.add_constructor("tag:yaml.org,2002:int", _integer_as_written)
_UniqueKeys.add_constructor("tag:yaml.org,2002:timestamp", yaml.SafeLoader.construct_yaml_str)


def load_config(
    overrides: Mapping[str, Any],
    files: Iterable[Path] = (),
    *,
    folder_file: bool = True,
) -> Config:
    """Later layers win: the preset, the shipped config.yaml, ./config.yaml, files, overrides."""
    schema = config_schema()
    layers = [shipped_config()]
    local = [Path("config.yaml")] if folder_file and Path("config.yaml").is_file() else []
    for path in map(Path, (*local, *files)):
        layers.append(checked(read_yaml(path), schema, str(path)))
        is_a_runs = any(path.with_name(name).exists() for name in ("records", "provenance.json"))
        if path.name == "config.yaml" and is_a_runs:
            layers.insert(0, _later_additions_off(layers[-1]))
            if (folder := path.absolute().parent).parent.name == "results":
                layers.append({"run": folder.name})  # It may have been renamed.
    layers.append(checked(dict(overrides), schema, "--config"))
    settings = merged(*layers)
    config = checked(merged(preset(settings["preset"]), settings), schema, "the preset")
    config.setdefault("run", config["preset"])
    config["datasets"] = resolved_datasets(one_series_each(config["datasets"]))
    config["models"] = resolved_models(config["models"])
    return config


def shipped_config() -> Config:
    return merged({"studies": all_studies()}, read_yaml(WORKFLOW_ROOT / "config.yaml"))


def _later_additions_off(stored: Config) -> Config:
    """A run's own config names all that it used, whatever its preset has gained since."""
    if "preset" not in stored:
        return {}
    now = preset(stored["preset"])
    return {
        section: {key: False for key in now[section] if key not in stored[section]}
        for section in ("datasets", "models")
        if section in stored
    }


def preset(name: str) -> Config:
    """Each file holds one section, in which the other presets list how they differ from quick."""
    files = {file.stem: file for file in WORKFLOW_ROOT.glob("workflow/presets/*.yaml")}
    sections = {k: read_yaml(f) for k, f in sorted((files | study_files("presets.yaml")).items())}
    return {key: merged(sizes["quick"], sizes.get(name, {})) for key, sizes in sections.items()}


def config_as_yaml(config: Config) -> str:
    """A file that gives the same run on any machine, so it names no account or partition.

    The order of data sets and models is that of the tables.
    """
    portable = {key: value for key, value in config.items() if key != "cluster"}
    return yaml.safe_dump(portable, allow_unicode=True, sort_keys=False)


def read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _UniqueKeys)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return {} if content is None else content


def merged(*layers: Mapping[str, Any]) -> Config:
    """Mappings merge key by key, other values replace, and an empty value changes nothing."""
    result: Config = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, Mapping):
                earlier = result.get(key)
                result[key] = merged(earlier if isinstance(earlier, Mapping) else {}, value)
            elif value is not None:
                result[key] = value
    return result


def departures(config: Config) -> Config:
    """The shortest config file that gives this run."""
    name = config["preset"]
    usual = merged(preset(name), shipped_config(), {"preset": name, "run": name})
    usual["datasets"] = resolved_datasets(usual["datasets"])
    usual["models"] = resolved_models(usual["models"])
    return {"preset": name} | _changed(config, usual)


def studies_left_out(config: Config) -> list[str]:
    return [study for study in shipped_config()["studies"] if study not in config["studies"]]


def _changed(settings: Any, usual: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(usual, dict)):
        return settings
    return {k: _changed(v, usual.get(k)) for k, v in settings.items() if v != usual.get(k)}
