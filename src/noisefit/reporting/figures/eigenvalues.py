"""Eigenvalues of the covariance of paths and of increments."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from noisefit.fractional.samplers.sparse_gp import INDUCING_POINTS
from noisefit.reporting.style import legend_below, panels

_FLOOR = 1e-9


def draw(spectra: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 2, 3.0, sharey=True)
    for panel, (of, rows) in zip(axes.flat, spectra.groupby("of", sort=False), strict=True):
        visible = rows[rows["share"] > _FLOOR / 100]
        sns.lineplot(visible, x="rank", y="share", hue="kernel", style="kernel", ax=panel)
        panel.axvline(INDUCING_POINTS, color="0.5", lw=0.8, label="Inducing points")
        panel.set(xscale="log", yscale="log", ylim=(_FLOOR, 1), title=f"Covariance of the {of}")
        panel.set(xlabel="Rank of the eigenvalue", ylabel="Share of the total variance")
    legend_below(figure, columns=5)
    return figure
