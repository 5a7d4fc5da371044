"""Page one's figure: each headline claim on a scale of its own."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from noisefit.evaluation.verdicts import HEADLINE, NOT_REPRODUCED, REPRODUCED
from noisefit.reporting.ledger import beside_published, by_text
from noisefit.reporting.methods import BLACK, BLUE, GREEN, VERMILION
from noisefit.reporting.style import WIDTH, legend_below

_COLOURS = {REPRODUCED: "#00684A", NOT_REPRODUCED: "#A33F00"}  # as in the ledger
_FAINT = "0.4"
# In inches. Sixteen rows then fit on the PDF's first page, below the abstract and the three texts.
_ROW, _TITLE, _LEGEND = 0.255, 0.19, 0.26
_LEFT, _RIGHT = 2.95, 5.7  # of the scales


def headline_claims(claims: pd.DataFrame, published: list[dict[str, Any]]) -> Figure:
    claims = beside_published(claims, published)
    texts = by_text(claims[claims["tier"] == HEADLINE])
    height = sum(_TITLE + _ROW * len(own) for _, own in texts) + _LEGEND
    figure, top = Figure((WIDTH, height)), height

    def write(x: float, y: float, words: str, size: float = 8, **look: Any) -> None:
        figure.text(x / WIDTH, y / height, words, va="center", size=size, **look)

    for text, own in texts:
        write(0, top - 0.11, text, weight="bold")
        top -= _TITLE
        for claim in own.itertuples():
            box = (_LEFT / WIDTH, (top - 0.13) / height, (_RIGHT - _LEFT) / WIDTH, 0.12 / height)
            _plot_claim(figure.add_axes(box), claim)
            write(0.1, top - 0.07, str(claim.headline))
            write(0.1, top - 0.18, str(claim.unit), size=6.5, color=_FAINT)
            colour = _COLOURS.get(str(claim.verdict), _FAINT)
            write(_RIGHT + 0.1, top - 0.07, str(claim.verdict), color=colour, weight="bold")
            if isinstance(full := getattr(claim, "verdict_published", None), str):
                colour = _COLOURS.get(full, _FAINT)
                write(_RIGHT + 0.1, top - 0.18, f"full size: {full}", size=6.5, color=colour)
            top -= _ROW
    if texts:
        with rc_context({"legend.fontsize": 7.5, "legend.borderaxespad": 0}):
            legend_below(figure)
    return figure


def _plot_claim(panel: Axes, claim: Any) -> None:
    runs = {"Measured, with its 95% interval": (claim.measured, claim.low, claim.high, BLACK, 0.0)}
    if hasattr(claim, "measured_published"):
        full = claim.measured_published, claim.low_published, claim.high_published
        runs["At full size"] = (*full, BLUE, -0.5)
    values = np.array([claim.at_least, claim.at_most, claim.published_value], dtype=float)
    values = np.append(values, [run[:3] for run in runs.values()])
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    margin = 0.2 * (np.ptp(values) or abs(values[0]) or 1)
    left, right = values.min() - margin, values.max() + margin
    if pd.notna(claim.at_least) or pd.notna(claim.at_most):
        holds = np.fmax(claim.at_least, left), np.fmin(claim.at_most, right)
        panel.axvspan(*holds, color=GREEN, alpha=0.25, lw=0, label="The claim holds")
    panel.plot(claim.published_value, 0, "D", color=VERMILION, ms=4, label="Published")
    for label, (value, low, high, colour, level) in runs.items():
        panel.plot([low, high], [level, level], color=colour)
        panel.plot(value, level, "o-", color=colour, ms=3.5, label=label)
    if np.isnan(claim.measured):
        panel.text(0.02, 0.5, "not measured", transform=panel.transAxes, va="center", size=6.5)
    panel.set(xlim=(left, right), ylim=(-1, 1), yticks=[])
    panel.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    panel.xaxis.set_major_formatter(lambda value, _: f"{value:z.6g}".replace("-", "−"))
    panel.tick_params(labelsize=6.5, length=1.5, width=0.6, pad=0.8, colors=_FAINT)
    panel.spines["left"].set_visible(False)
    panel.spines["bottom"].set(color=_FAINT, linewidth=0.6)
    panel.grid(visible=False)
