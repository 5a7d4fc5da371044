"""Densities of Heston posteriors. Apart from `marginals`, since SciPy and numba load slowly."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gaussian_kde

from noisefit.heston.model import POST_TRUTH
from noisefit.reporting.marginals import TRUTH, symbol
from noisefit.reporting.methods import LOOKS


def draw_marginals(panel: Any, draws: pd.DataFrame, name: str, methods: list[str]) -> None:
    """Densities of one parameter. A run that has not converged is left out."""
    for method in methods:
        rows, look = draws[(draws["method"] == method) & draws["converged"]], LOOKS[method]
        if rows.empty:
            continue
        ends = np.quantile(
            rows[name], [0.002, 0.995], weights=rows["weight"], method="inverted_cdf"
        )
        x = np.linspace(ends[0], ends[1], 120)
        density = gaussian_kde(rows[name], weights=rows["weight"])(x)
        if method.startswith("grid"):
            panel.fill_between(x, density, color=look.colour, alpha=0.25, lw=0, label=look.label)
        else:
            panel.plot(x, density, color=look.colour, lw=1.1, label=look.label)
    panel.axvline(getattr(POST_TRUTH, name), **TRUTH)
    panel.set(xlabel=symbol(name), yticks=[], ylim=(0, None))
