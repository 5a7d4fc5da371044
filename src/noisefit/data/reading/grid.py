"""Rows of cells as they stand in a text file or a sheet, before any is called a header."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa

from noisefit.data.reading.cells import classify, tidy
from noisefit.data.reading.source import check_size

_ROWS_AT_A_TIME = 2**14


@dataclass(frozen=True)
class Origin:
    """Where a table came from. `description` is a sentence for the user."""

    format: str
    description: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None

    @property
    def advice(self) -> str:
        """For errors that a wrong guess about the format could have caused."""
        advice = f"The file was read as {self.description[0].lower()}{self.description[1:-1]}"
        if self.encoding:
            return f"{advice}; `encoding` and `separator` change that."
        return f"{advice}; `sheet` changes that." if self.sheet else f"{advice}."

    @property
    def row_word(self) -> str:
        return "line" if self.format == "text" else "row"


@dataclass
class Grid:
    """Rows of unequal length, stored end to end."""

    cells: pa.Array
    widths: np.ndarray
    lines: np.ndarray
    origin: Origin
    # True where the file stores a number as such, so that its decimal mark is not in doubt.
    typed: np.ndarray

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def kinds(self) -> np.ndarray:
        return classify(self.cells)

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def row_kinds(self, index: int) -> np.ndarray:
        return self.kinds[self.starts[index] : self.starts[index] + self.widths[index]]

    def column_kinds(self, position: int) -> np.ndarray:
        """The kinds down one column, EMPTY in rows that stop short of it."""
        reached = self.widths > position
        return np.where(reached, self.kinds[(self.starts + position) * reached], 0)

    def rows_with(self, cell_mask: np.ndarray) -> np.ndarray:
        return np.logical_or.reduceat(cell_mask, self.starts)


def collect(numbered_rows: Iterable[tuple[int, list[str]]], origin: Origin) -> Grid:
    """Pack (line, cells) pairs in batches, so that few Python strings live at once.

    There must be a row, and every row must have a cell.
    """
    rows = iter(numbered_rows)
    cells, widths, lines = [], [], []
    count = 0
    while batch := list(islice(rows, _ROWS_AT_A_TIME)):
        cells.append(tidy(pa.array([cell for _, row in batch for cell in row], pa.large_string())))
        widths.append(np.array([len(row) for _, row in batch]))
        lines.append(np.array([line for line, _ in batch], dtype=np.int32))
        count += len(cells[-1])
        check_size(0, count)
    untyped = np.zeros(count, dtype=bool)
    return Grid(
        pa.concat_arrays(cells), np.concatenate(widths), np.concatenate(lines), origin, untyped
    )
