"""`noisefit fill`: what lay in the gaps of a series or a table, and what may follow it."""

import argparse
from typing import Any

from noisefit.cli.options import add_command, add_file_options, add_out_option, add_spacing_option
from noisefit.cli.output import Answer


def register(commands: Any) -> None:
    examples = [
        "noisefit fill flow.csv --out filled                 # empty cells",
        "noisefit fill sensor.csv --step 5min --out filled   # absent rows too",
        "noisefit fill station.csv --all --out filled        # every column, jointly",
        "noisefit fill station.csv --column flow --using rain --longest-gap 2D --out filled",
        "noisefit fill sales.xlsx --ahead 12 --samples 100 --out forecast",
    ]
    summary = (
        "Fill the gaps of a series or a table with 95% intervals, and test them on its own values."
    )
    parser = add_command(commands, "fill", summary, examples, execute)
    add_file_options(parser)
    add_out_option(parser)
    parser.add_argument("--all", action="store_true", help="fill all numbers but flags, jointly")
    parser.add_argument(
        "--using",
        action="append",
        metavar="NAME",
        help="a column that helps and is not filled, of numbers or categories; may be repeated",
    )
    parser.add_argument(
        "--step",
        help="also fill absent rows, at this spacing: 5min, 1h, 1D, 1W, weekday, month, quarter, "
        "year, a number if the times are numbers, or auto",
    )
    parser.add_argument(
        "--ahead", metavar="N", type=int, default=0, help="also fill N rows after the last"
    )
    parser.add_argument(
        "--samples", metavar="N", type=int, default=0, help="write N joint sample paths to --out"
    )
    parser.add_argument(
        "--model",
        default="auto",
        help="auto (default), kernel_average, bridge, gp, dbpt or another name, or an import path "
        "such as my_file:MyModel",
    )
    parser.add_argument(
        "--period",
        action="append",
        metavar="LENGTH",
        help="a season, in rows or such as 12.42h or week; may be repeated (default: found)",
    )
    parser.add_argument(
        "--longest-gap", metavar="LENGTH", help="leave longer gaps empty: rows, or such as 6h"
    )
    by_column = {
        "--minimum": "fill with nothing below this, or none (default: 0 if no value is negative)",
        "--maximum": "fill with nothing above this, or none (default: 100 for a percentage)",
        "--circular": "the full circle of a direction, such as 360, or none",
    }
    for name, explanation in by_column.items():
        parser.add_argument(name, action="append", metavar="[NAME=]VALUE", help=explanation)
    parser.add_argument("--seed", type=int, default=0, help="of paths and held-out points (0)")
    add_spacing_option(parser)
    parser.add_argument(
        "--outliers",
        choices=["drop", "keep"],
        default="drop",
        help="fit without outliers (default), or with them. Both keep their rows.",
    )
    parser.add_argument(
        "--no-check", action="store_true", help="skip the held-out check, which refits the model"
    )


def execute(options: argparse.Namespace) -> Answer:
    from noisefit.cli.fill_answer import answer

    return answer(options)
