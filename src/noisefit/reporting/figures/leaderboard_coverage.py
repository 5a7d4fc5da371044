"""How often each model's intervals held the truth, for each task."""

import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.leaderboard_panels import entrant_style, note, task_panels
from noisefit.reporting.methods import BLACK
from noisefit.reporting.model_looks import Names
from noisefit.reporting.style import legend_below

_LEVELS = {80: ("s", ":", -0.17), 95: ("o", "--", 0.17)}


def draw(standings: pd.DataFrame, names: Names, groups: Names) -> Figure:
    figure, filled = task_panels(standings, names, groups)
    for panel, rows in filled:
        for line in rows.index[rows["cover95"].isna()]:
            note(panel, line, "no intervals")
        for level, (marker, dashes, shift) in _LEVELS.items():
            panel.axvline(level, color="0.3", lw=0.8, ls=dashes)
            panel.plot([], [], marker=marker, ls=dashes, color=BLACK, label=f"{level}% intervals")
            for line, model in zip(rows.index, rows["model"], strict=True):
                colour = entrant_style(model, names)["color"]
                held, low, high = (
                    100 * rows.loc[line, f"cover{level}{end}"] for end in ("", "_low", "_high")
                )
                panel.hlines(line + shift, low, high, colour, lw=0.8)
                panel.plot(held, line + shift, marker, color=colour, markersize=3)
        panel.set(xlim=(-3, 103), xticks=[0, 50, 100], xlabel="Held (%)")
    legend_below(figure)
    return figure
