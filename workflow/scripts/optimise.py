from noisefit.pipeline.job import running
from noisefit.studies.optimisation import optimise
from noisefit.studies.trials import made_models

with running() as job:
    models = made_models(job.settings.pop("models"), job.device)
    job.save(runs=optimise(models, checkpoint=job.checkpoint, **job.settings))
