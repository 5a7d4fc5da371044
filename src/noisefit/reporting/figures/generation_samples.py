"""Images drawn from each trained model."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.completions import as_picture, plot_sheet
from noisefit.reporting.methods import label_of
from noisefit.reporting.notices import nothing_to_show
from noisefit.reporting.style import dataset_title, panels

_COLUMNS = 16
_FORMS = {"both": "", "appendix": ", the appendix's form", "exact": ", the exact kernel"}


def draw(pictures: pd.DataFrame, labels: list[dict[str, str]]) -> Figure:
    if pictures.empty:
        return nothing_to_show()
    models = pictures[pictures["kind"] == "sample"].groupby(["form", "schedule"], sort=False)
    figure, axes = panels(len(models), 1, 1.17 * len(models) + 0.35)
    for panel, ((form, schedule), rows) in zip(axes.flat, models, strict=True):
        images = [as_picture(row, "pixels") for row in rows.itertuples()]
        sheet = [images[start : start + _COLUMNS] for start in range(0, len(images), _COLUMNS)]
        plot_sheet(panel, sheet, [""] * len(sheet))
        panel.set_title(label_of(schedule) + _FORMS[form])
    figure.suptitle(dataset_title(labels[0]))
    return figure
