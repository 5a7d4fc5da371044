from noisefit.data.reader import read_file
from noisefit.pipeline.datasets import READER_OPTIONS
from noisefit.pipeline.job import running
from noisefit.pipeline.preparation import about_series, within_dates

with running() as job:
    dataset = job.settings["dataset"]
    options = {key: dataset[key] for key in READER_OPTIONS if key in dataset}
    reading = read_file(dataset["path"], **options)
    series = within_dates(reading.series, dataset)
    job.save(data=series, about=about_series(series, dataset, reading.describe()))
