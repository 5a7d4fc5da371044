"""The figures of the study `image_completion`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.axes import as_picture, plot_sheet
from noisefit.reporting.model_looks import Names, model_style, model_title
from noisefit.reporting.notices import name_failures, nothing_to_show
from noisefit.reporting.style import WIDTH, dataset_title, legend_below, panels

_HIDDEN_COLOUR = (0, 114, 178)
_FAILED_COLOUR = (213, 94, 0)
_LABELS_WIDTH = 1.6  # inches
_SCORES = {"psnr": "PSNR (dB)", "ssim": "SSIM"}


def completions(pictures: list[pd.DataFrame], names: Names, labels: list[dict[str, str]]) -> Figure:
    """Images, what was seen of them, and each model's completion."""
    found: dict[str, list[Any]] = {}
    for table in pictures:
        for row in table[table["dataset"] == labels[0]["id"]].itertuples():
            found.setdefault(str(row.model), []).append(row)
    models = [model for model, _ in names if model in found]
    if not models:
        return nothing_to_show()
    first = found[models[0]]
    rows = [[as_picture(row, "truth") for row in first], [as_masked(row) for row in first]]
    rows += [[_completed(row) for row in found[model]] for model in models]
    tall = (WIDTH - _LABELS_WIDTH) * len(rows) * first[0].height / (len(first) * first[0].width)
    figure, axes = panels(height=np.clip(tall, 0.2 * len(rows), 7.2) + 0.4)
    figure.set_layout_engine("compressed")  # or a sheet of fixed shape pushes its labels out
    titles = [
        model_title(model, names)
        + ("" if all(len(row.mean) for row in found[model]) else " (failed)")
        for model in models
    ]
    plot_sheet(axes[0, 0], rows, ["Truth", "Observed", *titles])
    axes[0, 0].set_title(dataset_title(labels[0]))
    return figure


def _completed(row: Any) -> np.ndarray:
    """A cross stands for a completion that failed."""
    if len(row.mean):
        return as_picture(row, "mean")
    down, across = (np.abs(np.linspace(-1, 1, size)) for size in (row.height, row.width))
    cross = np.abs(down[:, None] - across) < 2 / min(row.height, row.width)
    return np.where(cross[..., None], _FAILED_COLOUR, 255)


def as_masked(row: Any) -> np.ndarray:
    seen = np.reshape(row.seen, (row.height, row.width, 1))
    return np.where(seen, as_picture(row, "truth"), _HIDDEN_COLOUR)


def pixel_sweep(summary: pd.DataFrame, names: Names, labels: list[dict[str, str]]) -> Figure:
    """The quality of completions against the number of seen pixels."""
    figure, axes = panels(len(labels), 2, min(2.1 * len(labels) + 0.9, 8.6))
    for row, label in zip(axes, labels, strict=True):
        for panel, (score, title) in zip(row, _SCORES.items(), strict=True):
            found = summary[(summary["dataset"] == label["id"]) & (summary["score"] == score)]
            for model, _ in names:
                if len(curve := found[found["model"] == model].sort_values("seen")):
                    panel.plot(curve["seen"], curve["mean"], lw=1, **model_style(model, names))
            name_failures(panel, set(found.loc[found["failed"] > 0, "model"]), names)
            panel.set(title=dataset_title(label), xlabel="Observed pixels", ylabel=title)
    legend_below(figure)
    return figure


def cnp_on_nines(pictures: pd.DataFrame) -> Figure:
    """Sevens, as completed by CNPs that learned from other digits."""
    figure, axes = panels(1, pictures["dataset"].nunique(), 2.9)
    for panel, (case, rows) in zip(axes.flat, pictures.groupby("dataset"), strict=True):
        taught = {teacher: list(part.itertuples()) for teacher, part in rows.groupby("model")}
        first = next(iter(taught.values()))
        sheet = [[as_picture(row, "truth") for row in first], [as_masked(row) for row in first]]
        sheet += [[as_picture(row, "mean") for row in part] for part in taught.values()]
        plot_sheet(panel, sheet, ["Truth", "Observed", *(f"Trained on\n{name}" for name in taught)])
        panel.set_title(f"From {case}")
    return figure
