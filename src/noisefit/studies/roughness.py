"""H of one observed series, by every method and over time."""

from typing import Any, NamedTuple

import pandas as pd

from noisefit.errors import InputError
from noisefit.fractional.hurst.estimate import prepare_series
from noisefit.fractional.hurst.function import hurst_over_time
from noisefit.fractional.hurst.interpretation import interpret
from noisefit.fractional.hurst.methods import METHODS


class Roughness(NamedTuple):
    estimates: pd.DataFrame
    over_time: pd.DataFrame
    summary: dict[str, Any]


def measure_roughness(series: pd.Series, **options: str) -> Roughness:
    """A series that has no H is a finding for the report, not a reason to stop the run."""
    no_curve = pd.DataFrame(columns=["time", "hurst", "low", "high"])
    try:
        prepared = prepare_series(series, **options)
        found = prepared.estimate()
    except InputError as error:
        refusals = pd.DataFrame({"method": list(METHODS), "refusal": str(error)})
        columns = ["method", "hurst", "low", "high", "refusal"]
        return Roughness(refusals.reindex(columns=columns), no_curve, {"refusal": str(error)})
    notes = list(found.notes)
    try:
        curve = hurst_over_time(prepared).reset_index()
    except InputError as error:
        curve = no_curve
        notes.append(str(error))
    summary = {
        "refusal": None,
        "kind": found.kind,
        "points": found.points,
        "fits_model": found.fits_model,
        "meaning": interpret(found),
        "notes": notes,
    }
    return Roughness(prepared.compare_methods().reset_index(), curve, summary)
