"""The figures of the study `latent_sde`."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.evaluation.uncertainty import with_ends
from noisefit.reporting.axes import plot_with_bars
from noisefit.reporting.style import legend_below, panels, plain_log_ticks
from noisefit.studies.hurst_function.figures import hurst_curves
from noisefit.studies.latent_sde.derived import without_thin_intervals

_SWEEPS = {
    "paths": "Paths",
    "points": "Points",
    "solver_steps": "Solver steps",
    "inducing": "Inducing points",
}
_SCORES = {"rmse": "RMSE of $h(t)$", "log_likelihood": "Log-likelihood\n(nats a point)"}
_WIDTHS = {"ratio": 0.6, "girsanov": 1.0, "authors": 1.5, "variational": 1.5}


def latent_examples(curves: pd.DataFrame) -> Figure:
    """The Hurst functions that each objective learns, as paths are added."""
    return hurst_curves(curves, _WIDTHS)


def latent_sweeps(scores: pd.DataFrame) -> Figure:
    """How the latent SDE's fit and its error in h(t) change with each setting."""
    figure, axes = panels(2, 4, 4.2, sharex="col", sharey="row")
    scores = without_thin_intervals(scores)
    for row, (score, name) in zip(axes, _SCORES.items(), strict=True):
        for panel, (sweep, setting) in zip(row, _SWEEPS.items(), strict=True):
            swept = scores[(scores["sweep"] == sweep) & (scores["method"] != "ratio")]
            for method, rows in swept.dropna(subset=score).groupby("method"):
                plot_with_bars(panel, rows["value"], rows[with_ends(score)], method)
            panel.set(xscale="linear" if sweep == "points" else "log", xlabel=setting, ylabel=name)
            plain_log_ticks(panel.xaxis, swept["value"].unique())
            panel.margins(x=0.15)
            panel.label_outer()
    axes[0, 0].set_ylim(bottom=0)
    legend_below(figure)
    return figure
