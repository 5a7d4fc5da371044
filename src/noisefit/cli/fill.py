"""`noisefit fill`: what lay in the gaps of a series, and what may follow it."""

import argparse
from typing import Any

from noisefit.cli.options import add_command, add_file_options, add_out_option, add_spacing_option
from noisefit.cli.output import Answer


def register(commands: Any) -> None:
    examples = [
        "noisefit fill flow.csv --out filled                 # empty cells",
        "noisefit fill sensor.csv --step 5min --out filled   # absent rows too",
        "noisefit fill sales.xlsx --ahead 12 --samples 100 --out forecast",
    ]
    summary = "Fill the gaps of a series with 95% intervals, and test them on its own values."
    parser = add_command(commands, "fill", summary, examples, execute)
    add_file_options(parser)
    add_out_option(parser)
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
        default="kernel_average",
        help="kernel_average (default), bridge, gp, dbpt or another name, or an import path such "
        "as my_file:MyModel",
    )
    for name, beyond, default in (("--minimum", "below", "-inf"), ("--maximum", "above", "inf")):
        explanation = f"fill with nothing {beyond} this"
        parser.add_argument(name, metavar="VALUE", type=float, default=default, help=explanation)
    parser.add_argument("--seed", type=int, default=0, help="of paths and held-out points (0)")
    add_spacing_option(parser)
    parser.add_argument(
        "--outliers",
        choices=["drop", "keep"],
        default="drop",
        help="fit without wild values such as -999 (default), or with them. Both keep their rows.",
    )
    parser.add_argument(
        "--no-check", action="store_true", help="skip the held-out check, which refits the model"
    )


def execute(options: argparse.Namespace) -> Answer:
    from noisefit.cli.fill_answer import answer

    return answer(options)
