from noisefit.pipeline.job import running
from noisefit.studies.hurst_function import score_curves

with running() as job:
    curves = job.load_together("curves")
    job.save(scores=score_curves(curves), examples=curves.query("repeat == 0"))
