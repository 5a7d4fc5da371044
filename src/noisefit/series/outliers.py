"""Values that cannot belong to their series, and moves that a user should check.

An outlier is a value, or a run of them, that leaves the series in one jump and returns in another.
A crash does not return, a flood recedes by degrees, and a series that is spiky by nature has spikes
of every size. All three are kept.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from noisefit.core.arrays import Floats, Integers
from noisefit.core.checks import OUTLIERS, one_of
from noisefit.core.errors import InputError
from noisefit.core.wording import listed
from noisefit.series.prepare import Prepared
from noisefit.series.statistics import quantile, runs_of

Mask = NDArray[np.bool_]
Run = tuple[int, int]  # its first row, and the row after its last

# In typical moves, the median size of those nearby. A Gaussian's is two thirds of its sd.
THRESHOLD, JUMP = 15.0, 12.0
_ORDINARY = 4.5
_FEWEST_VALUES = 12
_WINDOW, _STRIDE = 41, 10
_SHORT_RUN, _LONGEST_RUN = 5, 0.15  # in rows, and as a share of all
_MOST_SPIKES, _MOST_ROWS = 0.02, 0.25
_TAIL = 20
_MOST_NAMED = 50
SPLITS = (1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100, 1000)


def find_outliers(
    values: Floats,
    *,
    positions: Floats | None = None,
    threshold: float = THRESHOLD,
    spiky: bool = True,
    at_end: bool = False,
) -> Mask:
    """Flags for one column in order of time, with NaN where a value is missing.

    Parameters
    ----------
    positions
        Each row's time in steps, if the rows are not one step apart. A gap allows a larger move.
    threshold
        How far, in typical moves, an outlier lies from the values on both sides.
    spiky
        Whether spikes may be the series' nature, as in rain or traffic. Log prices have none.
    at_end
        Also flags last values that have jumped twice as far. They may instead be a new level.
    """
    flags = np.zeros(len(values), dtype=bool)
    rows, moves, typical = _moves(values, positions, threshold)
    if typical is None:
        return flags
    sizes = np.abs(moves) / typical
    observed, bar = values[rows], threshold
    runs = list(_excursions(observed, np.flatnonzero(sizes > bar / 2), typical, bar))
    if spiky:
        for first, stop in runs:  # a run in the wrong unit has large moves of its own
            sizes[first : stop - 1] = 0
        bar = max(bar, _largest_natural_spike(moves, sizes, threshold))
        runs = [run for run in runs if _is_apart(observed, *run, typical, bar)]
        if _are_habitual(runs, len(rows)):
            return flags
        runs = _unlike_the_rest(runs, observed, np.where(sizes > threshold / 2, np.abs(moves), 0))
    if start := _stray_start(observed, typical, bar, runs[0][0] if runs else len(rows)):
        runs.append((0, start))
    rest = len(rows) - max((stop for _, stop in runs), default=0)
    if at_end and (end := _stray_start(observed[::-1], typical[::-1], 2 * bar, rest)):
        runs.append((len(rows) - end, len(rows)))
    for first, stop in runs:
        flags[rows[first:stop]] = True
    return flags & (flags.sum() <= _MOST_ROWS * len(rows))


def find_jumps(
    values: Floats, *, positions: Floats | None = None, threshold: float = JUMP
) -> Integers:
    """The rows reached by a move of more than `threshold` typical ones: crashes, splits, errors."""
    rows, moves, typical = _moves(values, positions, threshold)
    return rows[:0] if typical is None else rows[1:][np.abs(moves) > threshold * typical]


def outliers_of(
    prepared: Prepared, *, log: bool = False, spiky: bool | None = None, at_end: bool = False
) -> Mask:
    """Flags like `prepared.values`. With `log` ratios count, as of prices unless `spiky` is set."""
    flags = np.zeros(prepared.values.shape, dtype=bool)
    for place, column in enumerate(prepared.values.T):
        values = _logs(column) if log else column
        if _moves(values, None, THRESHOLD)[2] is None:
            continue  # most series stop here, before their calendar has to be learnt
        # By the column's own rows, so that neither empty rows nor other columns matter.
        own = prepared.column(place).masked(np.isnan(values)).observed()
        found = find_outliers(
            _logs(own.values[:, 0]) if log else own.values[:, 0],
            positions=own.calendar.positions,
            spiky=not log if spiky is None else spiky,
            at_end=at_end,
        )
        flags[prepared.rows[(own.rows >= 0) & found[own.rows]], place] = True
    return flags


def screen(
    prepared: Prepared, outliers: str = "ask", *, log: bool = False, at_end: bool = False
) -> Prepared:
    """Apply a user's choice: "drop" outliers with a note, "keep" them, or "ask" by raising."""
    one_of("outliers", outliers, OUTLIERS)
    if outliers == "keep" or not (flags := outliers_of(prepared, log=log, at_end=at_end)).any():
        return prepared
    return prepared.masked(flags, ask_or_note(outliers, flags, name_rows(prepared, flags)))


