"""DBPT with other decoders, and on finer grids."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.series_bands import plot_band
from noisefit.reporting.methods import BLUE, VERMILION
from noisefit.reporting.style import legend_below, panels

_PANELS = [
    ("dbpt", "Deconvolution"),
    ("mask", "With the mask"),
    ("mlp", "MLP"),
    ("transformer", "Transformer"),
    ("dbpt", "Grid of 200"),
    *((f"grid{grid}", f"Grid of {grid}") for grid in (400, 600, 800)),
]


def draw(bands: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 4, 3.6, sharex=True, sharey=True)
    for panel, (variant, title) in zip(axes.flat, _PANELS, strict=True):
        band = bands[bands["model"] == variant]
        plot_band(panel, band, VERMILION)
        panel.plot(band["time"], band["path"], color=BLUE, lw=0.5, label="One path")
        panel.set(title=title, xticks=[])
    for panel in axes[-1]:
        panel.set_xlabel("Time")
    for panel in axes[:, 0]:
        panel.set_ylabel("Value")
    panel.plot([], [], color=VERMILION, lw=1, label="Mean")
    panel.fill_between([], [], color=VERMILION, alpha=0.3, lw=0, label="95% band")
    legend_below(figure, columns=5)
    return figure
