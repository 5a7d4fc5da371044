"""The chains and marginals of MCLMC as the post runs it."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from noisefit.heston.model import NAMES, POST_TRUTH
from noisefit.reporting.densities import draw_marginals
from noisefit.reporting.marginals import TRUTH, say_no_posterior, symbol
from noisefit.reporting.methods import ORANGE, VERMILION
from noisefit.reporting.style import legend_below, panels

_POINTS = 400
_CHAIN_COLOURS = (VERMILION, ORANGE)


def draw(draws: pd.DataFrame) -> Figure:
    figure, axes = panels(len(NAMES), 2, 6.8)
    run = draws[draws["method"] == "mclmc-post"]
    for (trace, marginal), name, truth in zip(axes, NAMES, POST_TRUTH, strict=True):
        for (_, chain), colour in zip(run.groupby("chain"), cycle(_CHAIN_COLOURS)):
            values = chain[name].reset_index(drop=True)
            trace.plot(values.iloc[:: 1 + len(values) // _POINTS], color=colour, lw=0.4)
        trace.axhline(truth, **TRUTH)
        trace.set(xlabel="Draw", ylabel=symbol(name))
        draw_marginals(marginal, draws, name, ["grid", "grid-killed", "mclmc-post"])
        if not run["converged"].any():
            say_no_posterior(trace)
    legend_below(figure)
    return figure
