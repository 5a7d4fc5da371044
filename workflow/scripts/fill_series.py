from noisefit.pipeline.job import running
from noisefit.studies.gap_filling import fill_own_series

with running() as job:
    filling = fill_own_series(job.load("series"), **job.settings)
    job.save(spreadsheet=filling.table, **filling._asdict())
