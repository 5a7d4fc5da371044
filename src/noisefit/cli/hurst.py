"""`noisefit hurst`: how rough a series is."""

import argparse
from typing import Any

from noisefit.cli.options import (
    add_command,
    add_file_options,
    add_out_option,
    add_outliers_option,
    add_spacing_option,
)
from noisefit.cli.output import Answer

METHODS = ("bayes", "exact", "whittle", "moments", "ratio", "dfa", "rs")


def register(commands: Any) -> None:
    examples = [
        "noisefit hurst prices.csv --column Close",
        "noisefit hurst flow.xlsx --kind noise --compare --over-time --out results",
    ]
    summary = "Estimate the Hurst exponent H of a series, with a 95% interval."
    parser = add_command(commands, "hurst", summary, examples, execute)
    add_file_options(parser)
    add_out_option(parser)
    parser.add_argument(
        "--kind",
        choices=["noise", "path", "prices"],
        help="returns or values about a fixed level; their running total; or prices, whose "
        "logarithm is taken (default: detected, if the data leave no doubt)",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        default=METHODS[0],
        help="default: bayes, the posterior median under the exact likelihood",
    )
    parser.add_argument("--compare", action="store_true", help="show all methods side by side")
    parser.add_argument("--over-time", action="store_true", help="show how H changes over time")
    add_spacing_option(parser)
    add_outliers_option(parser)


def execute(options: argparse.Namespace) -> Answer:
    from noisefit.cli.hurst_answer import answer

    return answer(options)
