"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from noisefit.cli.output import Answer

if TYPE_CHECKING:
    from noisefit.data.reader import Reading


def add_command(
    commands: Any,
    name: str,
    summary: str,
    examples: list[str],
    execute: Callable[[argparse.Namespace], Answer | None] | None,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary.replace("%", "%%"),
        description=summary,
        epilog="examples:\n" + "\n".join(f"  {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(execute=execute)
    return parser


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, xlsx or Parquet; - reads standard input"
    )
    parser.add_argument("--column", help="the values: a header, or a position counted from 1")
    parser.add_argument("--time", help="the times: a header, a position, or none")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    rare = parser.add_argument_group("needed only if a message asks for them")
    rare.add_argument("--encoding", help="such as utf-8, cp1252 or gbk")
    rare.add_argument("--separator", help="one character, tab, space or none")
    rare.add_argument("--decimal", metavar="MARK", help="the decimal mark: . or ,")
    rare.add_argument("--date-order", choices=["dmy", "mdy", "ymd"], help="for dates like 01/02/24")
    rare.add_argument("--sheet", help="a workbook's sheet, by name or position")


def add_out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, help="write tables and a plot there")


def add_spacing_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--spacing",
        choices=["time", "rows"],
        default="time",
        help="place rows by their times (default), or take them as evenly spaced",
    )


def add_outliers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--outliers",
        choices=["ask", "keep", "drop"],
        default="ask",
        help="what to do if a few wild values would decide the result (default: stop and ask)",
    )


def read_input(options: argparse.Namespace) -> "Reading":
    from noisefit.data.reader import read_file

    names = ("column", "time", "encoding", "separator", "decimal", "date_order", "sheet")
    return read_file(options.file, **{name: getattr(options, name) for name in names})
