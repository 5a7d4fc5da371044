include: "helpers/generation.smk"


GENERATION = config["generation"]
GENERATED_SETS = sets_to_generate()
SCORE_TRAININGS = score_trainings(GENERATION)
SCORE_JOB = "{dataset}" if GENERATION["share_a_job"] else "{dataset}.{training}"


rule train_score_models:
    input:
        images=plan.images("{dataset}"),
    output:
        models=score_model_files(SCORE_TRAININGS if GENERATION["share_a_job"] else ["{training}"]),
    log:
        plan.log(f"train_score_models.{SCORE_JOB}"),
    benchmark:
        plan.benchmark(f"train_score_models.{SCORE_JOB}")
    wildcard_constraints:
        training="|".join(SCORE_TRAININGS),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=120, gpu=True),
    params:
        job=plan.job(
            "train_score_models",
            trainings=lambda wildcards: [
                training
                for name, training in SCORE_TRAININGS.items()
                if wildcards.get("training", name) == name
            ],
            longest_side=GENERATION["longest_side"],
            seed=config["seed"],
            **GENERATION["training"],
        ),
    script:
        "../scripts/train_score_models.py"


rule evaluate_score_models:
    input:
        images=plan.images("{dataset}"),
        models=score_model_files(SCORE_TRAININGS),
    output:
        facts=plan.work("generation/{dataset}/facts.parquet"),
        bits=plan.work("generation/{dataset}/bits.parquet"),
        losses=plan.work("generation/{dataset}/losses.parquet"),
        pictures=plan.work("generation/{dataset}/pictures.parquet"),
    log:
        plan.log("evaluate_score_models.{dataset}"),
    benchmark:
        plan.benchmark("evaluate_score_models.{dataset}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=6000, runtime=60, gpu=True),
    params:
        job=plan.job(
            "evaluate_score_models",
            trainings=list(SCORE_TRAININGS.items()),
            longest_side=GENERATION["longest_side"],
            seed=config["seed"],
            **GENERATION["scoring"],
        ),
    script:
        "../scripts/evaluate_score_models.py"


rule summarise_generation:
    input:
        facts=expand(rules.evaluate_score_models.output.facts, dataset=GENERATED_SETS),
        bits=expand(rules.evaluate_score_models.output.bits, dataset=GENERATED_SETS),
        losses=expand(rules.evaluate_score_models.output.losses, dataset=GENERATED_SETS),
    output:
        summary=plan.table("generation"),
        trainings=plan.table("generation_trainings"),
        curves=plan.table("generation_curves"),
        losses=plan.table("generation_losses"),
        levels=plan.table("generation_levels"),
        slip=plan.table("generation_slip"),
        evidence=plan.evidence("generation"),
    log:
        plan.log("summarise_generation"),
    benchmark:
        plan.benchmark("summarise_generation")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "summarise_generation",
            datasets=GENERATED_SETS,
            places={
                "mnist": generated_from("mnist", "digits"),
                "fashion": generated_from("fashion-mnist"),
            },
            schedules=GENERATION["schedules"],
            longest_side=GENERATION["longest_side"],
            mixture=GENERATION["training"]["mixture"],
        ),
    script:
        "../scripts/summarise_generation.py"


plan.report_inputs += rules.summarise_generation.output
plan.add_figure("generation_levels", "generation", {"levels": plan.table("generation_levels")})
for key in GENERATED_SETS:
    drawn = {"pictures": plan.work(f"generation/{key}/pictures.parquet")}
    for kind, inputs, settings in (
        ("strips", drawn, {"form": GENERATION["forms"][0]}),
        ("samples", drawn, {}),
        ("curves", {"curves": plan.table("generation_curves")}, {"forms": GENERATION["forms"]}),
    ):
        plan.add_figure(
            f"generation_{kind}_{key}",
            "generation",
            inputs,
            f"generation_{kind}",
            labels=plan.labels([key]),
            **settings,
        )
