"""The default's band on one trajectory of each kind, beside the hidden truth."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK, BLUE, GREY
from noisefit.reporting.style import legend_below, panel_for_each


def draw(examples: pd.DataFrame) -> Figure:
    kinds = examples.groupby("kind", sort=False)
    figure, axes = panel_for_each(kinds.ngroups, row_height=1.4)
    for panel, (kind, rows) in zip(axes, kinds, strict=True):
        band = {"color": BLUE, "alpha": 0.25, "lw": 0, "label": "95% interval"}
        panel.fill_between(rows["row"], rows["low"], rows["high"], **band)
        panel.plot(rows["row"], rows["truth"], color=GREY, lw=0.7, label="Truth")
        panel.plot(rows["row"], rows["mean"], color=BLUE, lw=0.9, label="Mean")
        seen = rows[~rows["filled"]]
        panel.plot(seen["row"], seen["truth"], ".", color=BLACK, ms=3, label="Seen")
        panel.set(title=kind.capitalize(), xlabel="Point", ylabel="Value")
    legend_below(figure)
    return figure
