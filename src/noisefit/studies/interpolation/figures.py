"""The figures of the study `interpolation`."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from noisefit.reporting.methods import BLACK, BLUE, GREY, VERMILION
from noisefit.reporting.model_looks import Names, model_style, model_title
from noisefit.reporting.notices import FAILED_TEXT, nothing_to_show
from noisefit.reporting.style import dataset_title, legend_below, panels

_TITLES = {
    "synthetic GP, two": "GP,\ntwo observed",
    "synthetic Markov, two": "Markov,\ntwo observed",
    "synthetic GP": "GP,\na tenth observed",
    "synthetic Markov": "Markov,\na tenth observed",
}
_GROUPS = {
    "synthetic GP": "Synthetic GP",
    "synthetic Markov": "Synthetic Markov",
    "all prices": "Prices",
}
_SCORES = {"crps": "CRPS (series' sds)", "cover95": "Share in the 95% band"}
_PANELS = [
    ("dbpt", "Deconvolution"),
    ("mask", "With the mask"),
    ("mlp", "MLP"),
    ("transformer", "Transformer"),
    ("dbpt", "Grid of 200"),
    *((f"grid{grid}", f"Grid of {grid}") for grid in (400, 600, 800)),
]


def series_bands(bands: list[pd.DataFrame], names: Names, labels: list[dict[str, str]]) -> Figure:
    """Each model's predictive band on partly seen series."""
    return band_grid(bands, names, {label["id"]: dataset_title(label) for label in labels})


def band_grid(bands: list[pd.DataFrame], names: Names, titles: Mapping[str, str]) -> Figure:
    """Models in rows, and the data sets that have `titles` in columns."""
    found = {
        key: rows
        for table in bands
        for key, rows in table.groupby(["model", "dataset"])
        if key[1] in titles
    }
    models = [model for model, _ in names if any(key[0] == model for key in found)]
    if not models:
        return nothing_to_show()
    figure, axes = panels(len(models), len(titles), min(0.66 * len(models) + 1, 8.6))
    for row, model in zip(axes, models, strict=True):
        for panel, dataset in zip(row, titles, strict=True):
            if (model, dataset) in found:
                plot_band(panel, found[model, dataset], model_style(model, names)["color"])
            panel.set(xticks=[])
            panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], min_n_ticks=2))
            panel.tick_params(labelsize=7, length=2, pad=1)
        title = model_title(model, names).replace(" ", "\n", 1)
        row[0].set_ylabel(title, rotation=0, ha="right", va="center")
    for top, bottom, title in zip(axes[0], axes[-1], titles.values(), strict=True):
        top.set_title(title)
        bottom.set_xlabel("Time")
    top.plot([], [], color=BLACK, lw=1, label="Mean, in the row's colour")
    top.fill_between([], [], color=BLACK, alpha=0.3, lw=0, label="95% band")
    legend_below(figure)
    return figure


def plot_band(panel: Axes, band: pd.DataFrame, colour: str) -> None:
    """The limits follow the truth alone, so all panels of one series have the same."""
    time, truth, seen = band["time"], band["truth"], band["seen"]
    panel.fill_between(time, band["low"], band["high"], color=colour, alpha=0.3, lw=0)
    panel.plot(time, truth, color=GREY, lw=0.7, label="Truth")
    panel.plot(time, band["mean"], color=colour, lw=1)
    panel.plot(time[seen], truth[seen], ".", color=BLACK, ms=3, label="Observed")
    if band["mean"].isna().all():
        panel.text(0.5, 0.5, "failed", transform=panel.transAxes, **FAILED_TEXT)
    margin = 0.4 * (truth.max() - truth.min())
    panel.set(xlim=(0, 1), ylim=(truth.min() - margin, truth.max() + margin))


def synthetic_bands(bands: pd.DataFrame, names: Names) -> Figure:
    """Each model's predictive band on the two synthetic processes."""
    return band_grid([bands.rename(columns={"simulated": "truth"})], names, _TITLES)


def interpolation_scores(summary: pd.DataFrame, names: Names) -> Figure:
    """Each model's CRPS and coverage on series."""
    groups = [group for group in _GROUPS if group in set(summary["dataset"])]
    models = [model for model, _ in names if model in set(summary["model"])]
    if not groups:
        return nothing_to_show()
    figure, axes = panels(2, len(groups), 0.36 * len(models) + 1.5, sharex="row", sharey=True)
    for row, (score, label) in zip(axes, _SCORES.items(), strict=True):
        for panel, group in zip(row, groups, strict=True):
            found = summary[(summary["dataset"] == group) & (summary["score"] == score)]
            for model, mean, low, high in found[["model", "mean", "low", "high"]].to_numpy():
                reach = [[mean - low], [high - mean]]
                panel.errorbar(mean, models.index(model), xerr=reach, **model_style(model, names))
            for model in found.loc[found["failed"] > 0, "model"]:
                place = panel.get_yaxis_transform()
                panel.text(0.5, models.index(model), "failed", transform=place, **FAILED_TEXT)
            panel.set_xlabel(label)
    for top, bottom, group in zip(*axes, groups, strict=True):
        top.set(title=_GROUPS[group], xlim=(0, None))
        bottom.axvline(0.95, color="0.3", lw=0.8, ls="--")
        bottom.set_xlim(0, 1.03)
    axes[0, 0].set_yticks(range(len(models)), [model_title(model, names) for model in models])
    axes[0, 0].set_ylim(len(models) - 0.5, -0.5)
    return figure


def dbpt_variants(bands: pd.DataFrame) -> Figure:
    """DBPT with other decoders, and on finer grids."""
    figure, axes = panels(2, 4, 3.6, sharex=True, sharey=True)
    for panel, (variant, title) in zip(axes.flat, _PANELS, strict=True):
        band = bands[bands["model"] == variant]
        plot_band(panel, band, VERMILION)
        panel.plot(band["time"], band["path"], color=BLUE, lw=0.5, label="One path")
        panel.set(title=title, xticks=[])
    for panel in axes[-1]:
        panel.set_xlabel("Time")
    for panel in axes[:, 0]:
        panel.set_ylabel("Value")
    panel.plot([], [], color=VERMILION, lw=1, label="Mean")
    panel.fill_between([], [], color=VERMILION, alpha=0.3, lw=0, label="95% band")
    legend_below(figure, columns=5)
    return figure
