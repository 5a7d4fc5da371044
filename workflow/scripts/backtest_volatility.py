from noisefit.pipeline.job import running
from noisefit.studies.volatility import backtest_series

with running() as job:
    job.save(**backtest_series(job.load("series"), **job.settings)._asdict())
