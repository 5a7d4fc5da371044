from noisefit.pipeline.job import running
from noisefit.studies.stocks.scores import score_stocks, stock_evidence

with running() as job:
    datasets = job.settings.pop("datasets")
    scores = score_stocks(dict(zip(datasets, job.load("days"), strict=True)))
    job.save(scores=scores, evidence=stock_evidence(scores, **job.settings))
