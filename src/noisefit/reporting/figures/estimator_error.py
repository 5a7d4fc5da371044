"""The estimators' RMSE against the Cramér-Rao bound."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.methods import line_style
from noisefit.reporting.style import legend_below, panels, plain_log_ticks


def draw(scores: pd.DataFrame) -> Figure:
    gaussian = scores.query("process == 'fgn' and method != 'textbook'")
    figure, axes = panels(1, gaussian["n"].nunique(), 3.4, sharey=True)
    for panel, (n, case) in zip(axes.flat, gaussian.groupby("n"), strict=True):
        panel.axhline(1, color="0.3", lw=0.8, ls="--", label="Cramér-Rao bound")
        for method, rows in case.groupby("method", sort=False):
            relative = rows[["rmse", "rmse_low", "rmse_high"]].div(rows["bound"], axis=0)
            plot_with_bars(panel, rows["hurst"], relative, method)
        panel.set(title=f"$n = {n}$", xlabel="$H$", yscale="log")
    axes[0, 0].set(ylabel="RMSE over the bound")
    limits = axes[0, 0].get_ylim()
    plain_log_ticks(axes[0, 0].yaxis, [0.5, 1, 1.5, 2, 3, 5, 10, 20, 30])
    axes[0, 0].set_ylim(limits)
    legend_below(figure)
    return figure


def plot_with_bars(panel: Axes, x: pd.Series, values: pd.DataFrame, method: str) -> None:
    """`values` has three columns: the value, and the ends of its interval."""
    value, low, high = values.to_numpy().T
    reach = [(value - low).clip(0), (high - value).clip(0)]
    panel.errorbar(
        x, value, reach, elinewidth=0.7, zorder=3 + _is_default(method), **line_style(method)
    )


def _is_default(method: str) -> bool:
    return "default" in line_style(method)["label"]
