"""The estimate of xi under both kernels, on repeated series."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.marginals import TRUTH
from noisefit.reporting.methods import line_style
from noisefit.reporting.style import legend_below, panels

_TITLES = {
    "daily": "The post's truth,\none Euler step a day",
    "continuous": "The post's truth,\nnearly continuous",
    "feller": "Feller condition met,\nnearly continuous",
}


def draw(xi: pd.DataFrame) -> Figure:
    figure, axes = panels(1, len(_TITLES), 3.0, sharey=True)
    for panel, (case, title) in zip(axes.flat, _TITLES.items(), strict=True):
        fits = xi[xi["case"] == case]
        pairs = fits.pivot(index="repeat", columns="kernel", values="xi")[["killed", "reflected"]]
        panel.plot([0, 1], pairs.T.to_numpy(), color="0.8", lw=0.5)
        for x, method in enumerate(("grid-killed", "grid")):
            panel.plot([x] * len(pairs), pairs.iloc[:, x], ls="", **line_style(method))
        panel.axhline(fits["truth"].iloc[0], **TRUTH)
        panel.set_xticks([0, 1], ["Killed", "Reflected"])
        panel.set(title=title, xlim=(-0.4, 1.4), ylabel=r"Posterior mode of $\xi$")
        panel.label_outer()
    legend_below(figure)
    return figure
