"""What every rule runs: its function in the file of scripts that `plan.rule` named."""

from noisefit.core.process import tune_process

tune_process()

from noisefit.pipeline.job import run_for  # noqa: E402

run_for(snakemake)  # noqa: F821
