from noisefit.pipeline.job import running
from noisefit.studies.forecast_choice import compare_variants, rank_variants

with running() as job:
    series = dict(zip(job.settings.pop("datasets"), job.load("series"), strict=True))
    scores = compare_variants(series, **job.settings)
    job.save(scores=scores, ranking=rank_variants(scores))
