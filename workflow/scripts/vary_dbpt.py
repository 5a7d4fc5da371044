from noisefit.pipeline.job import running
from noisefit.studies.dbpt_variants import vary_dbpt

with running() as job:
    job.save(**vary_dbpt(**job.settings)._asdict())
