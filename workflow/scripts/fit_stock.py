from noisefit.pipeline.job import running
from noisefit.studies.stocks.fits import fit_stock

with running() as job:
    where = {"device": job.device, "checkpoint": job.checkpoint}
    job.save(**fit_stock(job.load("series"), **job.settings, **where)._asdict())
