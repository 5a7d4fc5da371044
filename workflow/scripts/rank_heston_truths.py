from noisefit.pipeline.job import running
from noisefit.studies.heston_calibration import calibration_ranks

with running() as job:
    job.save(ranks=calibration_ranks(**job.settings))
