"""Smoothed against true variance, by sampler and by FFBSi."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.marginals import say_no_posterior
from noisefit.reporting.methods import BLACK, LOOKS
from noisefit.reporting.style import panels

_METHODS = ("mclmc-post", "npe-post", "mclmc", "npe")


def draw(example: pd.DataFrame, paths: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, 4.4, sharex=True, sharey=True)
    for panel, method in zip(axes.flat, _METHODS, strict=True):
        path, look = paths[paths["method"] == method], LOOKS[method]
        panel.plot(example["day"], example["variance"], color=BLACK, lw=0.7, label="Truth")
        if path.empty:
            say_no_posterior(panel)
        else:
            band = {"color": look.colour, "alpha": 0.25, "lw": 0, "label": "80% band"}
            panel.plot(path["day"], path["median"], color=look.colour, lw=1.2, label="Median")
            panel.fill_between(path["day"], path["low"], path["high"], **band)
        panel.set(title=look.label, xlabel="Day", ylabel="Variance $v$")
        panel.label_outer()
    figure.legend(*axes[0, 1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
