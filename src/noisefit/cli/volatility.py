"""`noisefit volatility`: how volatile a price is now, and what it may lose."""

import argparse
from pathlib import Path
from typing import Any

from noisefit.cli.options import add_command, add_file_options, add_out_option, add_outliers_option
from noisefit.cli.output import Answer

METHODS = ("grid", "mclmc", "adjusted-mclmc", "nuts", "npe")


def register(commands: Any) -> None:
    examples = [
        "noisefit volatility prices.csv --column Close",
        "noisefit volatility btc.csv --days 30 --range rho -0.5 0.5 --out results",
    ]
    summary = "Fit the Heston model to prices: volatility now, a forecast, and its backtest."
    parser = add_command(commands, "volatility", summary, examples, execute)
    add_file_options(parser)
    add_out_option(parser)
    parser.add_argument(
        "--days",
        type=int,
        default=10,
        help="periods to forecast, in the file's steps (default: 10)",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        default=METHODS[0],
        help="default: grid, which is near exact and takes seconds",
    )
    parser.add_argument(
        "--flow",
        metavar="FILE",
        type=Path,
        help="for npe: a .safetensors file to reuse, or to train and save if it does not exist",
    )
    parser.add_argument(
        "--prior",
        choices=["scaled", "equity-index"],
        default="scaled",
        help="default: scaled, which suits any asset",
    )
    parser.add_argument(
        "--range",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "LOW", "HIGH"),
        help="the prior's 95%% range for mu, kappa, theta, xi, rho or v0; may be repeated",
    )
    parser.add_argument(
        "--periods-per-year", type=float, metavar="N", help="default: from the dates, else 252"
    )
    add_outliers_option(parser)
    parser.add_argument("--no-backtest", action="store_true", help="skip the backtest")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def execute(options: argparse.Namespace) -> Answer:
    from noisefit.cli.volatility_answer import answer

    return answer(options)
