"""The Hurst schedules, and the noise level that each gives."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import line_style
from noisefit.reporting.style import legend_below, panels

FORM_TITLES = {"appendix": "The appendix's form", "exact": "The exact kernel"}


def draw(levels: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 3, 2.7, sharex=True)
    hurst, *others = axes.flat
    for (form, schedule), rows in levels.groupby(["form", "schedule"], sort=False):
        look = line_style(schedule) | {"markevery": 0.2, "lw": 1.2}
        hurst.plot(rows["time"], rows["hurst"], **look)
        for panel, shown in zip(others, FORM_TITLES, strict=True):
            if form in (shown, "both"):
                panel.plot(rows["time"], rows["level"], **look)
    hurst.set(title="Schedules", xlabel="Time $t$", ylabel="$h(t)$", xlim=(0, 1), ylim=(0, 1))
    for panel, title in zip(others, FORM_TITLES.values(), strict=True):
        panel.set(title=title, xlabel="Time $t$", yscale="log", ylim=(2e-3, 1e3))
    others[0].set_ylabel("Noise level $s(t)$")
    legend_below(figure)
    return figure
