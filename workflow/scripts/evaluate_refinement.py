from noisefit.pipeline.job import running
from noisefit.studies.samplers import refinement_errors

with running() as job:
    job.save(errors=refinement_errors(**job.settings))
