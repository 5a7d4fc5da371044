"""The simulated series on which the post's methods are shown."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK
from noisefit.reporting.style import panels


def draw(example: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 2, 2.2)
    labels = {"log_price": "Log price (observed)", "variance": "Variance $v$ (hidden)"}
    for panel, (column, label) in zip(axes.flat, labels.items(), strict=True):
        panel.plot(example["day"], example[column], color=BLACK, lw=1)
        panel.set(xlabel="Day", ylabel=label)
    return figure
