"""What to use when, by a fixed rule from the standings."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from noisefit.evaluation.comparison import FEWEST_BLOCKS, LEVEL
from noisefit.studies.leaderboard.entrants import PRICE_PREFIX, REFERENCE


def advise(standings: pd.DataFrame) -> list[dict[str, Any]]:
    """An entry for each group and task in which some model with intervals was scored.

    `rivals` are the other models that neither score rules out. Of all those, `model` is the one
    with the least CRPS whose 95% intervals are not shown to be too narrow, if there is one. The
    `verdict` is "clear" if it has no rivals, "tied" if it has, and "untested" without a test.
    """
    eligible = standings[standings["log_score"].notna()]
    return [
        {"group": group, "task": task} | _advice(cell.set_index("model").sort_values("crps"))
        for (group, task), cell in eligible.groupby(["group", "task"], sort=False)
    ]


def with_calls(
    advice: Sequence[dict[str, Any]],
    models: Mapping[str, Mapping[str, Any]],
    series: Mapping[str, Mapping[str, Any]],
) -> list[dict[str, Any]]:
    """Each entry with the `call` that uses its model as it was scored.

    `models` hold the config's `use` and `settings`, and `series` is from `describe_series`.
    """
    called = []
    for entry in advice:
        pool = {"is_prices": entry["group"] == "prices", "by_time": False}
        about = series[entry["group"][4:]] if entry["group"].startswith("own_") else pool
        ahead = int(entry["task"].partition("_")[2] or 0)
        call = _call(entry["model"], models, ahead, about["is_prices"], about["by_time"])
        called.append(entry | {"call": call})
    return called


def _call(
    key: str, models: Mapping[str, Mapping[str, Any]], ahead: int, is_prices: bool, by_time: bool
) -> str:
    steps = f", ahead={ahead}" * bool(ahead)
    if key.startswith(PRICE_PREFIX):
        return f'noisefit.price_paths(prices, model="{key.removeprefix(PRICE_PREFIX)}"{steps})'
    use, settings = models[key]["use"], models[key]["settings"]
    if not is_prices and not settings:
        options = f" --ahead {ahead}" * bool(ahead) + " --spacing rows" * (not by_time)
        return f"noisefit fill FILE --model {use}{options}"
    model = f'noisefit.make_model("{use}", {settings!r})' if settings else f'"{use}"'
    values = "numpy.log(prices)" if is_prices else "series"
    spacing = ', spacing="rows"' * (not by_time)
    return f"noisefit.fill_gaps({values}, model={model}{steps}{spacing})"


def _advice(cell: pd.DataFrame) -> dict[str, Any]:
    ruled_out = (cell[["p_crps", "p_log_score"]] < LEVEL).any(axis="columns")
    # The scores can rule out each other's favourites. Then CRPS decides alone.
    disagree = bool(ruled_out.all())
    if disagree:
        ruled_out = cell["p_crps"] < LEVEL
    # A model without intervals can rule out all others. They are then left as they stand.
    left = cell if ruled_out.all() else cell[~ruled_out]
    narrow = left["cover95_high"] < 0.95
    model = narrow.idxmin()
    tested = len(cell) > 1 and cell["blocks"].iloc[0] >= FEWEST_BLOCKS
    return {
        "model": model,
        "verdict": "untested" if not tested else "tied" if len(left) > 1 else "clear",
        "rivals": [key for key in left.index if key != model],
        "ruled_out": [key for key in cell.index if key not in left.index],
        "scores_disagree": disagree,
        "too_narrow": bool(narrow[model]),
        "walk_ruled_out": REFERENCE in cell.index and REFERENCE not in left.index,
    }
