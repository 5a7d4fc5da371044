"""Copying a finished run's summaries into results/published, study by study."""

import gzip
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import yaml

from noisefit.core.errors import InputError
from noisefit.core.files import sha256, write_text
from noisefit.data.stored import load_json, load_table, save_json, save_table
from noisefit.pipeline.config import (
    Config,
    config_as_yaml,
    departures,
    load_config,
    read_yaml,
    studies_left_out,
)
from noisefit.pipeline.plan import Plan, whole_plan
from noisefit.pipeline.provenance import describe_datasets, provenance
from noisefit.pipeline.published import CONTENTS, PUBLISHED
from noisefit.pipeline.records import Record, flat, is_finished, load_records, records_behind
from noisefit.pipeline.stored_runs import StoredRun
from noisefit.pipeline.studies import all_studies
from noisefit.reporting.ledger import results_page

MOST_BYTES = 5_000_000
RESULTS_PAGE = Path("docs/results.md")
_PACKED_FROM = 50_000  # bytes
_OBSERVED_COLUMNS = [{"price"}, {"pixels"}, {"return"}, {"truth", "time"}, {"truth", "row"}]
_SHARED_SETTINGS = ("preset", "seed", "datasets", "models")


class Published(NamedTuple):
    """All `studies` that the folder now has, its `size` in bytes, and why files were `left_out`."""

    studies: list[str]
    size: int
    left_out: dict[str, str]


def publish(
    run: str | Path, studies: Sequence[str] | None = None, most_bytes: int = MOST_BYTES
) -> Published:
    """Add these studies of the run (a name in results/) to results/published, or replace them."""
    plan = _finished_plan(Path("results", Path(run).name), studies)
    folder, records = Path(plan.folder), load_records(Path(plan.folder))
    config, contents = _merged_config(plan.config), _earlier_contents()
    claims = _merged_claims(plan, config)
    _refuse_edited(f"{folder}/claims.csv", records)
    left_out: dict[str, str] = {}
    with TemporaryDirectory(prefix=".", dir=PUBLISHED.parent) as scratch:
        target, stages = Path(scratch, "new"), ["data", *plan.config["studies"]]
        for stage in contents.keys() - stages:
            for name in contents[stage]["files"]:
                _copy(PUBLISHED / name, target / name)
        for stage in stages:
            files, candidates = {}, dict(_candidates(plan, stage))
            for file, is_summary in candidates.items():
                name = Path(file).relative_to(folder).as_posix()
                if _may_hold_data(file, is_summary, records, folder):
                    left_out[name] = "it may hold rows of a data set"
                else:
                    _refuse_edited(file, records)
                    files[_packed(Path(file), target, name)] = is_summary
            behind = _unchanged(records_behind(candidates, records), records, folder)
            own = [r for r in behind if r["rule"] in plan.rules]
            own = [r for r in own if plan.rules[r["rule"]].study == stage]
            described = describe_datasets(folder, plan.config) if stage == "data" else {}
            contents[stage] = {"files": files, "provenance": provenance(own, described)}
        record = _merged_provenance(contents) | {"config": config}
        write_text(config_as_yaml(config), target / "config.yaml")
        save_table(claims, target / "claims.csv")
        save_json(record, target / "provenance.json")
        left_out |= _fit_within(most_bytes, target, contents)
        size = _size(target)
        if PUBLISHED.exists():
            PUBLISHED.rename(Path(scratch, "old"))
        target.rename(PUBLISHED)
    if RESULTS_PAGE.exists():
        # Whoever copies these settings must not write over the published run.
        settings = {key: value for key, value in departures(config).items() if key != "run"}
        page = results_page(claims, record, settings, studies_left_out(config))
        write_text(page, RESULTS_PAGE)
    return Published(config["studies"], size, left_out)


def _finished_plan(folder: Path, studies: Sequence[str] | None) -> Plan:
    if folder == PUBLISHED:
        raise InputError(f"Name the run that is to be copied into {PUBLISHED}, such as paper.")
    for name in ("config.yaml", "claims.csv", "records/write_report.json"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} holds no finished run: it has no {name}.")
    file, report = folder / "config.yaml", load_records(folder).get(f"{folder}/report.html", {})
    if not is_finished(report):
        raise InputError(f"{folder} holds no finished run: its report is not written.")
    if "config" not in report.get("settings", {}):
        raise InputError(f"An earlier version of noisefit computed {folder}. Run it again.")
    # After `redraw --studies`, the report and claims.csv have fewer than the config.
    finished = yaml.safe_load(report["settings"]["config"])["studies"]
    studies = list(studies or read_yaml(file)["studies"])
    if unfinished := [study for study in studies if study not in finished]:
        raise InputError(f"The last report of {folder} has no study {unfinished[0]}.")
    settings = {"run": folder.name, "studies": studies}
    plan = whole_plan(load_config(settings, [file], folder_file=False))
    if own := list(filter(plan.is_own, plan.datasets)):
        raise InputError(f"{folder} has data of your own ({', '.join(own)}), so it stays private.")
    StoredRun(plan).refuse_changes(f for study in studies for f, _ in _candidates(plan, study))
    return plan


def _earlier_contents() -> dict[str, Any]:
    return load_json(CONTENTS)["stages"] if CONTENTS.exists() else {}


