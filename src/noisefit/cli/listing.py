"""`noisefit list`: the studies and figures that can be built, and the runs in this folder."""

import argparse
from typing import Any

from noisefit.cli.options import add_command


def register(commands: Any) -> None:
    examples = ["noisefit list", "noisefit list --configfile results/paper/config.yaml"]
    summary = "List the report's studies and figures, and the runs in this folder."
    parser = add_command(commands, "list", summary, examples, execute)
    parser.add_argument("--configfile", nargs="+", metavar="FILE", help="as for noisefit run")
    parser.add_argument("--config", nargs="+", metavar="KEY=VALUE", help="as for noisefit run")
    parser.add_argument("--json", action="store_true", help="print only JSON")


def execute(options: argparse.Namespace) -> None:
    from noisefit.pipeline.catalogue import print_catalogue
    from noisefit.pipeline.config import load_config
    from noisefit.pipeline.launch import parsed_settings
    from noisefit.pipeline.plan import whole_plan

    given = parsed_settings(options.config or [], options.configfile or [])
    print_catalogue(whole_plan(load_config(*given)), options.json)
