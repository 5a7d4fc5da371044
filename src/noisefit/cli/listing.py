"""`noisefit list`: the studies and figures that can be built, and the runs in this folder."""

import argparse
from typing import Any

from noisefit.cli.options import add_command
from noisefit.cli.run import start_snakemake


def register(commands: Any) -> None:
    examples = ["noisefit list", "noisefit list --configfile results/paper/config.yaml"]
    summary = "List the report's studies and figures, and the runs in this folder."
    parser = add_command(commands, "list", summary, examples, execute)
    parser.add_argument("--configfile", nargs="+", metavar="FILE", help="as for noisefit run")
    parser.add_argument("--config", nargs="+", metavar="KEY=VALUE", help="as for noisefit run")
    parser.add_argument("--json", action="store_true", help="print only JSON")


def execute(options: argparse.Namespace) -> None:
    arguments = ["--dry-run", "--quiet", "all", "--workflow-profile", "none"]
    for name in ("configfile", "config"):
        if values := getattr(options, name):
            arguments += [f"--{name}", *values]
    start_snakemake(arguments, task="list as JSON" if options.json else "list")
