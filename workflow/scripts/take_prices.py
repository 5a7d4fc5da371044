from noisefit.pipeline.job import running
from noisefit.pipeline.preparation import about_series

with running() as job:
    series = job.load("download")
    job.save(data=series, about=about_series(series, job.settings["dataset"]))
