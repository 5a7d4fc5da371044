from noisefit.data.images import load_images
from noisefit.pipeline.job import running
from noisefit.studies.image_completion import complete_images
from noisefit.studies.trials import made_models

with running() as job:
    models = made_models(job.settings.pop("models"), job.device)
    sets = dict(
        zip(job.settings.pop("datasets"), map(load_images, job.load("images")), strict=True)
    )
    job.save(**complete_images(models, sets, checkpoint=job.checkpoint, **job.settings)._asdict())