def ask_or_note(outliers: str, flags: Mask, named: str) -> str:
    """The note that the flagged values were dropped. Under "ask" it raises instead."""
    if outliers == "ask":
        raise InputError(
            f"Some values lie far from those on both sides: {named}. Set `outliers` to drop if "
            "they are errors, or to keep if they are real."
        )
    return f"Outliers ({flags.sum():,}) were left out: {named}."


def name_rows(prepared: Prepared, flags: Mask) -> str:
    """Each flagged value or run, such as "-40 at 2024-01-31 and 3 values from ... to ..."."""
    names = []
    for place, flagged in enumerate(flags.reshape(len(flags), -1).T):
        rows = np.flatnonzero(~np.isnan(prepared.values[:, place]) | flagged)
        names += [(place, rows[a:b]) for a, b in zip(*runs_of(flagged[rows]), strict=True)]
    return listed(names, _MOST_NAMED, lambda run: _name_run(prepared, *run))


def describe_jumps(prepared: Prepared, *, threshold: float = JUMP) -> list[str]:
    """For each column of prices that has suspect moves, a sentence that names them all."""
    notes = []
    for place in range(len(prepared.columns)):
        own = prepared.column(place).observed()
        prices = own.values[:, 0]
        jumps = find_jumps(_logs(prices), positions=own.calendar.positions, threshold=threshold)
        named = [_name_move(prices[row] / prices[row - 1], own.when(row)) for row in jumps]
        if named:
            notes.append(
                f"Moves{prepared.whose(place)} far beyond those around them were kept as real: "
                f"{listed(named, _MOST_NAMED)}. If one is a split or an error, correct the prices."
            )
    return notes


def _name_run(prepared: Prepared, column: int, rows: Integers) -> str:
    values, whose = prepared.values[rows, column], prepared.whose(column)
    if len(rows) <= 3:
        return ", ".join(
            f"{v:g}{whose} at {prepared.when(r)}" for v, r in zip(values, rows, strict=True)
        )
    return (
        f"{len(rows):,} values{whose} near {np.median(values):g} from {prepared.when(rows[0])} to "
        f"{prepared.when(rows[-1])}"
    )


def _name_move(ratio: float, when: str) -> str:
    size = max(ratio, 1 / ratio)
    split = min(SPLITS, key=lambda factor: abs(np.log(size / factor)))
    if abs(size / split - 1) > 0.04:
        return f"{ratio - 1:+.1%} at {when}"
    return f"{ratio - 1:+.1%} at {when} (like {split_name(split if ratio > 1 else 1 / split)})"


def split_name(ratio: float) -> str:
    """Such as "a 3-for-2 split", from the new price over the old."""
    size = round(max(ratio, 1 / ratio), 1)
    if size >= 100:
        return "a change of unit"
    more, fewer = (round(2 * size), 2) if size % 1 else (round(size), 1)
    return f"a {more}-for-{fewer} split" if ratio < 1 else f"a {fewer}-for-{more} split"


def _logs(prices: Floats) -> Floats:
    return np.log(np.where(prices > 0, prices, np.nan))


