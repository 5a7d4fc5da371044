import pandas as pd

from noisefit.pipeline.job import running
from noisefit.studies.heston_post.claims import post_evidence
from noisefit.studies.heston_post.fits import average_scores

with running() as job:
    scores = pd.concat(job.load("scores"), ignore_index=True)  # Engines differ in their columns.
    others = {name: job.load(name) for name in ("xi", "ranks", "ratios", "times")}
    job.save(
        scores=scores,
        averages=average_scores(scores),
        draws=job.load_together("draws"),
        paths=job.load_together("paths"),
        evidence=post_evidence(scores, **others, **job.settings),
    )
