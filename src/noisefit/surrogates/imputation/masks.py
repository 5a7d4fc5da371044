"""Gaps as runs of cells, and masks that hide observed cells in a table's own pattern."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from noisefit.core.arrays import Integers

Mask = NDArray[np.bool_]

HIDDEN_SHARE = 0.16
_LONGEST_SHARE = 0.1  # of the rows


class Runs(NamedTuple):
    """Stretches of True down the columns of a mask, column by column."""

    column: Integers
    start: Integers
    length: Integers

    @classmethod
    def of(cls, mask: Mask) -> Self:
        column, edges = np.nonzero(np.diff(mask.T.astype(np.int8), prepend=0, append=0))
        return cls(column[::2], edges[::2], edges[1::2] - edges[::2])

    def labels(self, mask: Mask) -> Integers:
        """The run of each True cell, row by row."""
        table = np.zeros(mask.shape[::-1], dtype=np.int64)
        table[mask.T] = np.repeat(np.arange(len(self.length)), self.length)
        return table.T[mask]


def like_own_gaps(missing: Mask, targets: Mask, rng: np.random.Generator) -> Iterator[Mask]:
    """Endless masks that each hide about a sixth of the observed cells of the `targets` columns.

    They are the table's own gaps, moved in time, so columns that fail together are hidden together.
    Successive masks take even steps around the table, and so overlap little.
    """
    rows, runs = len(missing), Runs.of(missing)
    # The first half of a gap is the nearest thing to a forecast.
    open_ended = (runs.start == 0) | (runs.start + runs.length == rows)
    usable = np.count_nonzero(~missing[:, targets].all(axis=1))
    lengths = np.minimum(runs.length * (1 + open_ended), max(1, int(_LONGEST_SHARE * usable)))
    share = lengths[targets[runs.column]].sum() / (rows * np.count_nonzero(targets))
    copies = max(1, round(HIDDEN_SHARE / share + 0.4))
    together = np.unique(runs.start * (rows + 1) + runs.length, return_inverse=True)[1]
    phase = rng.random()
    while True:
        phase = (phase + (np.sqrt(5) - 1) / 2) % 1
        shifts = (phase + np.arange(copies) + 0.2 * rng.random(copies) * (copies > 1)) / copies
        kept = rng.random(together.max() + 1)[together] < 1.3 * HIDDEN_SHARE / share / copies
        starts = (runs.start[kept] + (rows * shifts[:, None]).astype(int)) % rows
        changes = np.zeros((rows + 1, missing.shape[1]), dtype=np.int32)
        np.add.at(changes, (starts, runs.column[kept]), 1)
        np.add.at(changes, (np.minimum(starts + lengths[kept], rows), runs.column[kept]), -1)
        hidden = (changes.cumsum(axis=0)[:-1] > 0) & ~missing
        # A column with few values keeps most of them.
        hidden[:, 2 * hidden.sum(axis=0) > np.sum(~missing, axis=0) - 2] = False
        yield hidden
