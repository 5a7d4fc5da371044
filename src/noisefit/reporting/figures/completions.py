"""Images, what was seen of them, and each model's completion."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from noisefit.reporting.model_looks import Names, model_title
from noisefit.reporting.notices import nothing_to_show
from noisefit.reporting.style import WIDTH, dataset_title, panels

_HIDDEN_COLOUR = (0, 114, 178)
_FAILED_COLOUR = (213, 94, 0)
_LABELS_WIDTH = 1.6  # inches


def draw(pictures: list[pd.DataFrame], names: Names, labels: list[dict[str, str]]) -> Figure:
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
    plot_sheet(axes[0, 0], rows, ["Truth", "Seen", *titles])
    axes[0, 0].set_title(dataset_title(labels[0]))
    return figure


def as_picture(row: Any, column: str) -> np.ndarray:
    pixels = np.reshape(getattr(row, column), (row.height, row.width, -1))
    return np.broadcast_to(pixels, (row.height, row.width, 3))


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
