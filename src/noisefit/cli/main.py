"""The `noisefit` command. Commands import their libraries only when they run."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata

from noisefit.cli import (
    fill,
    hurst,
    inpaint,
    inspect,
    listing,
    publish,
    redraw,
    run,
    simulate,
    volatility,
)
from noisefit.cli.output import print_answer, with_flags
from noisefit.core.errors import InputError
from noisefit.core.optional import what_to_install
from noisefit.core.process import tune_process

COMMANDS = (inspect, hurst, fill, inpaint, volatility, simulate, run, listing, redraw, publish)
BAD_INPUT, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="noisefit",
        description="Fit stochastic processes to one observed trajectory, and say how far to "
        "trust the fit.",
        epilog="example: noisefit hurst prices.csv --column Close",
    )
    parser.add_argument("--version", action="version", version=metadata.version("noisefit"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        tune_process()
    arguments = list(sys.argv[1:] if argv is None else argv)
    # Arrow's own allocator starts by reserving 1 GiB, which a cluster's limit counts as used.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    parser = build_parser()
    if not arguments:
        parser.print_help()
        return BAD_INPUT
    options = argparse.Namespace()
    try:
        # Everything after `run` is Snakemake's, which argparse cannot be told.
        if arguments[0] == "run" and arguments[1:] not in (["-h"], ["--help"]):
            run.start_snakemake(arguments[1:])
        options = parser.parse_args(arguments)
        with _plain_interrupts():
            answer = options.execute(options)
        if answer:
            print_answer(answer, vars(options))
        sys.stdout.flush()
    except InputError as error:
        print(f"noisefit: {with_flags(str(error), vars(options))}", file=sys.stderr)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        print(f"noisefit: {what_to_install(error)}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        print(f"noisefit: {error.strerror or error}{place}.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """End on Ctrl-C with KeyboardInterrupt, whatever the code that it lands in makes of it.

    Compiled code turns it into a SystemError, and the compiler's callbacks cannot raise at all.
    """
    interrupts: list[int] = []

    def interrupt(number: int, _: object) -> None:
        interrupts.append(number)
        sys.unraisablehook = lambda _: os._exit(INTERRUPTED)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt), sys.unraisablehook
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before[0])
        sys.unraisablehook = before[1]
        if interrupts:
            raise KeyboardInterrupt from None
