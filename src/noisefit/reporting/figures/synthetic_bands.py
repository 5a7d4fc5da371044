"""Each model's predictive band on the two synthetic processes."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.series_bands import band_grid
from noisefit.reporting.model_looks import Names

_TITLES = {
    "synthetic GP, two": "GP,\ntwo seen",
    "synthetic Markov, two": "Markov,\ntwo seen",
    "synthetic GP": "GP,\na tenth seen",
    "synthetic Markov": "Markov,\na tenth seen",
}


def draw(bands: list[pd.DataFrame], names: Names) -> Figure:
    return band_grid(bands, names, _TITLES)
