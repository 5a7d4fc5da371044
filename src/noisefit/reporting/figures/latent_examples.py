"""The Hurst functions that each objective learns, as paths are added."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK, LOOKS
from noisefit.reporting.style import legend_below, panels


def draw(curves: pd.DataFrame) -> Figure:
    shape = curves["shape"].nunique(), curves["paths"].nunique()
    figure, axes = panels(*shape, 4.4, sharex=True, sharey=True)
    cases = curves.groupby(["shape", "paths"])
    for panel, ((_, paths), case) in zip(axes.flat, cases, strict=True):
        for method, width in (("ratio", 0.6), ("girsanov", 1.5), ("variational", 1.5)):
            rows, look = case[case["method"] == method], LOOKS[method]
            panel.plot(rows["time"], rows["hurst"], color=look.colour, lw=width, label=look.label)
        band = {"color": look.colour, "alpha": 0.25, "lw": 0, "label": "Its 95% band"}
        panel.fill_between(rows["time"], rows["low"], rows["high"], **band)
        panel.plot(rows["time"], rows["truth"], color=BLACK, ls="--", lw=1, label="True $h(t)$")
        panel.set(title=f"{paths} path{'s' * (paths > 1)}", ylim=(0, 1))
        panel.set(xlabel="Time $t$", ylabel="$h(t)$")
        panel.label_outer()
    legend_below(figure, columns=3)
    return figure
