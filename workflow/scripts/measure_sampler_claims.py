from noisefit.pipeline.job import running
from noisefit.studies.samplers import sampler_evidence

with running() as job:
    job.save(evidence=sampler_evidence())
