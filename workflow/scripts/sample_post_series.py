from noisefit.pipeline.job import running
from noisefit.studies.heston_post.fits import tabulate
from noisefit.studies.heston_post.sampling import sample_series

with running() as job:
    job.save(**tabulate(sample_series(job.wildcards.sampler, job.load("series"), **job.settings)))
