from noisefit.pipeline.job import running
from noisefit.studies.gap_filling import examples, summarise
from noisefit.studies.gap_problems import problems

with running() as job:
    scores = job.load_together("scores", **job.settings["labels"])
    posed = problems(job.load("series"), **job.settings["problems"])
    shown = examples(posed, job.settings["seed"])
    job.save(scores=scores, summary=summarise(scores), examples=shown)
