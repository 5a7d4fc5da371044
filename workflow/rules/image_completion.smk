from noisefit.pipeline.model_jobs import SHARED, ModelJobs


include: "helpers/image_completion.smk"


COMPLETION = config["image_completion"]
IMAGE_JOBS = ModelJobs(plan, "image_completion", plan.datasets_for("image_completion", "images"))


# The packaged digits are a part of MNIST. The photographs only take CIFAR's place in the tables.
DIGITS_TO_COMPLETE = images_from("mnist", "digits")
IMAGE_PLACES = {
    "mnist": {"dataset": DIGITS_TO_COMPLETE, "is_the_texts": bool(DIGITS_TO_COMPLETE)},
    "cifar": {
        "dataset": images_from("cifar10", "photos"),
        "is_the_texts": bool(images_from("cifar10")),
    },
}


rule complete_images:
    input:
        images=lambda wildcards: [plan.images(key) for key in IMAGE_JOBS.datasets_of(wildcards)],
    output:
        scores=plan.work("image_completion/{dataset}/{model}.scores.parquet"),
        pictures=plan.work("image_completion/{dataset}/{model}.pictures.parquet"),
        timing=plan.work("image_completion/{dataset}/{model}.timing.parquet"),
    log:
        plan.log("complete_images.{dataset}.{model}"),
    benchmark:
        plan.benchmark("complete_images.{dataset}.{model}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=60, gpu=IMAGE_JOBS.trains),
    params:
        job=plan.job(
            "complete_images",
            models=IMAGE_JOBS.models_of,
            share=IMAGE_JOBS.share_of,
            batch=COMPLETION["batch"],
            datasets=IMAGE_JOBS.datasets_of,
            sizes={tone: COMPLETION[tone] for tone in ("grey", "colour")},
            not_swept=lambda wildcards: [
                key
                for key in IMAGE_JOBS.model_groups[wildcards.model]
                if key in COMPLETION["not_swept"]
            ],
            longest_side=COMPLETION["longest_side"],
            paths=COMPLETION["paths"],
            seed=config["seed"],
        ),
    script:
        "../scripts/complete_images.py"


rule complete_sevens:
    input:
        digits=lambda wildcards: plan.images(DIGITS_TO_COMPLETE),
    output:
        outcomes=plan.table("cnp_on_nines"),
        pictures=plan.work("image_completion/sevens.parquet"),
    log:
        plan.log("complete_sevens"),
    benchmark:
        plan.benchmark("complete_sevens")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=15, gpu=True),
    params:
        job=plan.job("complete_sevens", seeded=True, steps=COMPLETION["steps_on_nines"]),
    script:
        "../scripts/complete_sevens.py"


rule evaluate_completions:
    input:
        scores=IMAGE_JOBS.files(rules.complete_images.output.scores, SHARED, *IMAGE_JOBS.own),
        timing=IMAGE_JOBS.files(rules.complete_images.output.timing, SHARED, *IMAGE_JOBS.own),
        sevens=[rules.complete_sevens.output.outcomes] if DIGITS_TO_COMPLETE else [],
    output:
        scores=plan.table("image_completion_scores"),
        summary=plan.table("image_completion"),
        ranks=plan.table("image_completion_ranks"),
        timing=plan.table("image_completion_timing"),
        about=plan.work("image_completion/about.json"),
        evidence=plan.evidence("image_completion"),
    log:
        plan.log("evaluate_completions"),
    benchmark:
        plan.benchmark("evaluate_completions")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "evaluate_completions",
            places=IMAGE_PLACES,
            longest_side=COMPLETION["longest_side"],
            models=IMAGE_JOBS.models,
            caveat=IMAGE_JOBS.caveat,
        ),
    script:
        "../scripts/evaluate_completions.py"


plan.report_inputs += rules.evaluate_completions.output

for key in IMAGE_JOBS.preset + IMAGE_JOBS.own:
    group = key if key in IMAGE_JOBS.own else SHARED
    inputs = {"pictures": IMAGE_JOBS.files(rules.complete_images.output.pictures, group)}
    settings = {"names": IMAGE_JOBS.names, "labels": plan.labels([key])}
    plan.add_figure(f"completions_{key}", "image_completion", inputs, "completions", **settings)
if IMAGE_JOBS.preset + IMAGE_JOBS.own:
    plan.add_figure(
        "pixel_sweep",
        "image_completion",
        {"summary": plan.table("image_completion")},
        names=IMAGE_JOBS.names,
        labels=plan.labels(IMAGE_JOBS.preset + IMAGE_JOBS.own),
    )
if DIGITS_TO_COMPLETE:
    plan.report_inputs.append(rules.complete_sevens.output.outcomes)
    inputs = {"pictures": rules.complete_sevens.output.pictures}
    plan.add_figure("cnp_on_nines", "image_completion", inputs)
