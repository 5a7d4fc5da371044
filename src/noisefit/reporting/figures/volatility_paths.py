"""The smoothed volatility of price series, with its band."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from noisefit.reporting.figures.series import label_time_axis
from noisefit.reporting.methods import BLUE
from noisefit.reporting.notices import say_instead
from noisefit.reporting.style import dataset_title, legend_below, panel_for_each, panels


def draw(paths: list[pd.DataFrame], labels: list[dict[str, str]]) -> Figure:
    if len(paths) <= 4:
        figure, grid = panels(len(paths), 1, 1.6 * len(paths) + 0.5)
        axes = list(grid.flat)
    else:
        figure, axes = panel_for_each(len(paths))
    for panel, path, label in zip(axes, paths, labels, strict=True):
        plot_volatility(panel, path)
        panel.set(title=dataset_title(label))
    legend_below(figure)
    return figure


def plot_volatility(panel: Axes, path: pd.DataFrame) -> None:
    if path.empty:
        say_instead(panel, "no fit")
        return
    band = panel.fill_between(path["time"], path["low"], path["high"], color=BLUE, alpha=0.25, lw=0)
    band.set(label="95% band", rasterized=True)
    panel.plot(path["time"], path["volatility"], color=BLUE, lw=0.7, label="Smoothed volatility")
    panel.set(ylabel="Annual volatility")
    panel.set_ylim(bottom=0)
    in_per_cent(panel.yaxis)
    label_time_axis(panel, pd.Index(path["time"]))


def in_per_cent(axis: Axis) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:zg}%".replace("-", "−"))
