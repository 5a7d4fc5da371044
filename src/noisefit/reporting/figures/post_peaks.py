"""How high each smoother puts the peaks of the variance."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK, label_of, line_style
from noisefit.reporting.style import panels

_TITLES = {"peaks": "Days of highest true variance", "own_peaks": "Days of highest estimate"}


def draw(scores: pd.DataFrame) -> Figure:
    methods = scores.dropna(subset="peaks").groupby("method", sort=False)
    figure, axes = panels(1, 2, 3.2, sharex=True, sharey=True)
    for panel, (measure, title) in zip(axes.flat, _TITLES.items(), strict=True):
        panel.axvline(1, color=BLACK, ls="--", lw=1)
        for row, (method, fits) in enumerate(methods):
            heights = row + np.linspace(-0.3, 0.3, len(fits) + 2)[1:-1]
            panel.plot(fits[measure], heights, ls="", ms=3, alpha=0.8, **line_style(method))
            if len(fits) > 1:
                panel.vlines(fits[measure].mean(), row - 0.4, row + 0.4, color=BLACK, lw=1.5)
        panel.set(title=title, xlabel="Posterior median over truth")
        panel.grid(axis="y", visible=False)
    axes[0, 0].set_yticks(range(len(methods)), [label_of(method) for method, _ in methods])
    axes[0, 0].invert_yaxis()
    return figure
