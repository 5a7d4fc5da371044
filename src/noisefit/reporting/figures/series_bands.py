"""Each model's predictive band on partly seen series."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from noisefit.reporting.methods import BLACK, GREY
from noisefit.reporting.model_looks import Names, model_style, model_title
from noisefit.reporting.notices import FAILED_TEXT, nothing_to_show
from noisefit.reporting.style import dataset_title, legend_below, panels


def draw(bands: list[pd.DataFrame], names: Names, labels: list[dict[str, str]]) -> Figure:
    return band_grid(bands, names, {label["id"]: dataset_title(label) for label in labels})


def band_grid(bands: list[pd.DataFrame], names: Names, titles: Mapping[str, str]) -> Figure:
    """Models in rows, and the data sets that have `titles` in columns."""
    found = {
        key: rows
        for table in bands
        for key, rows in table.groupby(["model", "dataset"])
        if key[1] in titles
    }
    models = [model for model, _ in names if any(key[0] == model for key in found)]
    if not models:
        return nothing_to_show()
    figure, axes = panels(len(models), len(titles), min(0.66 * len(models) + 1, 8.6))
    for row, model in zip(axes, models, strict=True):
        for panel, dataset in zip(row, titles, strict=True):
            if (model, dataset) in found:
                plot_band(panel, found[model, dataset], model_style(model, names)["color"])
            panel.set(xticks=[])
            panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], min_n_ticks=2))
            panel.tick_params(labelsize=7, length=2, pad=1)
        title = model_title(model, names).replace(" ", "\n", 1)
        row[0].set_ylabel(title, rotation=0, ha="right", va="center")
    for top, bottom, title in zip(axes[0], axes[-1], titles.values(), strict=True):
        top.set_title(title)
        bottom.set_xlabel("Time")
    top.plot([], [], color=BLACK, lw=1, label="Mean, in the row's colour")
    top.fill_between([], [], color=BLACK, alpha=0.3, lw=0, label="95% band")
    legend_below(figure)
    return figure


def plot_band(panel: Axes, band: pd.DataFrame, colour: str) -> None:
    """The limits follow the truth alone, so all panels of one series have the same."""
    time, truth, seen = band["time"], band["truth"], band["seen"]
    panel.fill_between(time, band["low"], band["high"], color=colour, alpha=0.3, lw=0)
    panel.plot(time, truth, color=GREY, lw=0.7, label="Truth")
    panel.plot(time, band["mean"], color=colour, lw=1)
    panel.plot(time[seen], truth[seen], ".", color=BLACK, ms=3, label="Seen")
    if band["mean"].isna().all():
        panel.text(0.5, 0.5, "failed", transform=panel.transAxes, **FAILED_TEXT)
    margin = 0.4 * (truth.max() - truth.min())
    panel.set(xlim=(0, 1), ylim=(truth.min() - margin, truth.max() + margin))
