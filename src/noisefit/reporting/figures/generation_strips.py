"""An image drowning in noise, and another emerging from it, under each schedule."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.completions import as_picture, plot_sheet
from noisefit.reporting.figures.generation_levels import FORM_TITLES
from noisefit.reporting.methods import label_of
from noisefit.reporting.notices import nothing_to_show
from noisefit.reporting.style import dataset_title, panels


def draw(pictures: pd.DataFrame, form: str, labels: list[dict[str, str]]) -> Figure:
    pictures = pictures[pictures["form"].isin([form, "both"])]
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
