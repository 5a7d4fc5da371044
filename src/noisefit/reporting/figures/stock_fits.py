"""The latent SDE's posterior and forecasts on each stock, and the h(t) that it learns."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.figures.series import label_time_axis
from noisefit.reporting.methods import BLACK, BLUE, LOOKS, VERMILION
from noisefit.reporting.notices import say_instead
from noisefit.reporting.style import dataset_title, legend_below, panels, user_text

_BAND: dict[str, Any] = {"alpha": 0.3, "lw": 0}


def draw(tables: list[pd.DataFrame], labels: list[dict[str, str]]) -> Figure:
    figure, axes = panels(len(tables), 2, 1.7 * len(tables) + 1, width_ratios=[2, 1])
    for (left, right), days, label in zip(axes, tables, labels, strict=True):
        left.set(title=dataset_title(label), ylabel=user_text(label["unit"], "", 20) or "Price")
        days = days[days["failure"].isna() & (days["method"] == "learnt-h")]
        if days.empty:
            say_instead(left, "no fit")
            right.set_axis_off()
            continue
        for objective, rows in days.groupby("objective"):
            look = LOOKS[objective]
            right.plot(rows["time"], rows["hurst"], color=look.colour, label=look.label)
            ends = rows["hurst_low"], rows["hurst_high"]
            right.fill_between(rows["time"], *ends, fc=look.colour, **_BAND)
            (_plot_posterior if objective == "girsanov" else _plot_forecasts)(left, rows)
        left.plot(rows["time"], rows["price"], color=BLACK, lw=0.6, label="Price")
        split = rows.loc[~rows["tested"], "time"].iloc[-1]
        left.axvline(split, color="0.4", ls=":", lw=0.8, label="End of training")
        right.axhline(0.5, color="0.4", ls="--", lw=0.8)
        right.set(ylim=(0, 1), ylabel="$h(t)$")
        for panel in (left, right):
            label_time_axis(panel, pd.Index(rows["time"]))
        right.xaxis.set_ticks(right.get_xticks()[::2])
    legend_below(figure, columns=3)
    return figure


def _plot_posterior(panel: Axes, rows: pd.DataFrame) -> None:
    band = {"fc": VERMILION, "label": "Posterior, 95%", **_BAND}
    panel.fill_between(rows["time"], rows["fit_low"], rows["fit_high"], **band)
    panel.plot(rows["time"], rows["fit"], color=VERMILION, lw=0.8)


def _plot_forecasts(panel: Axes, rows: pd.DataFrame) -> None:
    centre = (rows["price"].shift() * np.exp(rows["mean"])).where(rows["tested"])
    reach = np.exp(1.96 * rows["sd"])
    band = {"fc": BLUE, "label": "One-step forecast, 95%", **_BAND}
    panel.fill_between(rows["time"], centre / reach, centre * reach, **band)
