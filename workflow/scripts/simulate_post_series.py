from noisefit.pipeline.job import running
from noisefit.studies.heston_post.series import simulate_series

with running() as job:
    series = simulate_series(**job.settings)
    job.save(series=series, example=series.query("repeat == 0"))
