"""The flows' calibration, and what tempering buys."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import kstwo

from noisefit.heston.model import NAMES
from noisefit.reporting.marginals import symbol
from noisefit.reporting.methods import BLACK, LOOKS
from noisefit.reporting.style import panels

_LEVELS = np.linspace(0, 1, 101)
_LIKELIHOODS = {"exact": {"color": "0.75", "lw": 3}, "particles": {"color": BLACK, "lw": 1}}


def draw(ranks: pd.DataFrame, tempering: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 2, 4.8, sharey="row")
    for (calibration, curves), (kind, rows) in zip(axes.T, ranks.groupby("summaries"), strict=True):
        look, limit = LOOKS[f"npe-{kind}"], kstwo.ppf(0.95, len(rows))
        calibration.axhspan(-limit, limit, color="0.92", lw=0)
        for name in NAMES:
            below = np.searchsorted(np.sort(rows[name]), _LEVELS, side="right") / len(rows)
            calibration.plot(_LEVELS, below - _LEVELS, lw=1, label=symbol(name))
        calibration.set(title=look.label, xlabel="Rank of the truth", ylim=(-2 * limit, 2 * limit))
        for likelihood, style in _LIKELIHOODS.items():
            curve = tempering[
                (tempering["summaries"] == kind) & (tempering["likelihood"] == likelihood)
            ]
            label = f"Likelihood: {likelihood}"
            curves.plot(curve["alpha"], 100 * curve["ess_share"], label=label, **style)
        curves.axhline(50, color="0.3", lw=0.8, ls="--", label="The ESS rule")
        curves.set(xlabel=r"Tempering exponent $\alpha$", ylim=(0, 102))
    axes[0, 0].set_ylabel("Distribution less uniform")
    axes[0, 0].legend(ncols=5, loc="upper center", columnspacing=0.8, handlelength=1.2)
    axes[1, 0].set_ylabel("Effective draws (%)")
    axes[1, 1].legend(loc="lower left")
    return figure
