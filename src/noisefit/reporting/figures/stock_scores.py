"""Each model's scores on each stock."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import LOOKS, line_style
from noisefit.reporting.style import dataset_title, legend_below, panels

_PANELS = {
    "fit_nll": ("Train NLL of the posterior", "Nats a day"),
    "train_nll": ("Train NLL of forecasts", "Nats a day, less the walk's"),
    "test_nll": ("Test NLL", "Nats a day, less the walk's"),
    "test_rmse": ("Test RMSE", "Over the random walk's"),
}
_SUFFIXES = {"variational": ", variational", "girsanov": ", Girsanov", "baseline": ""}


def draw(scores: pd.DataFrame, labels: list[dict[str, str]]) -> Figure:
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
            style |= dict.fromkeys(["color", "markeredgecolor"], LOOKS[objective].colour)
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
