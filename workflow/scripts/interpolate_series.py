from noisefit.pipeline.job import running
from noisefit.studies.interpolation import interpolate
from noisefit.studies.trials import made_models

with running() as job:
    models = made_models(job.settings.pop("models"), job.device)
    series = dict(zip(job.settings.pop("datasets"), job.load("series"), strict=True))
    job.save(**interpolate(models, series, checkpoint=job.checkpoint, **job.settings)._asdict())
