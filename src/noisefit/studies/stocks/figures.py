"""The figures of the study `stocks`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.axes import (
    label_time_axis,
)
from noisefit.reporting.methods import BLACK, BLUE, LOOKS, VERMILION, line_style
from noisefit.reporting.notices import say_instead
from noisefit.reporting.style import dataset_title, legend_below, panels, user_text

_BAND: dict[str, Any] = {"alpha": 0.3, "lw": 0}
_PANELS = {
    "fit_nll": ("Train NLL of the posterior", "Nats a day"),
    "train_nll": ("Train NLL of forecasts", "Nats a day, less the walk's"),
    "test_nll": ("Test NLL", "Nats a day, less the walk's"),
    "test_rmse": ("Test RMSE", "Over the random walk's"),
}
_LOOKS = LOOKS | {"girsanov": LOOKS["authors"]}  # on stocks, the bound is as their code has it
_SUFFIXES = {"variational": ", variational", "girsanov": ", Girsanov", "baseline": ""}


def stock_fits(tables: list[pd.DataFrame], labels: list[dict[str, str]]) -> Figure:
    """The latent SDE's posterior and forecasts on each stock, and the h(t) that it learns."""
    figure, axes = panels(len(tables), 2, 1.7 * len(tables) + 1, width_ratios=[2, 1])
    for (left, right), days, label in zip(axes, tables, labels, strict=True):
        left.set(title=dataset_title(label), ylabel=user_text(label["unit"], "", 20) or "Price")
        days = days[days["failure"].isna() & (days["method"] == "learnt-h")]
        if days.empty:
            say_instead(left, "no fit")
            right.set_axis_off()
            continue
        for objective, rows in days.groupby("objective"):
            look = _LOOKS[objective]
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


def stock_scores(scores: pd.DataFrame, labels: list[dict[str, str]]) -> Figure:
    """Each model's scores on each stock."""
    figure, axes = panels(2, 2, 5.4, sharex=True)
    ids, places = [label["id"] for label in labels], np.arange(len(labels))
    walk = scores[scores["method"] == "random-walk"].set_index("dataset").reindex(ids)
    for order, ((objective, method), rows) in enumerate(
        scores.groupby(["objective", "method"], sort=False)
    ):
        own, style = rows.set_index("dataset").reindex(ids), line_style(method)
        own[["train_nll", "test_nll"]] -= walk[["train_nll", "test_nll"]]
        own["test_rmse"] /= walk["test_rmse"]
        style |= {"ls": "", "label": style["label"] + _SUFFIXES[objective]}
        if objective != "baseline":
            style |= dict.fromkeys(["color", "markeredgecolor"], _LOOKS[objective].colour)
        at = places + (order - 3.5) / 11
        for panel, score in zip(axes.flat, _PANELS, strict=True):
            panel.plot(at, own[score], **style)
        axes[1, 0].vlines(
            at, own["excess_low"], own["excess_high"], style["color"], lw=0.7, zorder=1
        )
    for panel, level in zip(axes.flat[1:], (0, 0, 1), strict=True):
        panel.axhline(level, color="0.3", lw=0.8, ls="--", zorder=0.9)
    for panel, (title, unit) in zip(axes.flat, _PANELS.values(), strict=True):
        panel.set(title=title, ylabel=unit, xlim=(-0.5, len(ids) - 0.5))
        panel.set_xticks(places, [dataset_title(label, 44 // len(ids)) for label in labels])
        panel.grid(False, axis="x")
    legend_below(figure, columns=3)
    return figure
