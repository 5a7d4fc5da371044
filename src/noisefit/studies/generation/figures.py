"""The figures of the study `generation`."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from noisefit.reporting.axes import (
    as_picture,
    by_method,
    plot_sheet,
)
from noisefit.reporting.methods import label_of
from noisefit.reporting.notices import nothing_to_show
from noisefit.reporting.style import dataset_title, legend_below, panels

FORM_TITLES = {"appendix": "The appendix's form", "exact": "The exact kernel"}
_COLUMNS = 16
_FORMS = {"both": "", "appendix": ", the appendix's form", "exact": ", the exact kernel"}


def generation_levels(levels: pd.DataFrame) -> Figure:
    """The Hurst schedules, and the noise level that each gives."""
    figure, axes = panels(1, 3, 2.7, sharex=True)
    hurst, *others = axes.flat
    looks = by_method(levels["schedule"]) | {"x": "time", "errorbar": None, "markevery": 0.2}
    sns.lineplot(levels, y="hurst", ax=hurst, **looks)
    hurst.set(title="Schedules", xlabel="Time $t$", ylabel="$h(t)$", xlim=(0, 1), ylim=(0, 1))
    for panel, (form, title) in zip(others, FORM_TITLES.items(), strict=True):
        shown = levels["level"].where(levels["form"].isin([form, "both"]))
        sns.lineplot(levels, y=shown, ax=panel, **looks)
        panel.set(title=title, xlabel="Time $t$", ylabel="", yscale="log", ylim=(2e-3, 1e3))
    others[0].set_ylabel("Noise level $s(t)$")
    legend_below(figure)
    return figure


def generation_strips(pictures: pd.DataFrame, form: str, labels: list[dict[str, str]]) -> Figure:
    """An image drowning in noise, and another emerging from it, under each schedule."""
    pictures = pictures[(pictures["form"] == form) | (pictures["schedule"] == "brownian")]
    if pictures.empty:
        return nothing_to_show()
    figure, axes = panels(2, 1, 1.05 * pictures["schedule"].nunique() + 1.7)
    for panel, kind in zip(axes.flat, ("forward", "backward"), strict=True):
        rows = pictures[pictures["kind"] == kind]
        times = rows["time"].unique()[:: 1 if kind == "forward" else -1]
        strips = {
            label_of(name): [
                as_picture(row, "pixels") for row in strip.set_index("time").loc[times].itertuples()
            ]
            for name, strip in rows.groupby("schedule", sort=False)
        }
        plot_sheet(panel, list(strips.values()), list(strips))
        middles = (rows["width"].iloc[0] + 2) * (np.arange(len(times)) + 0.5)
        panel.set_xticks(middles, [f"{time:.2g}" for time in times])
        panel.set(title=kind.capitalize(), xlabel="Time $t$")
    figure.suptitle(f"{dataset_title(labels[0])}: {FORM_TITLES[form].lower()}")
    return figure


def generation_samples(pictures: pd.DataFrame, labels: list[dict[str, str]]) -> Figure:
    """Images drawn from each trained model."""
    if pictures.empty:
        return nothing_to_show()
    shown = (pictures["kind"] == "sample") & (pictures["schedule"] != "balanced")
    models = pictures[shown].groupby(["form", "schedule"], sort=False)
    figure, axes = panels(len(models), 1, 1.17 * len(models) + 0.35)
    for panel, ((form, schedule), rows) in zip(axes.flat, models, strict=True):
        images = [as_picture(row, "pixels") for row in rows.itertuples()]
        sheet = [images[start : start + _COLUMNS] for start in range(0, len(images), _COLUMNS)]
        plot_sheet(panel, sheet, [""] * len(sheet))
        panel.set_title(label_of(schedule) + _FORMS[form])
    figure.suptitle(dataset_title(labels[0]))
    return figure


def generation_curves(
    curves: pd.DataFrame, forms: list[str], labels: list[dict[str, str]]
) -> Figure:
    """Held-out bits per dimension during training."""
    curves = curves[curves["dataset"] == labels[0]["id"]]
    if curves.empty:
        return nothing_to_show()
    figure, axes = panels(1, len(forms), 3.0, sharey=True)
    for panel, form in zip(axes.flat, forms, strict=True):
        shown = curves[curves["form"].isin([form, "both"])]
        looks = by_method(shown["schedule"])
        sns.lineplot(shown, x="step", y="bits", errorbar=("pi", 100), ax=panel, **looks)
        panel.set(title=FORM_TITLES[form], xlabel="Training steps", ylabel="", xlim=(0, None))
    axes[0, 0].set_ylabel("Bits per dimension")
    figure.suptitle(dataset_title(labels[0]))
    legend_below(figure)
    return figure