def _merged_config(config: Config) -> Config:
    def without_folders(dataset: Any) -> Any:
        has_path = dataset and "path" in dataset
        return dataset | {"path": PurePath(dataset["path"]).name} if has_path else dataset

    datasets = {key: without_folders(dataset) for key, dataset in config["datasets"].items()}
    new = {k: v for k, v in config.items() if k != "cluster"}
    new |= {"run": PUBLISHED.name, "datasets": datasets}
    if not CONTENTS.exists():
        if PUBLISHED.exists() and any(PUBLISHED.iterdir()):
            raise InputError(f"{PUBLISHED} holds files that were not published. Move it away.")
        return new
    old = read_yaml(PUBLISHED / "config.yaml")
    if differing := [key for key in _SHARED_SETTINGS if old[key] != new[key]]:
        raise InputError(
            f"The studies in {PUBLISHED} ran with other settings under '{differing[0]}'. "
            "Use the same, or delete that folder to start afresh."
        )
    kept = {study: old[study] for study in old["studies"] if study in old.keys() - new["studies"]}
    studies = [study for study in all_studies() if study in old["studies"] + new["studies"]]
    return new | kept | {"studies": studies}


def _merged_claims(plan: Plan, config: Config) -> pd.DataFrame:
    new, folder = plan.config["studies"], Path(plan.folder)
    if "study" not in (claims := load_table(folder / "claims.csv")):
        raise InputError(f"An earlier version of noisefit computed {folder}. Run it again.")
    old = load_table(PUBLISHED / "claims.csv") if CONTENTS.exists() else claims
    tables = [
        (claims if s in new else old).loc[lambda t, s=s: t["study"] == s] for s in config["studies"]
    ]
    return pd.concat([table for table in tables if len(table)] or [claims.head(0)])


def _candidates(plan: Plan, stage: str) -> Iterator[tuple[str, bool]]:
    """The stage's files, and whether its rules vouch for each as a summary."""
    outputs = flat([*rule.output.values()] for rule in plan.rules.values() if rule.study == stage)
    summaries = [*plan.report_inputs[stage], *(f for f in outputs if f == plan.evidence(stage))]
    if absent := [file for file in summaries if not Path(file).exists()]:
        raise InputError(f"The run is not finished: it lacks {absent[0]}.")
    others = [file for file in outputs if file.startswith(f"{plan.folder}/tables/")]
    others += flat([*fig.inputs.values()] for fig in plan.figures.values() if fig.study == stage)
    for file in dict.fromkeys([*summaries, *others]):
        if Path(file).exists():
            yield file, file in summaries


def _may_hold_data(file: str, is_summary: bool, records: dict[str, Record], folder: Path) -> bool:
    """A file with no record may have come from anything."""
    sources = [file, *flat(record["inputs"] for record in records_behind([file], records))]
    if all(f in records and not Path(f).is_relative_to(folder / "data") for f in sources):
        return False
    if is_summary and file.endswith(".csv"):
        columns = set(pd.read_csv(file, nrows=0))
        return any(observed <= columns for observed in _OBSERVED_COLUMNS)
    return not (is_summary and file.endswith(".json"))


def _unchanged(behind: Iterator[Record], records: dict[str, Record], folder: Path) -> list[Record]:
    """The run's config and claims describe its results as they were when its report was written."""
    found, written = list(behind), records[f"{folder}/report.html"].get("finished", 0)
    if later := [record["rule"] for record in found if record["finished"] > written]:
        raise InputError(f"{later[0]} has run since the report of {folder}. Finish the run first.")
    return found


def _refuse_edited(file: str, records: dict[str, Record]) -> None:
    if records.get(file, {}).get("checksums", {}).get(file) != sha256(file):
        raise InputError(f"{file} is not as its job wrote it. Delete it, and finish the run.")


def _packed(source: Path, target: Path, name: str) -> str:
    """Copy the file, and return its name there."""
    if source.suffix != ".csv" or source.stat().st_size <= _PACKED_FROM:
        _copy(source, target / name)
        return name
    table = pd.read_csv(source, dtype={"dataset": str}, keep_default_na=False, na_values=[""])
    for column in table.select_dtypes(float):
        table[column] = table[column].map(lambda value: float(f"{value:.6g}"))
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    text = table.to_csv(index=False, lineterminator="\n")
    (target / f"{name}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    return f"{name}.gz"


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _merged_provenance(contents: dict[str, Any]) -> dict[str, Any]:
    parts = [stage["provenance"] for stage in contents.values()]
    packages = sorted({package for part in parts for package in part["versions"]})
    return contents["data"]["provenance"] | {
        **{
            key: sorted({x for part in parts for x in part[key]}) for key in ("commits", "machines")
        },
        "versions": {
            package: sorted({v for part in parts for v in part["versions"].get(package, [])})
            for package in packages
        },
        "rules": sorted(flat(part["rules"] for part in parts), key=lambda rule: -rule["seconds"]),
    }


def _fit_within(most_bytes: int, target: Path, contents: dict[str, Any]) -> dict[str, str]:
    """Write the list of contents, less the largest files that are no summaries if need be."""
    spare = [
        ((target / name).stat().st_size, name, stage)
        for stage, held in contents.items()
        for name, is_summary in held["files"].items()
        if not is_summary
    ]
    spare.sort()
    dropped: dict[str, str] = {}
    while True:
        save_json({"stages": contents}, target / CONTENTS.name)
        names = [".gitignore", CONTENTS.name, "config.yaml", "claims.csv", "provenance.json"]
        names += sorted(name for held in contents.values() for name in held["files"])
        ignored = ["# All else is drawn by: noisefit redraw published", "*", "!*/"]
        write_text("\n".join([*ignored, *(f"!/{n}" for n in names), ""]), target / ".gitignore")
        if (size := _size(target)) <= most_bytes:
            return dropped
        if not spare:
            raise InputError(f"The summaries alone take {size:,} bytes, of {most_bytes:,} allowed.")
        _, name, stage = spare.pop()
        (target / name).unlink()
        del contents[stage]["files"][name]
        dropped[name.removesuffix(".gz")] = "there is no room for it"


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
