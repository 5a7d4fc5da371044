"""A contact sheet of a set of images."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from noisefit.data.images import load_images
from noisefit.reporting.style import WIDTH, dataset_title, panels

_COLUMNS, _MOST = 10, 20


def draw(images: Path, labels: list[dict[str, str]]) -> Figure:
    pixels = load_images(images).images
    count = min(len(pixels), _MOST)
    columns = min(max(count, 3), _COLUMNS)
    rows = -(-count // columns)
    aspect = min(pixels.shape[1] / pixels.shape[2], 2)
    figure, axes = panels(rows, columns, rows * aspect * WIDTH / columns + 0.4)
    for panel in axes.flat:
        panel.set_axis_off()
    chosen = np.linspace(0, len(pixels) - 1, count).round().astype(int)
    for panel, index in zip(axes.flat, chosen, strict=False):
        panel.imshow(pixels[index], cmap="gray", vmin=0, vmax=255)
    figure.suptitle(dataset_title(labels[0]))
    return figure
