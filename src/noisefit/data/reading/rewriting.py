"""The user's own table with its gaps filled, and all else as it was written."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from noisefit.core.errors import InputError
from noisefit.core.files import written_whole
from noisefit.data.reading.cells import ZONE_NAME, Kind, classify, matches
from noisefit.data.reading.plan import Plan
from noisefit.data.reading.table import Table
from noisefit.data.reading.times import (
    FRACTIONAL_PARTS,
    PART_RANGES,
    SPREADSHEET_EPOCH,
    UNIX_UNITS,
    TimeParts,
)

_EXAMPLES = 40
_FORMATS = (
    *(
        "%Y%m",
        "%Y%m%d",
        "%Y%m%d%H",
        "%Y%m%d%H%M",
        "%Y%m%d%H%M%S",
        "%m/%d/%y",
        "%d/%m/%y",
        "%d.%m.%y",
    ),
    *("%Y-%m-%d", "%Y-%m-%d %H:%M", "%H:%M", "%H:%M:%S", "%b", "%B", "%y"),
    *("M%m", "%YM%m", "%a %b %e %H:%M:%S %Y"),
)
_Writer = Callable[[pd.Index], list[str]]


def filled_cells(
    plan: Plan,
    table: pd.DataFrame,
    rows: np.ndarray,
    filled: pd.DataFrame | None,
    *,
    decimal: str,
    descending: bool,
) -> np.ndarray:
    """The body of the file as text. `rows` holds the place in it of each row of `table`."""
    columns = plan.table.columns
    cells = np.column_stack([column.cells.to_numpy(zero_copy_only=False) for column in columns])
    if filled is None:
        return cells
    if unknown := [name for name in filled.columns if name not in table.columns]:
        raise InputError(f"`filled` has the column {unknown[0]!r}, which was not read.")
    table, rows = table[rows >= 0], rows[rows >= 0]
    if filled.index.equals(table.index):
        known, added = filled, filled.iloc[:0]
    else:
        filled = filled[~filled.index.duplicated()]
        known = filled.set_axis(range(len(filled))).reindex(filled.index.get_indexer(table.index))
        added = filled[~filled.index.isin(table.index)]
    new = np.full((len(added), len(columns)), "", dtype=object)
    for name, column in zip(table.columns, plan.values, strict=True):
        if name in filled:
            gaps = table[name].isna().to_numpy() & known[name].notna().to_numpy()
            unit = "%" if column.text(column.filled.argmax()).endswith("%") else ""
            cells[rows[gaps], column.position - 1] = _numbers(known[name][gaps], decimal, 15, unit)
            new[:, column.position - 1] = _numbers(added[name], decimal, 15, unit)
    if added.empty:
        return cells
    neighbours, after = _neighbours(table.index, added.index)
    for column in (*plan.by, *plan.where):
        new[:, column.position - 1] = cells[rows[neighbours], column.position - 1]
    examples = np.linspace(0, len(rows) - 1, _EXAMPLES).astype(int)
    times, new_times = table.index.get_level_values(-1), added.index.get_level_values(-1)
    for part, column in plan.times.items():
        written = cells[rows[examples], column.position - 1].tolist()
        writers = [*_writers(part, plan.times, times.dtype.kind == "M", written[-1], decimal)]
        # The first that gives back the file's own cells, or else the plainest.
        write = next((w for w in writers if w(times[examples]) == written), writers[0])
        new[:, column.position - 1] = write(new_times)
    direction = -1 if descending else 1
    places = np.r_[np.arange(len(cells)), rows[neighbours] + direction * np.where(after, 0.5, -0.5)]
    ties = np.r_[np.zeros(len(cells)), direction * np.argsort(added.index.argsort())]
    return np.vstack([cells, new])[np.lexsort((ties, places))]


def write_cells(cells: np.ndarray, table: Table, path: str | Path) -> None:
    """Write delimited text under the table's own header, with its separator if that is usual."""
    separator = table.origin.separator
    # Without the mark, a spreadsheet takes UTF-8 for the older encoding that the file came in.
    encoding = "utf-8" if table.origin.encoding in (None, "ascii", "utf-8") else "utf-8-sig"
    with written_whole(path) as scratch, scratch.open("w", encoding=encoding, newline="") as file:
        delimiter = separator if separator in (";", "\t", "|") else ","
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerows(_inert(np.array(row, dtype=object)) for row in table.header_rows)
        writer.writerows(_inert(cells.ravel()).reshape(cells.shape).tolist())


def _inert(cells: np.ndarray) -> np.ndarray:
    """A spreadsheet runs a word that starts like a formula, unless an apostrophe precedes it."""
    texts = pa.array(cells, pa.large_string())
    formulas = matches(texts, "^[-=+@]") & (classify(texts) == Kind.WORD)
    inert = cells.copy()
    inert[formulas] = "'" + cells[formulas]
    return inert


def _numbers(
    values: pd.Series | pd.Index | np.ndarray, decimal: str, digits: int = 10, unit: str = ""
) -> list[str]:
    texts = (f"{value:.{digits}g}{unit}" if value == value else "" for value in np.asarray(values))
    return [text.replace(".", decimal) for text in texts]


