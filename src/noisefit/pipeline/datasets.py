"""The data sets that a config names: where each comes from, and what identifies its content."""

import datetime
from pathlib import Path
from typing import Any

from noisefit.core.errors import InputError
from noisefit.core.files import sha256

Dataset = dict[str, Any]

SOURCES = ("path", "package", "ticker", "download")  # the first that is given wins
READER_OPTIONS = (
    *("column", "time", "by", "where", "missing"),
    *("encoding", "separator", "decimal", "date_order", "sheet"),
)
_IMAGE_PACKAGES = ("digits", "photos")
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_IMAGE_SUFFIXES = (*_PICTURES, ".npz", ".tar.gz", ".tgz", "-ubyte", "-ubyte.gz")


def resolved_datasets(datasets: dict[str, Dataset | bool]) -> dict[str, Dataset | bool]:
    """Each data set with its `name` and `type`. One that is switched off stays False."""
    if len({key.lower() for key in datasets}) < len(datasets):
        raise InputError("Two data sets have ids that differ only in case, as file names may not.")
    return {
        key: _resolved(key, dataset) if isinstance(dataset, dict) else False
        for key, dataset in datasets.items()
    }


def source_of(dataset: Dataset) -> str:
    return next(source for source in SOURCES if source in dataset)


def is_users_own(dataset: Dataset) -> bool:
    """A file that is not merely a local copy of a named source."""
    return not any(source in dataset for source in SOURCES[1:])


def preparation_settings(dataset: Dataset) -> Dataset:
    """What decides the prepared data, and nothing that only describes it."""
    settings = {k: v for k, v in dataset.items() if k in (source_of(dataset), "start", "end")}
    if "path" in dataset:
        settings |= {key: dataset[key] for key in READER_OPTIONS if key in dataset}
        settings |= {"path": str(local_path(dataset)), "checksums": content_checksums(dataset)}
        if problem := absent_file(dataset["name"], dataset):
            settings["absent"] = problem
    return settings


def download_file(dataset: Dataset) -> dict[str, str]:
    """As a rule's input. All runs share downloads, so the name says exactly what it holds."""
    if source_of(dataset) == "download":
        return {"download": f"data/images_{dataset['download']}.npz"}
    if source_of(dataset) == "ticker":
        closes = "adjusted" if dataset["adjusted"] else "raw"
        name = "_".join([dataset["ticker"], dataset["start"], dataset["end"], closes])
        return {"download": f"data/prices_{name}.parquet"}
    return {}


def dataset_behind(file: str, datasets: dict[str, Dataset]) -> Dataset:
    """The arguments of the download that makes `file`."""
    key, dataset = next(
        (key, d) for key, d in datasets.items() if download_file(d).get("download") == file
    )
    if source_of(dataset) == "download":
        return {"dataset": key, "name": dataset["download"], "base_url": dataset.get("mirror")}
    return {"dataset": key} | {k: dataset[k] for k in ("ticker", "start", "end", "adjusted")}


def local_path(dataset: Dataset) -> Path:
    return Path(dataset["path"]).expanduser()


def absent_file(key: str, dataset: Dataset) -> str | None:
    if "path" not in dataset or (path := local_path(dataset)).exists():
        return None
    return f"The `path` of the data set '{key}' does not exist: {path.resolve()}"


def content_checksums(dataset: Dataset) -> dict[str, str]:
    """The checksum of each local file, so that an edit reruns its rules and a touch does not."""
    path = local_path(dataset)
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return {str(file.relative_to(path.parent)): sha256(file) for file in files if file.is_file()}


def _resolved(key: str, dataset: Dataset) -> Dataset:
    if not any(source in dataset for source in SOURCES):
        raise InputError(f"The data set '{key}' needs a `path` to its file.")
    for end in {"start", "end"} & set(dataset):
        try:
            # Dates are compared as text, so 20240131 must become 2024-01-31.
            dataset = dataset | {end: datetime.date.fromisoformat(dataset[end]).isoformat()}
        except ValueError:
            raise InputError(
                f"The `{end}` of the data set '{key}', {dataset[end]}, is no date of the form "
                "2024-01-31."
            ) from None
    if source_of(dataset) == "ticker" and not {"start", "end"} <= set(dataset):
        raise InputError(f"The data set '{key}' has a `ticker`, so it needs `start` and `end`.")
    if source_of(dataset) == "ticker":
        # A download is named by its dates and kept for good, so it may not end in the future.
        # Every market has closed a day by the time that it ends in UTC.
        closed = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(days=1)
        dataset = dataset | {"end": min(dataset["end"], closed.isoformat())}
    images = "download" in dataset or dataset.get("package") in _IMAGE_PACKAGES
    if "path" in dataset:
        path = local_path(dataset)
        images = images or path.is_dir() or path.name.lower().endswith(_IMAGE_SUFFIXES)
    defaults: Dataset = {"name": key, "type": "images" if images else "series"}
    if "ticker" in dataset:
        defaults |= {"adjusted": True, "kind": "prices"}
    if source_of(dataset) != "path" and dataset.get("type", defaults["type"]) != defaults["type"]:
        raise InputError(f"The source of the data set '{key}' gives no {dataset['type']}.")
    return defaults | dataset
