"""Observed series, one panel each."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK
from noisefit.reporting.style import dataset_title, panel_for_each, user_text

_MOST_POINTS = 4000


def draw(series: list[pd.Series], labels: list[dict[str, str]]) -> Figure:
    figure, axes = panel_for_each(len(series), row_height=1.6)
    for panel, values, label in zip(axes, series, labels, strict=True):
        plot_series(panel, values)
        unit = user_text(label["unit"], "", 26) or "Value"
        panel.set(
            title=dataset_title(label), ylabel=textwrap.fill(unit, 18, break_long_words=False)
        )
    return figure


def plot_series(panel: Axes, series: pd.Series) -> None:
    """A long series is drawn as the range of each short stretch, which looks the same."""
    if len(series) <= _MOST_POINTS:
        panel.plot(series.index, series.to_numpy(), color=BLACK, lw=0.6)
        alone = series[series.shift(1).isna() & series.shift(-1).isna()]
        panel.plot(alone.index, alone.to_numpy(), ".", color=BLACK, ms=1.5)
    else:
        stretch = -(-len(series) // (_MOST_POINTS // 4))
        stretches = series.groupby(np.arange(len(series)) // stretch)
        times = series.index[::stretch]
        panel.fill_between(times, stretches.min(), stretches.max(), color=BLACK, lw=0.6)
    label_time_axis(panel, series.index)


def label_time_axis(panel: Axes, times: pd.Index) -> None:
    dated = isinstance(times, pd.DatetimeIndex)
    panel.set_xlabel("Date" if dated else "Time")
    if dated:
        panel.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        panel.xaxis.set_major_formatter(ConciseDateFormatter(locator))
