from noisefit.pipeline.job import running
from noisefit.studies.gap_filling import score_model
from noisefit.studies.gap_problems import problems
from noisefit.studies.trials import made_models

with running() as job:
    settings = job.settings
    (model,) = made_models({job.wildcards.model: settings["model"]}, job.device).values()
    posed = problems(job.load("series"), **settings["problems"])
    job.save(scores=score_model(model, posed, settings["paths"], settings["seed"], job.checkpoint))
