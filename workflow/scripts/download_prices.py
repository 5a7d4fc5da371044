from noisefit.data.price_downloads import download_prices
from noisefit.pipeline.job import running

with running() as job:
    job.save(data=download_prices(**job.settings))
