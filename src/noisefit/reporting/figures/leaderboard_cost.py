"""Each model's error against its cost."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from noisefit.reporting.leaderboard_panels import entrant_style, shown_groups
from noisefit.reporting.model_looks import Names
from noisefit.reporting.style import legend_below, panels


def draw(standings: pd.DataFrame, costs: pd.DataFrame, names: Names, groups: Names) -> Figure:
    keys = {"group": str, "model": str}
    scored = standings[standings["status"] == "scored"].astype(keys)
    shown = shown_groups(scored.merge(costs.astype(keys), on=list(keys)), groups)
    figure, axes = panels(1, max(len(shown), 1), 3.9)
    for panel, (title, rows) in zip(axes.flat, shown, strict=False):
        for model, own in rows.groupby("model", sort=False):
            look = entrant_style(str(model), names)
            panel.plot(own["seconds"].iloc[0], own["crps"].mean(), ls="", markersize=5, **look)
        panel.set(title=title, xscale="log", yscale="log", xlabel="Processor seconds for one split")
        panel.set_ylabel("Mean scaled CRPS")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 1.2, 1.5, 2, 3, 4, 5, 6, 7, 8)))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set(major_formatter=StrMethodFormatter("{x:g}"), minor_formatter=NullFormatter())
    legend_below(figure)
    return figure
