"""Score models as safetensors files, which hold arrays and text and run no code."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from noisefit.checkpoints import Arrays
from noisefit.checks import known_format
from noisefit.errors import InputError
from noisefit.files import written_whole
from noisefit.neural_sde.score.model import ScoreModel
from noisefit.neural_sde.score.schedules import Schedule

FORMAT_VERSION = 1
_KEY = "score_model"  # one key, since safetensors writes several in no fixed order


def save_score_model(model: ScoreModel, path: str | Path) -> None:
    """Write the model with all its snapshots and its training curve."""
    arrays = {"loss": model.curve["loss"].to_numpy()}
    for step, weights in model.snapshots.items():
        arrays |= {f"{step}/{name}": array for name, array in weights.items()}
    about = {name: getattr(model, name) for name in ("layout", "mean", "scale")}
    _write(arrays, about | {"schedule": dataclasses.asdict(model.schedule)}, path)


def save_failure(reason: str, path: str | Path) -> None:
    """Stand in for a model that could not be trained. Loading it raises the reason."""
    _write({}, {"failure": reason}, path)


def load_score_model(path: str | Path, *, device: str = "auto") -> ScoreModel:
    """Open a file of `save_score_model`, or one from a run's models/ folder."""
    try:
        with safe_open(path, "numpy") as file:
            about, names = json.loads((file.metadata() or {})[_KEY]), file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except (SafetensorError, KeyError, OSError, ValueError):
        raise InputError(f"{path} is not a score model saved by noisefit.") from None
    known_format(path, about["format_version"], FORMAT_VERSION)
    if "failure" in about:
        raise InputError(about["failure"])
    loss = arrays.pop("loss")
    snapshots: dict[int, Arrays] = {}
    for key, array in arrays.items():
        step, _, name = key.partition("/")
        snapshots.setdefault(int(step), {})[name] = array
    stored = about["schedule"]
    return ScoreModel(
        Schedule(tuple(stored["hurst"]), stored["form"], tuple(stored["beta"])),
        about["layout"],
        about["mean"],
        about["scale"],
        dict(sorted(snapshots.items())),
        pd.DataFrame({"step": np.arange(1, len(loss) + 1), "loss": loss}),
        device,
    )


def _write(arrays: Arrays, about: dict, path: str | Path) -> None:
    # safetensors writes the buffer as it lies, whatever the strides.
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = json.dumps({"format_version": FORMAT_VERSION, **about})
    with written_whole(path) as scratch:
        scratch.write_bytes(save(packed, {_KEY: text}))
