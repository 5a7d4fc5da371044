import pandas as pd

from noisefit.pipeline.job import running
from noisefit.studies.generation.columns import COLUMNS, KEYS
from noisefit.studies.generation.summary import (
    curve_table,
    generation_evidence,
    summary_table,
    training_table,
)
from noisefit.studies.generation.theory import level_table, slip_table

with running() as job:
    keys = job.settings.pop("datasets")
    facts, bits, losses = (
        job.load_together(name, dataset=keys)
        if keys
        else pd.DataFrame(columns=["dataset", *KEYS, *COLUMNS[name]])
        for name in ("facts", "bits", "losses")
    )
    trainings = training_table(facts, bits)
    job.save(
        summary=summary_table(trainings, bits),
        trainings=trainings,
        curves=curve_table(bits),
        losses=losses,
        levels=level_table(job.settings["schedules"]),
        slip=slip_table(),
        evidence=generation_evidence(trainings, bits, **job.settings),
    )
