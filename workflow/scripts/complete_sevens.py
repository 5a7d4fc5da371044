from noisefit.data.images import load_images
from noisefit.pipeline.job import running
from noisefit.studies.cnp_on_nines import complete_sevens

with running() as job:
    job.save(**complete_sevens(load_images(job.input.digits), **job.settings)._asdict())
