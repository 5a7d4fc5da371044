from noisefit.pipeline.job import running
from noisefit.studies.volatility import measure_volatility

with running() as job:
    job.save(**measure_volatility(job.load("series"), **job.settings)._asdict())
