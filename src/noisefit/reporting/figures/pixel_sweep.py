"""The quality of completions against the number of seen pixels."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.model_looks import Names, model_style
from noisefit.reporting.notices import name_failures
from noisefit.reporting.style import dataset_title, legend_below, panels

_SCORES = {"psnr": "PSNR (dB)", "ssim": "SSIM"}


def draw(summary: pd.DataFrame, names: Names, labels: list[dict[str, str]]) -> Figure:
    figure, axes = panels(len(labels), 2, min(2.1 * len(labels) + 0.9, 8.6))
    for row, label in zip(axes, labels, strict=True):
        for panel, (score, title) in zip(row, _SCORES.items(), strict=True):
            found = summary[(summary["dataset"] == label["id"]) & (summary["score"] == score)]
            for model, _ in names:
                if len(curve := found[found["model"] == model].sort_values("seen")):
                    panel.plot(curve["seen"], curve["mean"], lw=1, **model_style(model, names))
            name_failures(panel, set(found.loc[found["failed"] > 0, "model"]), names)
            panel.set(title=dataset_title(label), xlabel="Seen pixels", ylabel=title)
    legend_below(figure)
    return figure
