"""The figures of the study `hurst_function`."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from noisefit.reporting.axes import by_method, plot_with_bars
from noisefit.reporting.methods import BLACK, LOOKS, label_of
from noisefit.reporting.style import legend_below, panels, plain_log_ticks


def hurst_function_examples(curves: pd.DataFrame) -> Figure:
    """Estimated against true h(t), as paths are added."""
    return hurst_curves(curves, {"ratio": 0.6, "spline": 1.5})


def hurst_curves(curves: pd.DataFrame, widths: dict[str, float]) -> Figure:
    """Functions in rows and paths in columns. Of the methods in `widths`, the last has a band."""
    shape = curves["shape"].nunique(), curves["paths"].nunique()
    figure, axes = panels(*shape, 4.2, sharex=True, sharey=True)
    cases = curves[curves["method"].isin(widths)].groupby(["shape", "paths"])
    sizes, banded = {label_of(method): width for method, width in widths.items()}, [*widths][-1]
    for panel, ((_, paths), case) in zip(axes.flat, cases, strict=True):
        looks = by_method(case["method"], markers=False) | {"hue_order": [*sizes], "sizes": sizes}
        sns.lineplot(case, x="time", y="hurst", size=looks["hue"], errorbar=None, ax=panel, **looks)
        rows = case[case["method"] == banded]
        band = {"color": LOOKS[banded].colour, "alpha": 0.25, "lw": 0, "label": "Its 95% band"}
        panel.fill_between(rows["time"], rows["low"], rows["high"], **band)
        panel.plot(rows["time"], rows["truth"], color=BLACK, ls="--", lw=1, label="True $h(t)$")
        panel.set(title=f"{paths} path{'s' * (paths > 1)}", ylim=(0, 1))
        panel.set(xlabel="Time $t$", ylabel="$h(t)$")
        panel.label_outer()
    legend_below(figure, columns=4)
    return figure


def hurst_function_error(scores: pd.DataFrame) -> Figure:
    """The error of h(t) against the number of paths."""
    figure, axes = panels(height=2.8)
    panel = axes[0, 0]
    for method, rows in scores.groupby("method", sort=False):
        plot_with_bars(panel, rows["paths"], rows[["rmse", "rmse_low", "rmse_high"]], method)
    panel.set(xscale="log", yscale="log", xlabel="Paths", ylabel="RMSE of $h(t)$")
    plain_log_ticks(panel.xaxis, scores["paths"].unique())
    plain_log_ticks(panel.yaxis, [0.01, 0.02, 0.05, 0.1, 0.2, 0.5])
    legend_below(figure)
    return figure
