from noisefit.pipeline.job import running
from noisefit.studies.optimisation import convergence_curves, optimisation_evidence, summarise_runs
from noisefit.studies.trials import joined

with running() as job:
    runs = joined(job.load("runs"), job.settings.pop("models"))
    job.save(
        runs=runs,
        curves=convergence_curves(runs),
        summary=summarise_runs(runs),
        evidence=optimisation_evidence(runs, **job.settings),
    )
