from noisefit.pipeline.job import running
from noisefit.studies.image_claims import image_evidence
from noisefit.studies.image_completion import image_ranks, summarise_images
from noisefit.studies.trials import joined

with running() as job:
    models = job.settings.pop("models")
    scores, timing = (joined(job.load(name), models) for name in ("scores", "timing"))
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
