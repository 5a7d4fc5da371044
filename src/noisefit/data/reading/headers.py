"""Naming columns from the rows above a table."""

from collections import Counter
from itertools import compress

import numpy as np

from noisefit.data.reading import names
from noisefit.data.reading.cells import Kind, is_datum
from noisefit.data.reading.grid import Grid

_MOST_HEADER_ROWS = 4


def header_rows(grid: Grid, above: np.ndarray, body_start: int, width: int) -> list[int]:
    """Those of the filled rows `above` the body that name its columns; the rest are titles."""
    rows: list[int] = []
    for row in above[::-1][:_MOST_HEADER_ROWS].tolist():
        kinds = grid.row_kinds(row)
        named = any(np.count_nonzero(grid.row_kinds(lower)) > 1 for lower in rows)
        # A lone first cell is a title, unless it is the last row of a stack: "Date,,,".
        lone = width > 1 and not kinds[1:].any()
        if not rows:
            detail = row + 1 < body_start and is_datum(kinds).any()  # As in "Rows,300".
            if (lone or detail) and len(kinds) < width:
                break
            # Any sentence falls into cells at its spaces.
            if grid.origin.separator == " " and len(kinds) != width:
                break
        elif (
            rows[0] != row + 1
            or lone
            or len(kinds) != grid.widths[rows[0]]
            or (named and (is_datum(kinds).any() or grid.row(row)[0].endswith(":")))
            or (width == 1 and not _is_unit(grid.row(rows[0])[0]))
        ):
            break
        rows.insert(0, row)
    return rows


def column_names(grid: Grid, rows: list[int], width: int) -> list[tuple[str, tuple[str, ...]]]:
    """For each column, its header and its cells in all the header `rows`."""
    if not rows:
        return [("", ())] * width
    stack = [(grid.row(row) + [""] * width)[:width] for row in rows]
    for cells in stack:
        cells[0] = cells[0].removeprefix("# ")
    main = max(stack, key=_naming_power)
    spread = [*map(_unmerged, stack[:-1]), stack[-1]]
    uses = Counter(names.folded(header) for header in main)
    result = []
    for position, header in enumerate(main):
        parts = tuple(cells[position] for cells in stack if cells[position])
        if not header:
            header = parts[-1] if parts else ""
        elif uses[names.folded(header)] > 1:
            header = " ".join(cells[position] for cells in spread if cells[position])
        result.append((header, (*parts, " ".join(parts)) if parts else ()))
    return result


def is_numbered_header(grid: Grid, row: int) -> bool:
    """Whether the row names its columns by counting: pandas' ",0,1" or "2001,2002,2003"."""
    cells = grid.row(row)
    if len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]:
        return True
    if row + 1 == len(grid.widths):
        return False
    this, below = (
        list(compress(grid.row(index), grid.row_kinds(index) == Kind.NUMBER))
        for index in (row, row + 1)
    )
    return (
        len(this) > 2
        and all(cell.isdecimal() and len(cell) < 9 for cell in this)
        and bool((np.diff([int(cell) for cell in this]) == 1).all())
        and not any(cell.isdecimal() for cell in below)
    )


def _unmerged(cells: list[str]) -> list[str]:
    """A merged cell above several columns is saved as its text followed by empty cells."""
    spread = cells[:1]
    for cell in cells[1:]:
        spread.append(cell or spread[-1])
    return spread


def _is_unit(cell: str) -> bool:
    return cell.startswith(("(", "["))


def _naming_power(cells: list[str]) -> tuple[int, bool]:
    distinct = {cell for cell in cells if cell and not _is_unit(cell)}
    return len(distinct), any(names.is_named(cell, names.TIME) for cell in distinct)
