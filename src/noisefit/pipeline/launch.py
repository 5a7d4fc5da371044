"""Snakemake as `noisefit run` starts it: python -m noisefit.pipeline.launch ARGUMENTS."""

import atexit
import gc
import sys

from noisefit.pipeline.locations import WORKFLOW_ROOT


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
    # Searching the imports' long-lived objects for cycles would take a fifth of an idle run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    from snakemake.cli import main

    snakefile = str(WORKFLOW_ROOT / "Snakefile")
    sys.argv = ["snakemake", "-s", snakefile, *with_shipped_profiles(sys.argv[1:])]
    main()
