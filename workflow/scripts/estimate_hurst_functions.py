from noisefit.pipeline.job import running
from noisefit.studies.hurst_function import recover_function

with running() as job:
    job.save(curves=recover_function(job.wildcards.shape, **job.settings))
