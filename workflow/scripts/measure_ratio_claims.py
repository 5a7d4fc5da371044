from noisefit.pipeline.job import running
from noisefit.studies.hurst_function import ratio_evidence

with running() as job:
    job.save(evidence=ratio_evidence(**job.settings))
