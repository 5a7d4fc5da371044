"""The last variance, from the particles of all parameter draws."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.marginals import TRUTH
from noisefit.reporting.methods import BLACK, LOOKS
from noisefit.reporting.style import legend_below, panels


def draw(example: pd.DataFrame, final_variance: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 2, 2.6, sharex=True, sharey=True)
    methods = final_variance.groupby("method", sort=False)
    for panel, (method, bins) in zip(axes.flat, methods, strict=True):
        first, look = bins.iloc[0], LOOKS[method]
        panel.axvspan(first["low"], first["high"], color="0.88", lw=0, label="80% interval")
        edges = [first["left"], *bins["right"]]
        panel.stairs(bins["density"], edges, fill=True, color=look.colour, alpha=0.75)
        panel.axvline(first["median"], color=BLACK, lw=1, label="Median")
        panel.axvline(example["variance"].iloc[-1], **TRUTH)
        panel.set(title=look.label, xlabel="Last variance $v_T$", ylabel="Density")
        panel.label_outer()
    legend_below(figure)
    return figure
