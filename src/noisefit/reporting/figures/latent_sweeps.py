"""How the latent SDE's fit and its error in h(t) change with each setting."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.figures.estimator_error import plot_with_bars
from noisefit.reporting.style import legend_below, panels, plain_log_ticks

_SWEEPS = {
    "paths": "Paths",
    "points": "Points",
    "solver_steps": "Solver steps",
    "inducing": "Inducing points",
}
_SCORES = {"rmse": "RMSE of $h(t)$", "log_likelihood": "Log-likelihood\n(nats a point)"}
_FEWEST_FOR_BARS = 3


def draw(scores: pd.DataFrame) -> Figure:
    figure, axes = panels(2, 4, 4.2, sharex="col", sharey="row")
    for row, (score, name) in zip(axes, _SCORES.items(), strict=True):
        for panel, (sweep, setting) in zip(row, _SWEEPS.items(), strict=True):
            swept = scores[(scores["sweep"] == sweep) & (scores["method"] != "ratio")]
            for method, rows in swept.dropna(subset=score).groupby("method"):
                values = rows[[score, f"{score}_low", f"{score}_high"]].copy()
                values.loc[rows["fits"] < _FEWEST_FOR_BARS, values.columns[1:]] = float("nan")
                plot_with_bars(panel, rows["value"], values, method)
            panel.set(xscale="linear" if sweep == "points" else "log", xlabel=setting, ylabel=name)
            plain_log_ticks(panel.xaxis, swept["value"].unique())
            panel.margins(x=0.15)
            panel.label_outer()
    axes[0, 0].set_ylim(bottom=0)
    legend_below(figure)
    return figure