def _neighbours(read: pd.Index, added: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """For each added row, the last earlier row of its group (else the first), and if it follows."""
    both = read.append(added)
    order = both.to_frame(index=False).set_axis(range(both.nlevels), axis=1)
    order = order.sort_values(list(order.columns), kind="stable")
    source = pd.Series(np.where(order.index < len(read), order.index, np.nan), order.index)
    groups = order[0] if both.nlevels > 1 else np.zeros(len(both))
    earlier = source.groupby(groups).ffill()
    nearest = earlier.groupby(groups).bfill().sort_index()[len(read) :]
    if nearest.isna().any():
        raise InputError("`filled` has a group that was not read.")
    return nearest.to_numpy(int), earlier.sort_index()[len(read) :].notna().to_numpy()


def _writers(
    part: str, parts: TimeParts, dated: bool, example: str, mark: str
) -> Iterator[_Writer]:
    """Ways to write one part of a time, the plainest first."""
    if part == "zone":
        yield lambda times: [example] * len(times)
        yield partial(_formatted, form="%Z")
    elif dated and (zone := re.search(rf"(?<=\d) (?![AP]M)(?:[A-Z]{{3,4}}|{ZONE_NAME})$", example)):
        writers = list(_writers(part, parts, dated, example[: zone.start()], mark))
        yield writers[0]
        for write, suffix in product(writers, (zone[0], " %Z")):
            yield partial(_with_zone, write=write, suffix=suffix)
    elif part == "days":
        yield lambda days: _numbers(np.floor(days), mark)
    elif not dated and part == "time" and ":" not in example:
        yield partial(_numbers, decimal=mark, digits=15)
    elif not dated:  # Seconds since midnight, or days and their fractions.
        seconds = 1 if part == "time" else 86_400
        for write in _writers("clock" if part == "time" else part, parts, True, example, mark):
            yield partial(_as_clock, write=write, seconds=seconds)
    else:
        if part in PART_RANGES:
            for width in (1, 2, 3, 4, 6):
                yield partial(_part_cells, part=part, parts=parts, width=width, mark=mark)
        elif part == "clock":
            yield partial(_formatted, form="%H:%M:%S")
        elif parts.keys() - {"time", "zone", "millisecond"}:
            yield partial(_formatted, form="%Y-%m-%d")
        elif len(parts) > 1:
            yield partial(_formatted, form="%Y-%m-%d %H:%M:%S")
        else:
            yield lambda times: list(times.astype(str))
            yield lambda times: [time.isoformat() for time in times]
            yield lambda times: [time.isoformat().replace("+00:00", "Z") for time in times]
            yield lambda times: [f"{time.year}Q{time.quarter}" for time in times]
            for size in UNIX_UNITS.values():
                yield partial(_elapsed, since=pd.Timestamp(0), microseconds=size, mark=mark)
            yield partial(_elapsed, since=SPREADSHEET_EPOCH, microseconds=86_400e6, mark=mark)
        with warnings.catch_warnings(action="ignore"):  # of a date that contradicts `dayfirst`
            guesses = [guess_datetime_format(example, dayfirst=first) for first in (False, True)]
        for form in (*filter(None, guesses), *_FORMATS):
            yield partial(_formatted, form=form)


def _with_zone(times: pd.Index, write: _Writer, suffix: str) -> list[str]:
    return [text + zone for text, zone in zip(write(times), _formatted(times, suffix), strict=True)]


def _as_clock(times: pd.Index, write: _Writer, seconds: int) -> list[str]:
    return write(pd.to_datetime(np.round(np.asarray(times) * seconds, 3), unit="s"))


def _formatted(times: pd.Index, form: str) -> list[str]:
    return list(pd.DatetimeIndex(times).strftime(form))


def _elapsed(times: pd.Index, since: pd.Timestamp, microseconds: float, mark: str) -> list[str]:
    passed = (pd.DatetimeIndex(times).tz_localize(None) - since) / pd.Timedelta(microseconds=1)
    counts = np.asarray(passed) / microseconds
    return [np.format_float_positional(count, 6, trim="-").replace(".", mark) for count in counts]


def _part_cells(times: pd.Index, part: str, parts: TimeParts, width: int, mark: str) -> list[str]:
    dates = pd.DatetimeIndex(times)
    if "week" in parts:
        values = dates.isocalendar()[part]
    elif part == "hour and minute":
        values = 100 * dates.hour + dates.minute
    elif part == "hour, minute and second":
        values = 10_000 * dates.hour + 100 * dates.minute + dates.second
    elif part == "millisecond":
        values = dates.microsecond // 1000
    else:
        values = getattr(dates, part.replace(" of the ", "_of_"))
    if part in FRACTIONAL_PARTS and part == list(parts)[-1]:
        unit = {"day of the year": "D", "hour": "h", "second": "s"}[part]
        values = values + (dates - dates.floor(unit)) / pd.Timedelta(1, unit)
    return [text.zfill(width) for text in _numbers(np.asarray(values, dtype=float), mark)]
