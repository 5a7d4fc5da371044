"""The S&P 500's smoothed volatility beside the VIX."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.volatility_paths import in_per_cent, plot_volatility
from noisefit.reporting.methods import BLACK, BLUE, ORANGE
from noisefit.reporting.style import legend_below, panels


def draw(table: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 2, 2.9, width_ratios=[2.5, 1], sharey=True)
    over_time, scatter = axes[0]
    table = table.assign(time=pd.to_datetime(table["time"]))
    over_time.plot(table["time"], table["vix"], color=ORANGE, lw=0.7, label="VIX", zorder=3)
    scatter.plot(table["vix"], table["volatility"], ".", color=BLUE, ms=1.5, rasterized=True)
    plot_volatility(over_time, table)
    scatter.axline((0.1, 0.1), slope=1, color=BLACK, lw=0.8, ls="--", label="Equal")
    scatter.set(xlabel="VIX")
    in_per_cent(scatter.xaxis)
    legend_below(figure)
    return figure
