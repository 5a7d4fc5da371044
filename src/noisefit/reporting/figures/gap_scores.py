"""Each model's pooled CRPS and coverage, with intervals."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from noisefit.reporting.methods import BLACK, GREEN, GREY
from noisefit.reporting.style import legend_below, panels, user_text

_PROTOCOLS = {
    "sparse": {"label": "A tenth seen", "color": BLACK, "marker": "o"},
    "outages": {"label": "Four outages", "color": GREY, "marker": "s"},
    "ahead": {"label": "The last fifth hidden", "color": GREEN, "marker": "^"},
}
_PANELS = {
    "ratio": ("Default's CRPS\nover the model's", 1.0),
    "split80": ("Coverage of\n80% intervals", 0.8),
    "split95": ("Coverage of\n95% intervals", 0.95),
}


def draw(summary: pd.DataFrame, names: dict[str, str], group: str) -> Figure:
    pooled = summary[(summary["group"].astype(str) == group) & (summary["kind"] == "pooled")]
    pooled = pooled.assign(model=pooled["model"].astype(str))
    models = list(pooled["model"].unique())
    figure, axes = panels(1, len(_PANELS), 0.36 * len(models) + 1.3, sharey=True)
    for panel, (score, (title, target)) in zip(axes.flat, _PANELS.items(), strict=True):
        panel.axvline(target, color="0.3", lw=0.8, ls="--")
        for shift, (protocol, look) in zip((-0.25, 0, 0.25), _PROTOCOLS.items(), strict=True):
            rows = pooled[pooled["protocol"] == protocol].set_index("model").reindex(models)
            reach = [rows[score] - rows[f"{score}_low"], rows[f"{score}_high"] - rows[score]]
            panel.errorbar(rows[score], np.arange(len(models)) + shift, xerr=reach, ls="", **look)
        panel.set(xlabel=title)
    axes[0, 0].set_yticks(range(len(models)), [user_text(names[m], m, 30) for m in models])
    axes[0, 0].invert_yaxis()
    legend_below(figure)
    return figure
