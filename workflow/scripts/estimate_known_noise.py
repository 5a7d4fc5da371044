from noisefit.pipeline.job import running
from noisefit.studies.estimators import estimate_all

with running() as job:
    job.save(estimates=estimate_all(job.load("noise")))
