from noisefit.pipeline.job import running
from noisefit.studies.known_noise import known_noise

with running() as job:
    job.save(noise=known_noise(int(job.wildcards.n), **job.settings))
