"""Paths of one mBm from the exact and the two sparse samplers."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.fbm_paths import plot_paths
from noisefit.reporting.methods import LOOKS
from noisefit.reporting.style import legend_below, panels


def draw(paths: pd.DataFrame) -> Figure:
    figure, axes = panels(1, paths["sampler"].nunique(), 2.5, sharey=True)
    for panel, (sampler, rows) in zip(axes.flat, paths.groupby("sampler", sort=False), strict=True):
        plot_paths(panel, rows, LOOKS[sampler].colour)
        first = rows[rows["path"] == 0]
        for reach in (-1.96 * first["sd"], 1.96 * first["sd"]):
            panel.plot(first["time"], reach, "--", color="0.2", lw=0.8, label="Sampler's 95% range")
        panel.set(title=LOOKS[sampler].label)
    legend_below(figure)
    return figure
