"""Backtests: returns against the value at risk, and the running lead in log score."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.figures.series import label_time_axis
from noisefit.reporting.figures.volatility_paths import in_per_cent
from noisefit.reporting.methods import BLACK, BLUE, LOOKS, VERMILION
from noisefit.reporting.notices import say_instead
from noisefit.reporting.style import dataset_title, legend_below, panels


def draw(tables: list[pd.DataFrame], labels: list[dict[str, str]]) -> Figure:
    height = 0.7 + sum(0.2 if table.empty else 2.0 for table in tables)
    figure, axes = panels(len(tables), 2, height)
    for (left, right), table, label in zip(axes, tables, labels, strict=True):
        left.set(title=dataset_title(label))
        if table.empty:
            say_instead(left, "no backtest")
            right.set_axis_off()
            continue
        (_, default), *rivals = table.set_index("time").groupby("model", sort=False)
        _plot_breaches(left, default)
        for model, rival in rivals:
            look = LOOKS[str(model)]
            lead = (default["log_score"] - rival["log_score"]).cumsum()
            right.plot(lead, color=look.colour, lw=1, label=f"Over {look.label}")
        right.axhline(0, color=BLACK, lw=0.6)
        right.set(ylabel="Lead in log score")
        for panel in (left, right):
            label_time_axis(panel, default.index)
    legend_below(figure)
    return figure


def _plot_breaches(panel: Axes, table: pd.DataFrame) -> None:
    returns, limit = table["return"], table["quantile_99"]
    panel.plot(returns, ".", color="0.7", ms=1.2, rasterized=True)
    panel.plot(limit, color=BLUE, lw=0.6, label="99% value at risk")
    panel.plot(returns[returns < limit], "v", color=VERMILION, ms=2.5, label="Breach")
    panel.set(ylabel="Log return")
    in_per_cent(panel.yaxis)
