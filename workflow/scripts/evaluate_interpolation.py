from noisefit.pipeline.job import running
from noisefit.studies.interpolation import finance_ranks, summarise_series
from noisefit.studies.interpolation_claims import (
    NO_VARIANTS,
    VARIANT_SCORES,
    interpolation_evidence,
)
from noisefit.studies.trials import joined, mean_timing, summarise

with running() as job:
    models = job.settings.pop("models")
    scores = joined(job.load("scores"), models)
    timing = mean_timing(joined(job.load("timing"), models))
    variants = next(iter(job.load("variants")), NO_VARIANTS)
    prices = job.settings.pop("prices")
    job.save(
        scores=scores,
        summary=summarise_series(scores, prices),
        ranks=finance_ranks(scores, job.settings["stocks"]),
        variants=summarise(variants, VARIANT_SCORES),
        timing=timing,
        about={"prices": prices, **job.settings},
        evidence=interpolation_evidence(scores, variants, timing, **job.settings),
    )