def _moves(
    values: Floats, positions: Floats | None, threshold: float
) -> tuple[Integers, Floats, Floats | None]:
    """The observed rows, the moves between them, and the typical size of each.

    That is None if no move comes near the threshold.
    """
    rows = np.flatnonzero(~np.isnan(values))
    moves = np.diff(values[rows])
    moved = np.flatnonzero(moves)
    if len(moved) < _FEWEST_VALUES - 1:
        return rows, moves, None
    sizes = np.abs(moves[moved])
    overall = quantile(sizes, 0.5)
    if sizes.max() / threshold <= overall / 2:
        return rows, moves, None
    window = min(_WINDOW, len(sizes))
    local = np.partition(sliding_window_view(sizes, window)[::_STRIDE], window // 2)[:, window // 2]
    centres = moved[window // 2 + _STRIDE * np.arange(len(local))]
    # A calm spell does not make the series' ordinary moves suspect.
    typical = np.maximum(np.interp(np.arange(len(moves)), centres, local), overall)
    gaps = np.diff(rows if positions is None else positions[rows]).astype(float)
    return rows, moves, typical * np.sqrt(np.maximum(gaps / (quantile(gaps, 0.5) or 1), 1))


def _largest_natural_spike(moves: Floats, sizes: Floats, threshold: float) -> float:
    """How far the series' own tail of spikes may reach.

    The tail ends at the first gap in size that a power law, fitted by Hill's estimator to the
    spikes just below it, would leave less than once in a hundred series.
    """
    turns = np.sign(moves[:-1]) * np.sign(moves[1:]) < 0
    spikes = np.minimum(sizes[:-1], sizes[1:])[turns]
    logs = np.log(np.sort(spikes[spikes > 0]))
    count = min(_TAIL, len(logs) // 4)
    if count < 3:
        return 0.0
    sums = np.concatenate([[0], logs.cumsum()])
    tops = np.arange(count, len(logs))
    hill = (sums[tops + 1] - sums[tops + 1 - count]) / count - logs[tops - count]
    reach = logs[tops] + np.maximum(5 * hill, np.log(2))
    ends = np.append(logs[tops[:-1] + 1], np.inf) > np.maximum(reach, np.log(threshold))
    return float(np.exp(min(reach[ends.argmax()], 700)))


def _excursions(values: Floats, jumps: Integers, typical: Floats, bar: float) -> Iterator[Run]:
    """The runs that jump away and back."""
    longest = max(_SHORT_RUN, _LONGEST_RUN * len(values))
    back = 0
    for place, leave in enumerate(jumps):
        if leave < back:
            continue
        exits = jumps[place + 1 : place + 200]
        exits = exits[exits - leave <= longest]
        drift = _ORDINARY * typical[leave] * np.sqrt(exits - leave + 1)
        size = np.abs(values[leave + 1] - values[leave])
        returns = exits[
            np.abs(values[exits + 1] - values[leave]) < np.clip(drift, size / 30, size / 3)
        ]
        if len(returns) and _is_apart(values, leave + 1, returns[0] + 1, typical, bar):
            back = returns[0] + 1
            yield int(leave + 1), int(back)


def _is_apart(values: Floats, first: int, stop: int, typical: Floats, bar: float) -> bool:
    """Whether a run stands off from calm ground on both sides, and is no swell and ebb."""
    run, sides = values[first:stop], values[[first - 1, stop]]
    scales = typical[[first - 1, stop - 1]]
    distances = np.abs(run - sides.mean())
    # A path strays further in a long run.
    if distances.min() <= bar * scales.max() * np.sqrt(max(len(run) / _SHORT_RUN, 1)):
        return False
    grounds = values[max(first - 5, 0) : first], values[stop : stop + 5]
    for side, ground, scale in zip(sides, grounds, scales, strict=True):
        if abs(side - quantile(ground, 0.5)) > 2 * _ORDINARY * scale:
            return False
    return not _ebbs(distances)


def _ebbs(distances: Floats) -> bool:
    """Whether a run falls back by degrees from its peak, as a flood does."""
    falling = distances[distances.argmax() :]
    return bool(falling[-1] < falling[0] / 2 and np.all(np.diff(falling) < 0.1 * falling[:-1]))


def _stray_start(values: Floats, typical: Floats, bar: float, limit: int) -> int:
    """How many first values lie far from all that follow them."""
    for count in range(min(3, limit - 2), 0, -1):
        scale, ground = typical[count - 1], values[count : count + 5]
        distances = np.abs(values[:count] - values[count])
        settled = abs(values[count] - quantile(ground, 0.5)) < _ORDINARY * scale
        if settled and distances.min() > bar * scale and not _ebbs(distances):
            return count
    return 0


def _unlike_the_rest(runs: list[Run], values: Floats, jumps: Floats) -> list[Run]:
    """Less the runs that others explain: flashy floods among floods, a machine's state of on."""
    if not runs:
        return runs
    others = jumps.copy()
    for first, stop in runs:
        others[first - 1 : stop] = 0
    second_largest = np.partition(others, -2)[-2]
    heights = np.array([values[first:stop].mean() - values[first - 1] for first, stop in runs])
    lasting = np.sort(heights[[stop - first >= 3 for first, stop in runs]])
    margin = np.abs(heights) / 5
    alike = np.searchsorted(lasting, heights + margin) - np.searchsorted(lasting, heights - margin)
    explained = (np.abs(heights) < 2 * second_largest) | (alike >= 3)
    return [run for run, is_real in zip(runs, explained, strict=True) if not is_real]


def _are_habitual(runs: list[Run], rows: int) -> bool:
    """Whether such runs are so many, or so regular, that they are what the series does."""
    if len(runs) > max(3, _MOST_SPIKES * rows):
        return True
    if len(runs) < 4:
        return False
    intervals = np.diff([first for first, _ in runs]).astype(float)
    usual = quantile(intervals, 0.5)
    spans_the_series = usual * (len(runs) + 2) > rows
    return bool(spans_the_series and np.all(np.abs(intervals / usual - 1) < 0.15))
