"""Simulation-based calibration: the distribution of ranks, less the uniform one."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from noisefit.reporting.methods import BLUE, ORANGE
from noisefit.reporting.style import legend_below, panels

_PRIORS = {"scaled": ("Default prior", BLUE), "equity-index": ("Equity-index prior", ORANGE)}


def draw(ranks: pd.DataFrame) -> Figure:
    by_parameter = ranks.groupby("parameter", sort=False)
    figure, axes = panels(1, by_parameter.ngroups, 2.3, sharey=True)
    levels, n = np.linspace(0, 1, 101), ranks["simulation"].nunique()
    low, high = np.array(stats.binom.interval(0.95, n, levels)) / n - levels
    for panel, (parameter, table) in zip(axes[0], by_parameter, strict=True):
        panel.fill_between(levels, low, high, color="0.88", lw=0, label="Pointwise 95% band")
        for prior, group in table.groupby("prior", sort=False):
            label, colour = _PRIORS[str(prior)]
            excess = stats.ecdf(group["rank"]).cdf.evaluate(levels) - levels
            panel.plot(levels, excess, color=colour, lw=1, label=label)
        panel.set(title=f"$\\{parameter}$", xlabel="Rank", xticks=[0, 0.5, 1])
    axes[0, 0].set(ylabel="Excess share of ranks")
    legend_below(figure)
    return figure
