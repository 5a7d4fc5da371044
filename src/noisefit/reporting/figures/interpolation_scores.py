"""Each model's CRPS and coverage on series."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.model_looks import Names, model_style, model_title
from noisefit.reporting.notices import FAILED_TEXT, nothing_to_show
from noisefit.reporting.style import panels

_GROUPS = {
    "synthetic GP": "Synthetic GP",
    "synthetic Markov": "Synthetic Markov",
    "all prices": "Prices",
}
_SCORES = {"crps": "CRPS (series' sds)", "cover95": "Share in the 95% band"}


def draw(summary: pd.DataFrame, names: Names) -> Figure:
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
