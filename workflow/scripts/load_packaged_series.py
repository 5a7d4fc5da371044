from noisefit.data.packaged import PACKAGED_SERIES
from noisefit.pipeline.job import running
from noisefit.pipeline.preparation import about_series, within_dates

with running() as job:
    dataset = job.settings["dataset"]
    series = within_dates(PACKAGED_SERIES[dataset["package"]](), dataset)
    job.save(data=series, about=about_series(series, dataset))
