from noisefit.pipeline.job import running
from noisefit.studies.heston_post.low_xi import average_xi, estimate_xi

with running() as job:
    estimates = estimate_xi(**job.settings)
    job.save(estimates=estimates, averages=average_xi(estimates))
