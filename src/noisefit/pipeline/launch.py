"""Snakemake as `noisefit run` starts it: python -m noisefit.pipeline.launch ARGUMENTS."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from noisefit.core.errors import InputError
from noisefit.core.process import tune_process
from noisefit.pipeline.locations import WORKFLOW_ROOT

_SETTINGS = "NOISEFIT_GIVEN_SETTINGS"
# As in profiles/default, whose whole list --resources would replace.
_LIMITS = ["gpu_jobs=2", "lanes=1"]


def parsed_settings(words: list[str], files: list[str]) -> tuple[dict[str, Any], list[Path]]:
    """The arguments of --config and --configfile. Snakemake answers slips with a traceback."""
    from snakemake.cli import parse_config

    for word in words:
        if "=" not in word:
            raise InputError(f"--config takes KEY=VALUE, not {word!r}. Names go before --config.")
    for file in files:
        if not Path(file).exists():
            raise InputError(f"There is no config file {file}. Names go before --configfile.")
    try:
        return parse_config(words), [Path(file).absolute() for file in files]
    except ValueError as error:
        raise InputError(f"--config {' '.join(words)}: {error}") from None


def given_settings() -> tuple[dict[str, Any], list[Path]]:
    """Those that `without_settings` took from the command."""
    values, files = json.loads(os.environ.get(_SETTINGS, "[{}, []]"))
    return values, list(map(Path, files))


def without_settings(arguments: list[str]) -> list[str]:
    """Snakemake would pass these to a cluster's jobs through a shell, to be read again there."""
    parser = argparse.ArgumentParser(prog="noisefit run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[])
    given, others = parser.parse_known_args(arguments)
    os.environ[_SETTINGS] = json.dumps(parsed_settings(given.config, given.configfile), default=str)
    return others


def with_default_limits(arguments: list[str]) -> list[str]:
    """Of two equal names, Snakemake takes the later, which is the user's."""
    return [w for word in arguments for w in [word, *_LIMITS * (word in ("--resources", "--res"))]]


def with_shipped_profiles(arguments: list[str]) -> list[str]:
    """`--profile slurm` means ours, unless the user has a profile of that name."""
    from snakemake.cli import get_profile_dir

    def resolved(previous: str, argument: str) -> str:
        option = "--profile=" if argument.startswith("--profile=") else ""
        name = argument.removeprefix(option)
        if not option and previous != "--profile":
            return argument
        shipped = WORKFLOW_ROOT / "profiles" / name.removeprefix("profiles/")
        return f"{option}{shipped}" if shipped.is_dir() and not get_profile_dir(name) else argument

    return list(map(resolved, ["", *arguments], arguments))


if __name__ == "__main__":
    tune_process()
    from snakemake.cli import main

    try:
        options = with_shipped_profiles(with_default_limits(without_settings(sys.argv[1:])))
    except InputError as error:
        print(f"noisefit: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    sys.argv = ["snakemake", "-s", str(WORKFLOW_ROOT / "Snakefile"), *options]
    main()
