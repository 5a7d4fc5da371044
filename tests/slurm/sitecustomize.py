"""Makes the submitting Snakemake ask SLURM for news every second.

The plugin waits ten seconds longer after each quiet check, and has no setting for that.
"""

import sys

if {"noisefit.pipeline.launch", "--profile"} <= set(sys.orig_argv):
    import asyncio

    from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

    RemoteExecutor.sleep = lambda self: asyncio.sleep(1)
