"""The figures of the study `heston_post`."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.stats import kstwo

from noisefit.heston.model import BARMAZ_TRUTH, NAMES
from noisefit.reporting.axes import by_method
from noisefit.reporting.methods import (
    BLACK,
    LOOKS,
    ORANGE,
    VERMILION,
)
from noisefit.reporting.style import legend_below, panels
from noisefit.studies.heston_post.derived import comparable_methods

_POINTS = 400
_SHOWN = [0.002, 0.995]  # of a density
_CHAIN_COLOURS = (VERMILION, ORANGE)
_ROWS = {
    "Samplers": ["mclmc", "adjusted-mclmc", "nuts", "mclmc-centred", "nuts-centred"],
    "Flows": ["npe-basic", "npe-rich"],
    "Hybrids": ["npe-post", "npe"],
}
_IN_A_LINE = 5  # entries of a legend
_METHODS = ("mclmc-post", "npe-post", "mclmc", "npe")
_TITLES = {
    "daily": "Barmaz's truth,\none Euler step a day",
    "continuous": "Barmaz's truth,\ncontinuous time",
    "feller": "Feller condition met,\ncontinuous time",
}
_KERNELS = {"killed": "grid-killed", "reflected": "grid", "continuous": "grid-continuous"}
_PAIRS: dict[str, Any] = {"color": "0.8", "lw": 0.5}
_PEAKS_TITLES = {"peaks": "Days of highest true variance", "own_peaks": "Days of highest estimate"}
_LEVELS = np.linspace(0, 1, 101)
_LIKELIHOODS = {"exact": {"color": "0.75", "lw": 3}, "particles": {"color": BLACK, "lw": 1}}
TRUTH = {"color": BLACK, "ls": "--", "lw": 1, "label": "Truth"}


def post_example(example: pd.DataFrame) -> Figure:
    """The simulated series on which the methods are shown."""
    figure, axes = panels(1, 2, 2.2)
    labels = {"log_price": "Log price (observed)", "variance": "Variance $v$ (hidden)"}
    for panel, (column, label) in zip(axes.flat, labels.items(), strict=True):
        panel.plot(example["day"], example[column], color=BLACK, lw=1)
        panel.set(xlabel="Day", ylabel=label)
    return figure


def post_mclmc(draws: pd.DataFrame) -> Figure:
    """The chains and marginals of MCLMC as Barmaz (2026) runs it."""
    figure, axes = panels(len(NAMES), 2, 6.8)
    run = draws[draws["method"] == "mclmc-post"]
    for (trace, marginal), name, truth in zip(axes, NAMES, BARMAZ_TRUTH, strict=True):
        for (_, chain), colour in zip(run.groupby("chain"), cycle(_CHAIN_COLOURS)):
            values = chain[name].reset_index(drop=True)
            trace.plot(values.iloc[:: 1 + len(values) // _POINTS], color=colour, lw=0.4)
        trace.axhline(truth, **TRUTH)
        trace.set(xlabel="Draw", ylabel=symbol(name))
        draw_marginals(marginal, draws, name, ["grid", "grid-killed", "mclmc-post"])
        if not run["converged"].any():
            say_no_posterior(trace)
    legend_below(figure)
    return figure


def post_marginals(draws: pd.DataFrame) -> Figure:
    """Every other engine's marginals against the grid's."""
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


def post_paths(example: pd.DataFrame, paths: pd.DataFrame) -> Figure:
    """Smoothed against true variance, by sampler and by FFBSi."""
    figure, axes = panels(2, 2, 4.4, sharex=True, sharey=True)
    for panel, method in zip(axes.flat, _METHODS, strict=True):
        path, look = paths[paths["method"] == method], LOOKS[method]
        panel.plot(example["day"], example["variance"], color=BLACK, lw=0.7, label="Truth")
        if path.empty:
            say_no_posterior(panel)
        else:
            band = {"color": look.colour, "alpha": 0.25, "lw": 0, "label": "80% band"}
            panel.plot(path["day"], path["median"], color=look.colour, lw=1.2, label="Median")
            panel.fill_between(path["day"], path["low"], path["high"], **band)
        panel.set(title=look.label, xlabel="Day", ylabel="Variance $v$")
        panel.label_outer()
    figure.legend(*axes[0, 1].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def post_final_variance(example: pd.DataFrame, final_variance: pd.DataFrame) -> Figure:
    """The last variance, from the particles of all parameter draws."""
    figure, axes = panels(1, 2, 2.6, sharex=True, sharey=True)
    methods = final_variance.groupby("method", sort=False)
    for panel, (method, bins) in zip(axes.flat, methods, strict=True):
        first, look = bins.iloc[0], LOOKS[method]
        panel.axvspan(first["low"], first["high"], color="0.88", lw=0, label="80% interval")
        edges = [first["left"], *bins["right"]]
        panel.stairs(bins["density"], edges, fill=True, color=look.colour, alpha=0.75)
        panel.axvline(first["median"], color=BLACK, lw=1, label="Median")
        panel.axvline(example["variance"].iloc[-1], **TRUTH)
        panel.set(title=look.label, xlabel="Last variance $v_T$", ylabel="Density")
        panel.label_outer()
    legend_below(figure)
    return figure


def post_xi(xi: pd.DataFrame) -> Figure:
    """The estimate of xi under each kernel, on repeated series."""
    figure, axes = panels(1, len(_TITLES), 3.0, sharey=True)
    for panel, (case, title) in zip(axes.flat, _TITLES.items(), strict=True):
        fits = xi[xi["case"] == case]
        sns.lineplot(fits, x="kernel", y="xi", units="repeat", estimator=None, ax=panel, **_PAIRS)
        looks = by_method(fits["kernel"].map(_KERNELS), markers=False)
        sns.scatterplot(fits, x="kernel", y="xi", zorder=3, ax=panel, **looks)
        panel.margins(x=0.2)
        panel.axhline(fits["truth"].iloc[0], **TRUTH)
        panel.set(title=title, xlabel="Kernel", ylabel=r"Posterior mode of $\xi$")
        panel.label_outer()
    legend_below(figure)
    return figure


def post_peaks(scores: pd.DataFrame) -> Figure:
    """How high each smoother puts the peaks of the variance."""
    fits = scores[scores["method"].isin(comparable_methods(scores))].dropna(subset="peaks")
    looks = by_method(fits["method"], markers=False)
    figure, axes = panels(1, 2, 3.2, sharex=True, sharey=True)
    for panel, (measure, title) in zip(axes.flat, _PEAKS_TITLES.items(), strict=True):
        panel.axvline(1, color=BLACK, ls="--", lw=1)
        values = {"x": fits[measure], "y": looks["hue"], "ax": panel}
        sns.swarmplot(
            **values, **looks, size=min(3, 45 / len(fits) ** 0.5), legend=False, warn_thresh=1
        )
        sns.pointplot(**values, color=BLACK, errorbar=None, ls="", marker="|", ms=14)
        panel.set(title=title, xlabel="Posterior median over truth", ylabel="")
    return figure


def post_flow_checks(ranks: pd.DataFrame, tempering: pd.DataFrame) -> Figure:
    """The flows' calibration, and what tempering buys."""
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


def symbol(parameter: str) -> str:
    return rf"$\{parameter}$"


def say_no_posterior(panel: Any) -> None:
    words = {"ha": "center", "va": "top", "transform": panel.transAxes}
    panel.text(0.5, 0.97, "No converged run, so no posterior", **words)


def draw_marginals(panel: Any, draws: pd.DataFrame, name: str, methods: list[str]) -> None:
    """Densities of one parameter. A run that has not converged is left out."""
    for method in methods:
        rows, look = draws[(draws["method"] == method) & draws["converged"]], LOOKS[method]
        if not rows.empty:
            ends = np.quantile(rows[name], _SHOWN, weights=rows["weight"], method="inverted_cdf")
            style: dict[str, Any] = (
                {"fill": True, "lw": 0} if method.startswith("grid") else {"lw": 1.1}
            )
            style |= {"color": look.colour, "label": look.label, "ax": panel}
            sns.kdeplot(rows, x=name, weights="weight", clip=tuple(ends), **style)
    panel.axvline(getattr(BARMAZ_TRUTH, name), **TRUTH)
    panel.set(xlabel=symbol(name), ylabel="", yticks=[], ylim=(0, None))
