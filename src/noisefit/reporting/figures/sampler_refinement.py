"""The sparse samplers' final variance as the step shrinks."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import line_style
from noisefit.reporting.style import legend_below, panels, plain_log_ticks


def draw(errors: pd.DataFrame) -> Figure:
    figure, axes = panels(1, errors["hurst"].nunique(), 2.6)
    for panel, (hurst, case) in zip(axes.flat, errors.groupby("hurst"), strict=True):
        for sampler, rows in case.groupby("sampler", sort=False):
            ratio = rows.set_index("steps")["final_variance_ratio"].sort_index()
            panel.plot(ratio, markeredgewidth=0.75, **line_style(sampler))
        panel.set(title=f"$H = {hurst}$", xscale="log", ylim=(0, None))
        panel.set(xlabel="Steps on [0, 2]", ylabel="Var $B(2)$ / exact")
        plain_log_ticks(panel.xaxis, case["steps"].unique())
    legend_below(figure)
    return figure
