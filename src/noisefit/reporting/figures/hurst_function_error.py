"""The error of h(t) against the number of paths."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.estimator_error import plot_with_bars
from noisefit.reporting.style import legend_below, panels, plain_log_ticks


def draw(scores: pd.DataFrame) -> Figure:
    figure, axes = panels(height=2.8)
    panel = axes[0, 0]
    for method, rows in scores.groupby("method", sort=False):
        plot_with_bars(panel, rows["paths"], rows[["rmse", "rmse_low", "rmse_high"]], method)
    panel.set(xscale="log", yscale="log", xlabel="Paths", ylabel="RMSE of $h(t)$")
    plain_log_ticks(panel.xaxis, scores["paths"].unique())
    plain_log_ticks(panel.yaxis, [0.01, 0.02, 0.05, 0.1, 0.2, 0.5])
    legend_below(figure)
    return figure
