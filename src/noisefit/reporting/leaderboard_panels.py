"""What the leaderboard's figures share: a panel for each group and task, and models' looks."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import line_style
from noisefit.reporting.model_looks import Names, model_style, model_title
from noisefit.reporting.style import panels
from noisefit.studies.leaderboard.entrants import PRICE_PREFIX

TASK_TITLES = {
    "gaps": "Filling gaps",
    "ahead_1": "1 step ahead",
    "ahead_5": "5 steps ahead",
    "ahead_20": "20 steps ahead",
}


def entrant_style(model: str, names: Names) -> dict[str, Any]:
    if model.startswith(PRICE_PREFIX):
        return line_style(model.removeprefix(PRICE_PREFIX))
    return model_style(model, names)


def shown_groups(standings: pd.DataFrame, groups: Names) -> list[tuple[str, pd.DataFrame]]:
    """The title and rows of each group that has any."""
    table = standings.astype({"model": str})
    found = [(title, table[table["group"] == group]) for group, title in groups]
    return [(title, rows) for title, rows in found if len(rows)]


def task_panels(
    standings: pd.DataFrame, names: Names, groups: Names, **shared: Any
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """Axes with a line for each model, and the rows to draw there, indexed by that line."""
    shown = shown_groups(standings, groups)
    height = max(len(shown), 1) * (0.19 * len(names) + 0.6) + 0.7
    figure, axes = panels(max(len(shown), 1), len(TASK_TITLES), height, sharey=True, **shared)
    axes[0, 0].set_yticks(range(len(names)), [model_title(key, names) for key, _ in names])
    axes[0, 0].set_ylim(max(len(names), 1) - 0.4, -0.6)
    filled: list[tuple[Any, pd.DataFrame]] = []
    for row, (title, rows) in zip(axes, shown, strict=False):
        row[0].set_ylabel(title, weight="bold")
        filled += _in_tasks(row, rows, names)
    return figure, filled


def _in_tasks(axes: Any, rows: pd.DataFrame, names: Names) -> Iterator[tuple[Any, pd.DataFrame]]:
    lines = {key: line for line, (key, _) in enumerate(names)}
    for panel, (task, title) in zip(axes, TASK_TITLES.items(), strict=True):
        panel.set_title(title)
        own = rows[rows["task"] == task]
        own = own.set_axis(own["model"].map(lines))
        for line, status in own.loc[own["status"] != "scored", "status"].items():
            note(panel, line, status)
        yield panel, own[own["status"] == "scored"]


def note(panel: Any, line: Any, text: str) -> None:
    look = {"ha": "center", "va": "center", "size": 7, "color": "0.4"}
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    panel.text(0.5, line, text, transform=panel.get_yaxis_transform(), bbox=box, **look)
