"""What the default model made of a series, in words."""

import numpy as np
import pandas as pd

from noisefit.surrogates.base import Fit
from noisefit.surrogates.gaussian.families import NAMES
from noisefit.surrogates.models.kernel_average import KernelAverage
from noisefit.surrogates.series_model import channel_state, usual_spacing

_WORDS = {
    "rbf": "RBF",
    "matern12": "Matérn-1/2",
    "matern32": "Matérn-3/2",
    "matern52": "Matérn-5/2",
    "fbm": "fractional Brownian",
    "brownian": "Brownian",
    "layered": "two-scale",
}
_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


def describe_fit(fit: Fit, in_seconds: bool) -> list[str]:
    """Sentences on the first channel, or none for another model."""
    if not isinstance(fit.model, KernelAverage) or np.ptp(fit.data.seen_values) == 0:
        return []
    state = channel_state(fit.state, 0)
    if "levels" in state:
        return [f"The series takes {len(state['levels'])} values, so a Markov chain filled it."]
    kinds = np.where(state["cycles"], "seasonal", [_WORDS[NAMES[i]] for i in state["families"]])
    shares = pd.Series(state["weights"]).groupby(kinds).sum().sort_values(ascending=False)
    listed = ", ".join(f"{kind} {share:.0%}" for kind, share in shares.items() if share >= 0.01)
    sentences = [f"Weights of the kernels: {listed}."]
    spacing = usual_spacing(fit.data.axes[0][fit.data.seen])
    for index, period in enumerate(state["periods"]):
        if state["weights"][state["cycles"] > index].sum() > 0.5:
            sentences.append(f"It has a cycle of about {_length(period * spacing, in_seconds)}.")
    if state["local"]:
        sentences.append("Its spread varies or has heavy tails, so each gap has its own.")
    return sentences


def _length(length: float, in_seconds: bool) -> str:
    if not in_seconds:
        return f"{length:.4g}"
    unit = next((unit for unit, seconds in _SECONDS.items() if length > 1.5 * seconds), "seconds")
    return f"{length / _SECONDS[unit]:.4g} {unit}"
