"""Held-out bits per dimension during training."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.generation_levels import FORM_TITLES
from noisefit.reporting.methods import line_style
from noisefit.reporting.notices import nothing_to_show
from noisefit.reporting.style import dataset_title, legend_below, panels


def draw(curves: pd.DataFrame, forms: list[str], labels: list[dict[str, str]]) -> Figure:
    curves = curves[curves["dataset"] == labels[0]["id"]]
    if curves.empty:
        return nothing_to_show()
    figure, axes = panels(1, len(forms), 3.0, sharey=True)
    for panel, form in zip(axes.flat, forms, strict=True):
        shown = curves[curves["form"].isin([form, "both"])]
        for schedule, rows in shown.groupby("schedule", sort=False):
            bits, look = rows.groupby("step")["bits"], line_style(schedule)
            mean = bits.mean()
            panel.plot(mean, **look)
            panel.fill_between(
                mean.index, bits.min(), bits.max(), color=look["color"], alpha=0.2, lw=0
            )
        panel.set(title=FORM_TITLES[form], xlabel="Training steps", xlim=(0, None))
    axes[0, 0].set_ylabel("Bits per dimension")
    figure.suptitle(dataset_title(labels[0]))
    legend_below(figure)
    return figure
