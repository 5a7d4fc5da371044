"""Images, what was seen of them, and each model's completion."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.figures.series_bands import nothing_to_show
from noisefit.reporting.model_looks import Names, model_title
from noisefit.reporting.style import WIDTH, dataset_title, panels

_HIDDEN_COLOUR = (0, 114, 178)
_LABELS_WIDTH = 1.6  # inches


def draw(pictures: list[pd.DataFrame], names: Names, labels: list[dict[str, str]]) -> Figure:
    found = {
        model: list(rows.itertuples())
        for table in pictures
        for model, rows in table[table["dataset"] == labels[0]["id"]].groupby("model")
    }
    models = [model for model, _ in names if model in found]
    if not models:
        return nothing_to_show()
    first = found[models[0]]
    rows = [[as_picture(row, "truth") for row in first], [as_masked(row) for row in first]]
    rows += [[as_picture(row, "mean") for row in found[model]] for model in models]
    tall = (WIDTH - _LABELS_WIDTH) * len(rows) * first[0].height / (len(first) * first[0].width)
    figure, axes = panels(height=np.clip(tall, 0.2 * len(rows), 7.2) + 0.4)
    plot_sheet(axes[0, 0], rows, ["Truth", "Seen", *(model_title(m, names) for m in models)])
    axes[0, 0].set_title(dataset_title(labels[0]))
    return figure


def as_picture(row: Any, column: str) -> np.ndarray:
    pixels = np.reshape(getattr(row, column), (row.height, row.width, -1))
    return np.broadcast_to(pixels, (row.height, row.width, 3))


def as_masked(row: Any) -> np.ndarray:
    seen = np.reshape(row.seen, (row.height, row.width, 1))
    return np.where(seen, as_picture(row, "truth"), _HIDDEN_COLOUR)


def plot_sheet(panel: Axes, rows: Sequence[Sequence[np.ndarray]], titles: Sequence[str]) -> None:
    """Rows of RGB pictures of one size, each in a white frame."""
    frame = [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)]
    framed = np.pad(np.array(rows, dtype=np.uint8), frame, constant_values=255)
    height = framed.shape[2]
    panel.imshow(np.vstack([np.hstack(list(row)) for row in framed]), interpolation="nearest")
    panel.set_yticks(height * (np.arange(len(rows)) + 0.5), titles)
    panel.set(xticks=[], frame_on=False)
    panel.tick_params(length=0)
    panel.grid(visible=False)
