from noisefit.pipeline.job import running
from noisefit.studies.heston_calibration import summarise_ranks

with running() as job:
    ranks = job.load_together("ranks")
    job.save(ranks=ranks, coverage=summarise_ranks(ranks))
