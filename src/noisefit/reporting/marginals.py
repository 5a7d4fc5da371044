"""What the figures of Heston posteriors share."""

from typing import Any

from noisefit.reporting.methods import BLACK

TRUTH = {"color": BLACK, "ls": "--", "lw": 1, "label": "Truth"}


def symbol(parameter: str) -> str:
    return rf"$\{parameter}$"


def say_no_posterior(panel: Any) -> None:
    words = {"ha": "center", "va": "top", "transform": panel.transAxes}
    panel.text(0.5, 0.97, "No converged run, so no posterior", **words)
