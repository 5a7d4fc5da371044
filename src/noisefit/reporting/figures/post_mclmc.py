"""The chains and marginals of MCLMC as the post runs it."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.heston.model import NAMES, POST_TRUTH
from noisefit.reporting.densities import draw_marginals
from noisefit.reporting.marginals import TRUTH, say_no_posterior, symbol
from noisefit.reporting.style import legend_below, panels

_POINTS = 400


def draw(draws: pd.DataFrame) -> Figure:
    figure, axes = panels(len(NAMES), 2, 6.8)
    run = draws[draws["method"] == "mclmc-post"]
    for (trace, marginal), name, truth in zip(axes, NAMES, POST_TRUTH, strict=True):
        for _, chain in run.groupby("chain"):
            values = chain[name].reset_index(drop=True)
            trace.plot(values.iloc[:: 1 + len(values) // _POINTS], lw=0.4, alpha=0.8)
        trace.axhline(truth, **TRUTH)
        trace.set(xlabel="Draw", ylabel=symbol(name))
        draw_marginals(marginal, draws, name, ["grid", "grid-killed", "mclmc-post"])
        if not run["converged"].any():
            say_no_posterior(trace)
    legend_below(figure)
    return figure
