from noisefit.pipeline.job import running
from noisefit.studies.leaderboard.scoring import price_models, score_models
from noisefit.studies.trials import made_models

with running() as job:
    settings = job.settings
    models = {
        **made_models(settings["models"], job.device),
        **price_models(settings["price_models"]),
    }
    series = dict(zip(settings["datasets"], job.load("series"), strict=True))
    options = {name: settings[name] for name in ("readings", "sizes", "paths", "share")}
    job.save(scores=score_models(models, series, **options, checkpoint=job.checkpoint))
