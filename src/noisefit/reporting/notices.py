"""What a figure says where a result is missing."""

from collections.abc import Collection
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.methods import VERMILION
from noisefit.reporting.model_looks import Names, model_title
from noisefit.reporting.style import panels

FAILED_TEXT: dict[str, Any] = {
    "ha": "center",
    "va": "center",
    "color": VERMILION,
    "bbox": {"color": "white", "pad": 1},
}


def name_failures(panel: Axes, models: Collection[str], names: Names) -> None:
    """In the lower right corner, for models whose curves are missing or broken."""
    if titles := [model_title(model, names) for model, _ in names if model in models]:
        look: dict[str, Any] = FAILED_TEXT | {"ha": "right", "va": "bottom", "size": "small"}
        panel.text(0.98, 0.03, "\n".join(["Failed:", *titles]), transform=panel.transAxes, **look)


def say_instead(panel: Axes, words: str) -> None:
    panel.text(0.5, 0.5, words, color="0.4", ha="center", va="center")
    panel.set_axis_off()


def nothing_to_show() -> Figure:
    figure, axes = panels(height=0.5)
    say_instead(axes[0, 0], "No model was fitted to these data.")
    return figure
