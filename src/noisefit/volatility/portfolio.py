"""Assets with different holidays and lives, held together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats, Integers
from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted
from noisefit.series.prepare import Prepared

# No holiday is longer than both.
_MOST_ROWS_CARRIED, _LONGEST_CARRY = 10, pd.Timedelta(weeks=2)
_FEW_ROWS = 1000


class Shared(NamedTuple):
    """`rows` are the user's that are kept, with each asset's price there in `levels`.

    `covers` counts the user's rows that the move into each one holds.
    """

    rows: Prepared
    levels: Floats
    covers: Integers
    cautions: list[str]


def shared_rows(rows: Prepared, logs: Floats | None) -> Shared:
    """The rows in which every asset has a value, and the last, where a closed one keeps its price.

    `rows` has no empty row, and `logs` are its log returns if it does not hold prices. What the
    others moved on one asset's holiday joins the next shared row, for returns as for prices.
    """
    empty = np.isnan(rows.values)
    partial = np.asarray(empty.any(axis=1))
    if partial.all():
        raise InputError("No row has a usable value of every column.")
    first = int(partial.argmin())
    if logs is None:
        levels = pd.DataFrame(rows.values).ffill().to_numpy()
    else:
        sums = np.nancumsum(logs * (np.arange(len(rows)) >= first)[:, None], axis=0)
        if np.abs(sums).max() > 500:
            raise InputError("These returns compound beyond any price. Check `units` and `kind`.")
        levels = np.exp(sums)
    cautions, kept = [*_carried(rows), *_late_start(rows, first)], rows
    if partial[-1]:
        values, partial[-1] = rows.values.copy(), False
        values[-1, empty[-1]] = levels[-1, empty[-1]] if logs is None else 0.0
        kept = replace(rows, values=values)
    if partial.any():
        lacking = listed(rows.columns[empty[partial].any(axis=0)], 5, quoted)
        note = f"Rows without a value of {lacking} ({partial.sum():,}) were left out."
        if partial[first:].any():
            note += " The others' moves on such a day count in the next row."
        kept = kept.masked(partial, note).observed()
    places = rows.times.get_indexer(kept.times)
    return Shared(kept, levels[places], np.diff(places, prepend=places[0] - 1), cautions)


def _carried(rows: Prepared) -> list[str]:
    cautions, last = [], len(rows) - 1
    for place in np.flatnonzero(np.isnan(rows.values[last])):
        own = int(np.flatnonzero(~np.isnan(rows.values[:, place]))[-1])
        ends = f"{quoted(rows.columns[place])} has no value after {rows.when(own)}"
        is_dated = isinstance(rows.times, pd.DatetimeIndex)
        is_recent = is_dated and rows.times[last] - rows.times[own] <= _LONGEST_CARRY
        if last - own > _MOST_ROWS_CARRIED and not is_recent:
            raise InputError(
                f"{ends}, and the others go on to {rows.when(last)}. Leave it out of `weights`, "
                "or end the table there."
            )
        cautions.append(
            f"{ends}, so it is held at that price until {rows.when(last)}. If its market was "
            "open, add its value: a hedge that is missing looks like a gain or a loss."
        )
    return cautions


def _late_start(rows: Prepared, first: int) -> list[str]:
    lost, left = first, len(rows) - first
    if left >= _FEW_ROWS or lost < left:
        return []
    youngest = int(np.isnan(rows.values).argmin(axis=0).argmax())
    return [
        f"{quoted(rows.columns[youngest])} starts late, so only the {left:,} rows from "
        f"{rows.when(first)} are used, and nothing of the {lost:,} before. To keep those, fill "
        "its past from a similar asset, or leave it out."
    ]
