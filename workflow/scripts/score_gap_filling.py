from noisefit.pipeline.job import running
from noisefit.studies.gap_filling import score_model
from noisefit.studies.gap_problems import problems
from noisefit.surrogates.registry import make_model

with running() as job:
    settings = job.settings
    model = make_model(settings["model"]["use"], settings["model"]["settings"], device=job.device)
    posed = problems(job.load("series"), **settings["problems"])
    job.save(scores=score_model(model, posed, settings["paths"], settings["seed"]))
