"""Comparing the tables of two runs, cell by cell as written, timings aside."""

import re

import pandas as pd

# A bare "time" and "over_time" name a series' own axis, which must repeat like any other number.
CLOCK = re.compile(r"(?<![a-z])(?:timings?|seconds|(?<=_)(?<!over_)times?|times?(?=_))(?![a-z])")
ROW_NAMES = ["id", "measure", "metric", "quantity", "score"]
DECIDED_BY_THE_CLOCK = ["rule", "verdict"]


def tables_of(run):
    """Each CSV file in tables/ and the ledger of claims, by its path within `run`."""
    files = sorted([*run.glob("tables/**/[!.]*.csv"), *run.glob("claims.csv")])
    return {str(file.relative_to(run)): without_timings(file) for file in files}


def without_timings(file):
    """The table as text, with measurements by the clock blanked. Their labels still count."""
    table = pd.read_csv(file, dtype=str, keep_default_na=False)
    timed = pd.Series(bool(CLOCK.search(file.stem)), table.index)
    for name in table.columns.intersection(ROW_NAMES):
        timed |= table[name].str.contains(CLOCK)
    for name in table:
        number = pd.to_numeric(table[name], errors="coerce").notna()
        measured = number | (name in DECIDED_BY_THE_CLOCK)
        table[name] = table[name].mask((timed & measured) | bool(CLOCK.search(name)), "")
    return table


def differences(first, second):
    """One line for each table that differs between two run folders, such as results/smoke."""
    ours, theirs = tables_of(first), tables_of(second)
    assert ours, f"{first} has no tables"
    found = [f"{name}: in one run only" for name in sorted(ours.keys() ^ theirs.keys())]
    for name in sorted(ours.keys() & theirs.keys()):
        one, other = ours[name], theirs[name]
        if list(one) != list(other) or len(one) != len(other):
            found.append(f"{name}: {len(one)} rows of {list(one)}, {len(other)} of {list(other)}")
        elif not one.equals(other):
            found.append(f"{name}:\n{one.compare(other).head(3)}")
    return found
