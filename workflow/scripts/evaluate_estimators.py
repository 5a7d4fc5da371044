from noisefit.pipeline.job import running
from noisefit.studies.estimators import score_estimates

with running() as job:
    job.save(scores=score_estimates(job.load_together("estimates")))
