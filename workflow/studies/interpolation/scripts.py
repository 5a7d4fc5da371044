"""One function for each rule: it loads the inputs, calls the library and saves."""

from noisefit.pipeline.job import Job


def interpolate_series(job: Job) -> None:
    from noisefit.evaluation.trials import made_models
    from noisefit.studies.interpolation.series import interpolate

    models = made_models(job.settings.pop("models"), job.device, job.checkpoint)
    series = dict(zip(job.settings.pop("datasets"), job.load("series"), strict=True))
    job.save(**interpolate(models, series, checkpoint=job.checkpoint, **job.settings)._asdict())


def collect_synthetic_bands(job: Job) -> None:
    from noisefit.studies.interpolation.derived import synthetic_rows

    job.save(bands=synthetic_rows(job.load_together("bands")))


def vary_dbpt(job: Job) -> None:
    from noisefit.evaluation.trials import made_models
    from noisefit.studies.interpolation.variants import vary_dbpt

    model = made_models({"dbpt": job.settings.pop("model")}, job.device)["dbpt"]
    job.save(**vary_dbpt(model, checkpoint=job.checkpoint, **job.settings)._asdict())


def prolong_nggp(job: Job) -> None:
    from noisefit.evaluation.trials import made_models
    from noisefit.studies.interpolation.variants import nggp_convergence

    model = made_models({"nggp": job.settings.pop("model")}, job.device)["nggp"]
    job.save(convergence=nggp_convergence(model, **job.settings))


def evaluate_interpolation(job: Job) -> None:
    from noisefit.evaluation.trials import joined, mean_timing
    from noisefit.studies.dbpt_comparison import summarise
    from noisefit.studies.interpolation.claims import (
        NO_CONVERGENCE,
        NO_VARIANTS,
        VARIANT_SCORES,
        interpolation_evidence,
    )
    from noisefit.studies.interpolation.series import finance_ranks, summarise_series

    models = job.settings.pop("models")
    scores = joined(job.load("scores"), models)
    timing = mean_timing(joined(job.load("timing"), models))
    variants = next(iter(job.load("variants")), NO_VARIANTS)
    convergence = next(iter(job.load("convergence")), NO_CONVERGENCE)
    prices = job.settings.pop("prices")
    job.save(
        scores=scores,
        summary=summarise_series(scores, prices),
        ranks=finance_ranks(scores, job.settings["stocks"]),
        variants=summarise(variants, VARIANT_SCORES, reference="dbpt"),
        timing=timing,
        about={"prices": prices, **job.settings},
        evidence=interpolation_evidence(scores, variants, timing, convergence, **job.settings),
    )
