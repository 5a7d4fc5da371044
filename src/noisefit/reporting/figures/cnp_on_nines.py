"""Sevens, as completed by CNPs that learned from other digits."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.completions import as_masked, as_picture, plot_sheet
from noisefit.reporting.style import panels


def draw(pictures: pd.DataFrame) -> Figure:
    figure, axes = panels(1, pictures["dataset"].nunique(), 2.9)
    for panel, (case, rows) in zip(axes.flat, pictures.groupby("dataset"), strict=True):
        taught = {teacher: list(part.itertuples()) for teacher, part in rows.groupby("model")}
        first = next(iter(taught.values()))
        sheet = [[as_picture(row, "truth") for row in first], [as_masked(row) for row in first]]
        sheet += [[as_picture(row, "mean") for row in part] for part in taught.values()]
        plot_sheet(panel, sheet, ["Truth", "Seen", *(f"Trained on\n{name}" for name in taught)])
        panel.set_title(f"From {case}")
    return figure
