from noisefit.data.images import load_images
from noisefit.pipeline.job import running
from noisefit.studies.cnp_on_nines import complete_sevens

with running() as job:
    digits = load_images(job.input.digits)
    found = complete_sevens(digits, device=job.device, checkpoint=job.checkpoint, **job.settings)
    job.save(**found._asdict())
