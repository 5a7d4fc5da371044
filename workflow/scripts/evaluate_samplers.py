from noisefit.pipeline.job import running
from noisefit.studies.samplers import sampler_errors

with running() as job:
    job.save(errors=sampler_errors(**job.settings))
