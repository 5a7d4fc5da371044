from noisefit.pipeline.job import running
from noisefit.studies.latent_sde.recovery import recover

with running() as job:
    job.save(**recover(**job.settings, device=job.device, checkpoint=job.checkpoint)._asdict())
