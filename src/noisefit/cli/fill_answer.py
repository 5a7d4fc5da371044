"""The work of `noisefit fill`, and its answer in words, JSON and files."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from noisefit.cli.options import open_input, read_input, row_options
from noisefit.cli.output import (
    Answer,
    many_answers,
    output_paths,
    refuse_for_many,
    with_plain_times,
    written,
)
from noisefit.core.answers import Section
from noisefit.core.checks import whole_number
from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted
from noisefit.data.groups import for_each
from noisefit.data.reading.account import Reading
from noisefit.data.stored import save_json, save_table
from noisefit.surrogates.columns import ByColumn
from noisefit.surrogates.fill import fill_gaps
from noisefit.surrogates.filled import FilledSeries, refuse_too_many_paths

_SUMMARIES = ("fill_summary.csv", "fill_summary.json")
_FILES = ("fill_table.csv", "fill.csv", "fill.json", "fill.png", "fill_samples.csv", *_SUMMARIES)
_SETTINGS = ("model", "step", "ahead", "spacing", "period", "longest_gap", "outliers")
_MOST_CANDIDATES = 60
_FLAG = r"(?<![a-z])(qc|qa|qf|flags?|codes?|status)(?![a-z])"


def answer(options: argparse.Namespace) -> Answer:
    seed = whole_number("seed", options.seed, least=0)
    if whole_number("samples", options.samples, least=0) and not options.out:
        raise InputError("`samples` writes a file, so it needs `out`.")
    paths = output_paths(options.out, _FILES, options.file) if options.out else {}
    reading, predictors, candidates = _read(options)
    settings = {name: getattr(options, name) for name in _SETTINGS}
    for name in ("minimum", "maximum", "circular"):
        settings[name] = _by_column(name, getattr(options, name), reading.table.columns)
    settings |= {"seed": seed, "missing": "none", "check": not options.no_check}
    width = reading.table.shape[1]

    def fill(both: pd.DataFrame) -> FilledSeries:
        values = both.iloc[:, :width] if width > 1 else both.iloc[:, 0]
        helpers = None if predictors is None else both.iloc[:, width:]
        return fill_gaps(values, predictors=helpers, candidates=candidates, **settings)

    both = reading.table if predictors is None else pd.concat([reading.table, predictors], axis=1)
    if reading.by:
        refuse_for_many(options, "samples")
        answers = for_each(both, fill, together=True)
        if paths and answers.results:
            tables = {group: _long(one) for group, one in answers.results.items()}
            long = pd.concat(tables, names=[reading.by]).reset_index(level=0, allow_duplicates=True)
            save_table(long, paths["fill.csv"])
            means = {group: pd.DataFrame(one.imputed) for group, one in answers.results.items()}
            reading.write(paths["fill_table.csv"], pd.concat(means))
        return many_answers(options, reading, answers, paths, "fill_summary", keep=_FILES[:2])

    refuse_too_many_paths(options.samples, reading.table.size)
    filled = fill(both)
    refuse_too_many_paths(options.samples, filled.series.size)
    result = {
        "model": options.model,
        "seed": seed,
        "rows": len(filled.series),
        "filled": filled.row()["filled"],
        **filled.counts,
        "held_out": _plain(filled.checks),
        "notes": list(filled.notes),
        "file": reading.summary(),
    }
    if paths:
        _write(paths, result, reading, filled, options.samples)
    if options.json:
        table = with_plain_times(_long(filled))
        return result | {
            "table": table.astype(object).where(table.notna(), None).to_dict("records")
        }
    return [
        Section("How the file was read", reading.describe()),
        *filled.sections(),
        written(paths),
    ]


def _read(options: argparse.Namespace) -> tuple[Reading, pd.DataFrame | None, pd.DataFrame | None]:
    """The columns to fill, those that help, and those that might."""
    if options.all and options.column:
        raise InputError("`all` takes every column of numbers, so leave `column` out.")
    file = open_input(options)
    reading = read_input(options, file=file, every=options.all)
    flags = [name for name in reading.table if options.all and _is_flag(name, reading.table[name])]
    if 0 < len(flags) < reading.table.shape[1]:
        reading = read_input(options, [name for name in reading.table if name not in flags], file)
        note = (
            f"Flags and codes stay as they are: {listed(flags, show=quoted)}. To fill one, name it "
            "as a `column`."
        )
        reading = replace(reading, notes=(*reading.notes, note))
    if options.using:
        predictors = reading.predictors(options.using)
        own = [name for name in reading.table if name not in predictors]
        if len(own) < reading.table.shape[1]:
            if not (options.all and own):
                twice = next(name for name in predictors if name in reading.table)
                raise InputError(f"{quoted(twice)} is to be filled, so `using` cannot name it too.")
            reading = replace(read_input(options, own, file), notes=reading.notes)
        return reading, reading.predictors(options.using), None
    if reading.is_many or options.no_check or options.model != "auto" or not options.column:
        return reading, None, None
    others = [
        name for name in file.value_columns(**row_options(options)) if name not in reading.table
    ]
    try:
        return reading, None, reading.predictors(others[:_MOST_CANDIDATES]) if others else None
    except InputError:  # A fault in a column that nobody asked for must not stop the fill.
        return reading, None, None


def _is_flag(name: str, column: pd.Series) -> bool:
    """A filled flag would vouch for a reading that was never taken."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(re.search(_FLAG, words) and (column.dropna() % 1 == 0).all())


def _by_column(option: str, given: Sequence[str] | None, columns: pd.Index) -> ByColumn:
    """VALUE holds for all columns, and NAME=VALUE for one."""
    values: dict[Any, float] = {}
    for text in given or ():
        name, _, value = text.rpartition("=")
        lifted = {"minimum": "-inf", "maximum": "inf", "circular": "0"}[option]
        try:
            values[name] = float(lifted if value == "none" else value)
        except ValueError:
            raise InputError(
                f"`{option}` takes a number, none or NAME=NUMBER, not {quoted(text)}."
            ) from None
    common = values.pop("", None)
    if not values or common is None:
        return values or common
    return dict.fromkeys(columns, common) | values


def _long(filled: FilledSeries) -> pd.DataFrame:
    """A row for each time, or for each column and time."""
    table = filled.table.rename_axis("time")
    if filled.is_table:
        parts = {name: table.xs(name, axis=1, level=1) for name in filled.series}
        table = pd.concat(parts, names=["column"])
    return table.reset_index()


def _plain(checks: dict[Any, Any]) -> dict[str, Any]:
    return {k: _plain(v) if isinstance(v, dict) else v and asdict(v) for k, v in checks.items()}


def _write(
    paths: dict[str, Path],
    result: dict[str, Any],
    reading: Reading,
    filled: FilledSeries,
    samples: int,
) -> None:
    from noisefit.reporting.plot import plot
    from noisefit.reporting.style import house_style, save_figure

    # Earlier ones would pass for this run's.
    for name in _SUMMARIES if samples else (*_SUMMARIES, "fill_samples.csv"):
        paths.pop(name).unlink(missing_ok=True)
    reading.write(paths["fill_table.csv"], filled.imputed)
    save_table(table := _long(filled), paths["fill.csv"])
    if samples:
        drawn = pd.DataFrame(
            filled.sample(samples).T.reshape(-1, samples), columns=range(1, samples + 1)
        )
        keys = table[["column", "time"] if filled.is_table else ["time"]]
        save_table(keys.join(drawn.add_prefix("path_")), paths["fill_samples.csv"])
    with house_style():
        save_figure(plot(filled), paths["fill.png"])
    save_json(result, paths["fill.json"])
