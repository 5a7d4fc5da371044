from noisefit.pipeline.job import running
from noisefit.studies.dbpt_variants import vary_dbpt
from noisefit.studies.trials import made_models

with running() as job:
    model = made_models({"dbpt": job.settings.pop("model")}, job.device)["dbpt"]
    job.save(**vary_dbpt(model, checkpoint=job.checkpoint, **job.settings)._asdict())
