"""h(t) of observed series, with its band."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.figures.series import label_time_axis
from noisefit.reporting.methods import LOOKS
from noisefit.reporting.style import dataset_title, legend_below, panel_for_each


def draw(tables: list[pd.DataFrame], labels: list[dict[str, str]]) -> Figure:
    figure, axes = panel_for_each(len(tables), row_height=1.6)
    for panel, curve, label in zip(axes, tables, labels, strict=True):
        plot_curve(panel, curve.set_index("time"))
        panel.set(title=dataset_title(label))
    legend_below(figure)
    return figure


def plot_curve(panel: Axes, curve: pd.DataFrame) -> None:
    if curve.empty:
        panel.text(0.5, 0.5, "no estimate over time", color="0.4", ha="center", va="center")
        panel.set_axis_off()
        return
    look = LOOKS["spline-varying"]
    panel.plot(curve.index, curve["hurst"], color=look.colour, label=look.label)
    band: dict[str, Any] = {
        "color": look.colour,
        "alpha": 0.25,
        "lw": 0,
        "label": "Pointwise 95% band",
    }
    panel.fill_between(curve.index, curve["low"], curve["high"], **band)
    panel.axhline(0.5, color="0.3", lw=0.8, ls="--", label="No memory, $H = 1/2$")
    panel.set(ylim=(0, 1), ylabel="$h(t)$")
    label_time_axis(panel, curve.index)
