import pandas as pd

from noisefit.pipeline.job import running
from noisefit.studies.latent_sde.formulas import formula_evidence
from noisefit.studies.latent_sde.scores import (
    along,
    score_fits,
    summarise_sweeps,
    training_evidence,
)

with running() as job:
    curves = job.load_together("curves")
    fits = score_fits(curves)
    job.save(
        fits=fits,
        scores=summarise_sweeps(fits, job.settings),
        examples=along(curves, "paths", job.settings).query("repeat == 0"),
        evidence=pd.concat([training_evidence(fits, job.settings), formula_evidence()]),
    )
