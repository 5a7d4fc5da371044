"""Settings for a process that is noisefit's own: a command, a job or Snakemake.

The library leaves a user's process as it finds it.
"""

import atexit
import gc

_REUSED_BYTES = 30 << 20  # glibc adapts to blocks of up to 32 MiB


def tune_process() -> None:
    """Spend less on memory management. Call it before the large imports."""
    # Importing pandas or PyTorch makes up to a million objects that stay. Searching them for
    # cycles at the default threshold takes a third of the import's time, and again at the exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # glibc hands freed arrays back to the system, and the next ones fault their pages in anew.
    # Once it has seen a block of this size freed, it keeps up to twice as much for reuse.
    bytes(_REUSED_BYTES)
