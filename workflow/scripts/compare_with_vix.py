from noisefit.pipeline.job import running
from noisefit.studies.volatility import beside_vix

with running() as job:
    job.save(table=beside_vix(job.load("path"), job.load("vix")))
