from noisefit.pipeline.job import running
from noisefit.studies.sample_paths import fbm_paths, mbm_paths

with running() as job:
    job.save(fbm=fbm_paths(**job.settings), mbm=mbm_paths(**job.settings))
