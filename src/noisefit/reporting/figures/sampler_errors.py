"""Each approximate sampler's covariance error against H."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import line_style
from noisefit.reporting.style import legend_below, panels

_FLOOR = 1e-4  # per cent
# The first two are exact, and for a constant H the last equals its corrected form.
_NOT_SHOWN = ["cholesky", "davies-harte", "riemann-printed"]


def draw(errors: pd.DataFrame) -> Figure:
    shown = errors[(errors["shape"] == "constant") & ~errors["sampler"].isin(_NOT_SHOWN)]
    figure, axes = panels(1, 2, 3.4, sharey=True)
    titles = {"path_error": "Paths", "increment_error": "Increments"}
    for panel, (column, title) in zip(axes.flat, titles.items(), strict=True):
        for sampler, rows in shown.groupby("sampler", sort=False):
            percent = (100 * rows.set_index("hurst")[column].sort_index()).clip(lower=_FLOOR)
            panel.plot(percent.dropna(), markeredgewidth=0.75, **line_style(sampler))
        panel.set(title=title, xlabel="$H$", ylabel="Error of the covariance (%)", yscale="log")
        panel.label_outer()
    legend_below(figure, columns=3)
    return figure
