"""Fitted models as safetensors files, which hold arrays and text and run no code."""

import dataclasses
import json
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from noisefit.checks import known_format
from noisefit.errors import InputError
from noisefit.files import written_whole
from noisefit.surrogates.base import Fit, Surrogate
from noisefit.surrogates.observations import Observations

FORMAT_VERSION = 1


def save_fit(fit: Fit, path: str | Path) -> None:
    """Write the model's state together with the observations that it was fitted to."""
    arrays = {f"state/{name}": array for name, array in fit.state.items()}
    arrays |= {f"axes/{index}": axis for index, axis in enumerate(fit.data.axes)}
    arrays["values"] = fit.data.values
    if fit.data.bounds is not None:
        arrays["bounds"] = fit.data.bounds
    # safetensors writes the buffer as it lies, whatever the strides.
    packed = {name: np.array(array, order="C") for name, array in arrays.items()}
    about = {"format_version": str(FORMAT_VERSION), "model": _described(fit.model)}
    with written_whole(path) as scratch:
        scratch.write_bytes(save(packed, about))


def load_fit(path: str | Path, model: Surrogate) -> Fit:
    """The caller names the model, so that opening a file never imports what the file says."""
    try:
        with safe_open(path, "numpy") as file:
            about, names = file.metadata() or {}, file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
        version, saved_by, values = int(about["format_version"]), about["model"], arrays["values"]
    except (SafetensorError, KeyError):
        raise InputError(f"{path} is not a fit saved by noisefit.") from None
    known_format(path, version, FORMAT_VERSION)
    if saved_by != _described(model):
        raise InputError(f"{path} holds a fit of {saved_by}, not of {_described(model)}.")
    axes = tuple(arrays[f"axes/{index}"] for index in range(values.ndim - 1))
    state = {k.removeprefix("state/"): v for k, v in arrays.items() if k.startswith("state/")}
    return Fit(model, Observations(axes, values, arrays.get("bounds")), state)


def _described(model: Surrogate) -> str:
    """Fields that are not compared, such as a device, do not tell one model from another."""
    settings = {f.name: getattr(model, f.name) for f in dataclasses.fields(model) if f.compare}
    return f"{type(model).__name__} {json.dumps(settings, sort_keys=True, default=repr)}"
