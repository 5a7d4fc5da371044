from noisefit.pipeline.model_jobs import SHARED, ModelJobs

OPTIMISATION = config["optimisation"]
SEARCH_JOBS = ModelJobs(plan, "optimisation", [])


rule optimise:
    output:
        runs=plan.work("optimisation/{model}.parquet"),
    log:
        plan.log("optimise.{model}"),
    benchmark:
        plan.benchmark("optimise.{model}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=60, gpu=SEARCH_JOBS.trains),
    params:
        job=plan.job(
            "optimise",
            models=SEARCH_JOBS.models_of,
            share=SEARCH_JOBS.share_of,
            batch=OPTIMISATION["batch"],
            random_search=lambda wildcards: wildcards.model == SHARED,
            evaluations=OPTIMISATION["evaluations"],
            repeats=OPTIMISATION["repeats"],
            paths=OPTIMISATION["paths"],
            seed=config["seed"],
        ),
    script:
        "../scripts/optimise.py"


rule evaluate_optimisation:
    input:
        runs=SEARCH_JOBS.files(rules.optimise.output.runs),
    output:
        runs=plan.table("optimisation_runs"),
        curves=plan.table("optimisation_curves"),
        summary=plan.table("optimisation"),
        evidence=plan.evidence("optimisation"),
    log:
        plan.log("evaluate_optimisation"),
    benchmark:
        plan.benchmark("evaluate_optimisation")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job("evaluate_optimisation", models=SEARCH_JOBS.models, caveat=SEARCH_JOBS.caveat),
    script:
        "../scripts/evaluate_optimisation.py"


plan.report_inputs += [plan.table("optimisation"), plan.table("optimisation_runs")]
plan.add_figure(
    "convergence",
    "optimisation",
    {"curves": plan.table("optimisation_curves")},
    names=SEARCH_JOBS.names,
)
