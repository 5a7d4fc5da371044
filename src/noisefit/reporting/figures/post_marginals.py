"""Every other engine's marginals against the grid's."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.heston.model import NAMES
from noisefit.reporting.densities import draw_marginals
from noisefit.reporting.style import panels

_ROWS = {
    "Samplers": ["mclmc", "adjusted-mclmc", "nuts", "mclmc-centred", "nuts-centred"],
    "Flows": ["npe-basic", "npe-rich"],
    "Hybrids": ["npe-post", "npe"],
}
_IN_A_LINE = 5  # entries of a legend


def draw(draws: pd.DataFrame) -> Figure:
    figure, axes = panels(len(_ROWS), len(NAMES), 5.2, sharex="col")
    for row, (title, methods) in zip(axes, _ROWS.items(), strict=True):
        for panel, name in zip(row, NAMES, strict=True):
            draw_marginals(panel, draws, name, ["grid", *methods])
            panel.label_outer()
        row[0].set_ylabel(title)
        # Colours repeat between rows, so each has its own legend.
        lines = 1 if len(row[2].get_legend_handles_labels()[1]) <= _IN_A_LINE else 2
        columns = _IN_A_LINE if lines == 1 else 4
        legend = row[2].legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=columns)
        legend.set_in_layout(False)
        row[2].set_title(" ", pad=12 * lines)
    return figure
