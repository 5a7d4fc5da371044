from noisefit.pipeline.job import running
from noisefit.studies.image_claims import image_evidence
from noisefit.studies.image_completion import image_ranks, summarise_images
from noisefit.studies.trials import joined, mean_timing

with running() as job:
    models = job.settings.pop("models")
    scores = joined(job.load("scores"), models)
    timing = mean_timing(joined(job.load("timing"), models))
    sevens = next(iter(job.load("sevens")), None)
    ranked = [
        key for name in ("mnist", "cifar") if (key := job.settings["places"][name]["dataset"])
    ]
    job.save(
        scores=scores,
        summary=summarise_images(scores),
        ranks=image_ranks(scores, ranked),
        timing=timing,
        about={"ranked": ranked},
        evidence=image_evidence(scores, timing, sevens, **job.settings),
    )
