from noisefit.pipeline.job import running
from noisefit.studies.roughness import measure_roughness

with running() as job:
    job.save(**measure_roughness(job.load("series"), **job.settings["options"])._asdict())
