"""Standard fBm at three values of H."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.methods import LOOKS
from noisefit.reporting.style import legend_below, panels


def draw(paths: pd.DataFrame) -> Figure:
    figure, axes = panels(1, paths["hurst"].nunique(), 2.5, sharey=True)
    for panel, (hurst, rows) in zip(axes.flat, paths.groupby("hurst"), strict=True):
        plot_paths(panel, rows, LOOKS["davies-harte"].colour)
        panel.set(title=f"$H = {hurst}$")
    legend_below(figure)
    return figure


def plot_paths(panel: Axes, rows: pd.DataFrame, colour: str) -> None:
    first = rows[rows["path"] == 0]
    reach = 1.96 * first["exact_sd"]
    panel.fill_between(first["time"], -reach, reach, color="0.88", label="Exact 95% range")
    panel.plot(rows.pivot(index="time", columns="path", values="value"), color=colour, lw=0.6)
    panel.set(xlabel="Time $t$", ylabel="$B(t)$")
    panel.label_outer()
