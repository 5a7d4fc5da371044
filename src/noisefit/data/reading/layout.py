"""Finding the table in a grid: titles above it, its header, its body and the footer."""

import re

import numpy as np

from noisefit.data.reading.cells import Kind, is_datum, usual_kind
from noisefit.data.reading.grid import Grid
from noisefit.data.reading.headers import column_names, header_rows, is_default_header
from noisefit.data.reading.source import check_size
from noisefit.data.reading.table import Column, Table
from noisefit.data.reading.wording import counted, listed, quoted
from noisefit.errors import InputError

_TOTAL = re.compile(
    r"(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt|mean|average|min|max|count|итого|合计"
    r"|总计|合計|平均):?",
    re.IGNORECASE,
)
_SAMPLE_ROWS = 2000


def find_table(grid: Grid) -> Table:
    filled = grid.rows_with(grid.kinds != Kind.EMPTY)
    with_data = np.flatnonzero(grid.rows_with(is_datum(grid.kinds)))
    if len(with_data) == 0:
        raise InputError(f"There are no rows of numbers. {grid.origin.advice}")
    # The later rows speak for the body, since a short file may be half preamble.
    sample = with_data[len(with_data) // 3 :][:_SAMPLE_ROWS]
    width = _usual_width(grid, sample)
    sample = sample[grid.widths[sample] == width]
    check_size(0, width * len(with_data))
    kinds = [usual_kind(grid.kinds[grid.starts[sample] + position]) for position in range(width)]

    rows = np.flatnonzero(filled)
    first, last = _body_span(grid, rows, kinds)
    above, body, below = rows[:first], rows[first : last + 1], rows[last + 1 :]
    check_size(len(body))
    header = header_rows(grid, above, body[0], width)
    width = _check_widths(grid, body, header, _usual_width(grid, body))

    lines = grid.lines[body]
    columns = []
    for position, (name, aliases) in enumerate(column_names(grid, header, width)):
        at = grid.starts[body] + position
        cells = grid.cells.take(at), grid.kinds[at], grid.typed[at]
        columns.append(Column(position + 1, name, aliases, *cells, lines, grid.origin))
    notes = [
        *_skipped(grid, above[: len(above) - len(header)], "above the table"),
        _header_note(grid, header),
        *_skipped(grid, below, "below the table"),
    ]
    blank = body[0] + np.flatnonzero(~filled[body[0] : body[-1]])
    # A blank line after every row is double spacing, not a missing value after every value.
    spaced = len(body) > 2 and (np.diff(body) > 1).all()
    empty_cells = blank[(grid.widths[blank] >= width) & ~spaced]
    return Table(columns, grid.origin, notes, grid.lines[blank], grid.lines[empty_cells])


def _usual_width(grid: Grid, rows: np.ndarray) -> int:
    widths, first_seen, counts = np.unique(grid.widths[rows], return_index=True, return_counts=True)
    return int(widths[np.lexsort((first_seen, -counts))[0]])


def _body_span(grid: Grid, rows: np.ndarray, kinds: list[Kind]) -> tuple[int, int]:
    """Where in the filled `rows` the body starts and ends.

    It runs from the first sound row to the last, and on over neighbours that are damaged rows
    rather than prose, so that those are refused with their line and not skipped.
    """
    numeric = [position for position, kind in enumerate(kinds) if kind == Kind.NUMBER]
    dated = [position for position, kind in enumerate(kinds) if kind in (Kind.DATE, Kind.CLOCK)]
    key = (dated or numeric or [0])[0]
    keys = grid.column_kinds(key)[rows]
    has_number = np.zeros(len(rows), dtype=bool)
    has_word = np.zeros(len(rows), dtype=bool)
    for position in numeric:
        column = grid.column_kinds(position)[rows]
        has_number |= column == Kind.NUMBER
        has_word |= column > Kind.NUMBER
    if dated:
        sound = (keys == kinds[key]) & (has_number | (not numeric))
    else:
        sound = has_number & ~has_word & (grid.widths[rows] > 1 if len(kinds) > 1 else True)
    sound[0] &= not is_default_header(grid, rows[0])
    if not sound.any():
        raise InputError(f"There are no rows of numbers. {grid.origin.advice}")

    first, last = int(sound.argmax()), len(sound) - 1 - int(sound[::-1].argmax())
    model = _shape(grid.row(rows[first])[key])

    def damaged(index: int) -> bool:
        cells = grid.row(rows[index])
        if keys[index] == Kind.EMPTY or is_default_header(grid, rows[index]):
            return False
        if keys[index] == Kind.MISSING:
            return not has_word[index] and not cells[key].startswith(("--", "**", "..."))
        if keys[index] == kinds[key]:
            return any(cells[:key] + cells[key + 1 :]) or _shape(cells[key]) == model
        if re.fullmatch(r"[-+]?(?:inf|infinity|∞)", cells[key], re.IGNORECASE):
            return True
        if len(kinds) == 1 and index > last:  # Below a lone column, one word is no footer.
            return rows[index] == rows[index - 1] + 1 and bool(re.fullmatch(r"\w+", cells[key]))
        prose = re.search(r"[^\W\d]{3}", " ".join(cells[: key + 1]))
        return bool(re.match(r"-?\d", cells[key]) and (has_number[index] or not prose))

    while first > 0 and (damaged(first - 1) or _follows_header(grid, rows, first - 1, numeric)):
        first -= 1
    while last + 1 < len(rows) and damaged(last + 1):
        last += 1
    while not dated and last > first and _is_total(grid, rows[last], rows[first]):
        last -= 1
    return first, last


def _shape(cell: str) -> str:
    """The cell's pattern of digits, letters and marks, by which "Report 2024" is no date."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))


def _follows_header(grid: Grid, rows: np.ndarray, index: int, numeric: list[int]) -> bool:
    """Whether a row of numbers stands between a header of words and the body."""
    if index == 0 or rows[index + 1] != rows[index] + 1:
        return False
    upper, row = grid.row_kinds(rows[index - 1]), grid.row_kinds(rows[index])
    return (
        len(upper) == len(row) == grid.widths[rows[index + 1]] > max(numeric, default=len(row))
        and bool((upper[numeric] == Kind.WORD).all())
        and 2 * np.count_nonzero(row[numeric] == Kind.NUMBER) >= len(numeric)
    )


def _is_total(grid: Grid, row: int, first_row: int) -> bool:
    last, first = (any(map(_TOTAL.fullmatch, grid.row(index))) for index in (row, first_row))
    return last and not first


def _check_widths(grid: Grid, body: np.ndarray, header: list[int], usual: int) -> int:
    """The number of columns, once every row is known to have them.

    A separator at the end of every row, or of the header alone, adds no column.
    """
    widths = grid.widths[body]
    width, model = usual, "the other rows have"
    if header:
        written = int(grid.widths[header[-1]])
        named = max(int(np.flatnonzero(grid.row_kinds(row))[-1]) + 1 for row in header)
        width, model = min(max(usual, named), written), "the header has"
    ragged = (widths != width) & ((widths != usual) | (usual < width))
    for position in range(width, usual):
        ragged |= grid.column_kinds(position)[body] != Kind.EMPTY
    if ragged.any():
        row = body[ragged.argmax()]
        cause = "Mend the line, or give the `separator` if it was misjudged."
        if grid.origin.separator == "," and grid.widths[row] > width:
            cause = (
                "If its numbers contain commas, they cannot be told from the commas between "
                "cells: export the file again with semicolons or with quotes."
            )
        raise InputError(
            f"The rows are ragged: line {grid.lines[row]} has {counted(grid.widths[row], 'cell')}"
            f" but {model} {width}. It reads {_shown(grid, row)}. {cause}"
        )
    return width


def _shown(grid: Grid, row: int) -> str:
    separator = grid.origin.separator or " "
    return quoted(separator.join(grid.row(row)).strip(separator))


def _header_note(grid: Grid, header: list[int]) -> str:
    if not header:
        return "There is no header, so columns go by position."
    word = grid.origin.row_word + "s" * (len(header) > 1)
    return f"The header is on {word} {listed(grid.lines[header])}."


def _skipped(grid: Grid, rows: np.ndarray, where: str) -> list[str]:
    if len(rows) == 0:
        return []
    word = grid.origin.row_word
    shown = listed(rows, 3, lambda row: f"{word} {grid.lines[row]} ({_shown(grid, row)})")
    return [f"Skipped {counted(len(rows), word)} {where}: {shown}."]
