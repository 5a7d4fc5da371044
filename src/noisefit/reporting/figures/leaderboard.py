"""Each model's CRPS over the random walk's, for each task."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from noisefit.evaluation.comparison import LEVEL
from noisefit.reporting.leaderboard_panels import entrant_style, task_panels
from noisefit.reporting.methods import BLACK
from noisefit.reporting.model_looks import Names
from noisefit.reporting.style import legend_below


def draw(standings: pd.DataFrame, names: Names, groups: Names) -> Figure:
    # Without the random walk among the models there are no ratios.
    score = "ratio" if standings["ratio"].notna().any() else "crps"
    figure, filled = task_panels(standings, names, groups, sharex="row")
    for panel, rows in filled:
        if score == "ratio":
            panel.axvline(1, color="0.3", lw=0.8, ls="--")
        for line, row in rows.iterrows():
            look = entrant_style(row["model"], names) | {"label": None, "marker": "o"}
            panel.hlines(line, row[f"{score}_low"], row[f"{score}_high"], look["color"], lw=1)
            face = "white" if row["p_crps"] < LEVEL else look["color"]
            panel.plot(row[score], line, markerfacecolor=face, ls="", **look)
        panel.set_xlabel("CRPS ratio" if score == "ratio" else "Scaled CRPS")
    for panel, rows in filled:
        if (rows[score] > 0).any():
            panel.set_xscale("log")
            low, high = panel.get_xlim()
            ticks = MaxNLocator(3) if high < 4 * low else LogLocator(2, numticks=5)
            panel.xaxis.set(major_locator=ticks, minor_locator=NullLocator())
            panel.xaxis.set_major_formatter(StrMethodFormatter("{x:.3g}"))
    for label, face in {"Could be the best": BLACK, "Ruled out": "white"}.items():
        figure.axes[0].plot([], [], "o", color=BLACK, markerfacecolor=face, label=label)
    legend_below(figure)
    return figure
