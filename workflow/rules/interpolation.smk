from noisefit.pipeline.datasets import is_users_own
from noisefit.pipeline.model_jobs import SHARED, ModelJobs


include: "helpers/interpolation.smk"


INTERPOLATION = config["interpolation"]
# Of the preset's series, the text's task takes only prices.
SERIES_JOBS = ModelJobs(
    plan,
    "interpolation",
    [
        key
        for key in plan.datasets_for("interpolation")
        if is_users_own(plan.datasets[key]) or plan.datasets[key].get("kind") == "prices"
    ],
)
A_SHARES = [
    key
    for ticker in ("600004.SS", "600000.SS")
    for key in SERIES_JOBS.preset
    if [plan.datasets[key].get(fact) for fact in ("ticker", "start", "end")]
    == [ticker, "2024-01-01", "2024-12-31"]
]
FINANCE_PAIR = list(dict.fromkeys(A_SHARES + SERIES_JOBS.preset))[:2]
DBPT_IS_RUN = "dbpt" in SERIES_JOBS.models and plan.models["dbpt"]["use"] == "dbpt"


rule interpolate_series:
    input:
        series=lambda wildcards: [plan.series(key) for key in SERIES_JOBS.datasets_of(wildcards)],
    output:
        scores=plan.work("interpolation/{dataset}/{model}.scores.parquet"),
        bands=plan.work("interpolation/{dataset}/{model}.bands.parquet"),
        timing=plan.work("interpolation/{dataset}/{model}.timing.parquet"),
    log:
        plan.log("interpolate_series.{dataset}.{model}"),
    benchmark:
        plan.benchmark("interpolate_series.{dataset}.{model}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=30, gpu=SERIES_JOBS.trains),
    params:
        job=plan.job(
            "interpolate_series",
            models=SERIES_JOBS.models_of,
            share=SERIES_JOBS.share_of,
            batch=INTERPOLATION["batch"],
            datasets=SERIES_JOBS.datasets_of,
            by_rows=evenly_spaced,
            synthetic=lambda wildcards: wildcards.dataset == SHARED,
            points=INTERPOLATION["points"],
            repeats=INTERPOLATION["repeats"],
            paths=INTERPOLATION["paths"],
            seed=config["seed"],
        ),
    script:
        "../scripts/interpolate_series.py"


rule vary_dbpt:
    output:
        scores=plan.table("dbpt_variants"),
        bands=plan.table("dbpt_variant_bands"),
    log:
        plan.log("vary_dbpt"),
    benchmark:
        plan.benchmark("vary_dbpt")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=15, gpu=True),
    params:
        job=plan.job(
            "vary_dbpt",
            model=lambda wildcards: plan.model("dbpt"),
            batch=INTERPOLATION["batch"],
            repeats=INTERPOLATION["repeats"],
            paths=INTERPOLATION["paths"],
            seed=config["seed"],
        ),
    script:
        "../scripts/vary_dbpt.py"


rule evaluate_interpolation:
    input:
        scores=SERIES_JOBS.files(rules.interpolate_series.output.scores, SHARED, *SERIES_JOBS.own),
        timing=SERIES_JOBS.files(rules.interpolate_series.output.timing, SHARED, *SERIES_JOBS.own),
        variants=[rules.vary_dbpt.output.scores] if DBPT_IS_RUN else [],
    output:
        scores=plan.table("interpolation_scores"),
        summary=plan.table("interpolation"),
        ranks=plan.table("interpolation_ranks"),
        variants=plan.table("dbpt_variants_summary"),
        timing=plan.table("interpolation_timing"),
        about=plan.work("interpolation/about.json"),
        evidence=plan.evidence("interpolation"),
    log:
        plan.log("evaluate_interpolation"),
    benchmark:
        plan.benchmark("evaluate_interpolation")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "evaluate_interpolation",
            prices=SERIES_JOBS.preset,
            stocks=FINANCE_PAIR,
            are_the_texts=len(A_SHARES) == 2,
            paths=INTERPOLATION["paths"],
            models=SERIES_JOBS.models,
            caveat=SERIES_JOBS.caveat,
        ),
    script:
        "../scripts/evaluate_interpolation.py"


plan.report_inputs += rules.evaluate_interpolation.output


add_bands("synthetic_bands", "synthetic_bands", SHARED)
if FINANCE_PAIR:
    add_bands("price_bands", "series_bands", SHARED, labels=plan.labels(FINANCE_PAIR))
for key in SERIES_JOBS.own:
    add_bands(f"bands_{key}", "series_bands", key, labels=plan.labels([key]))
plan.add_figure(
    "interpolation_scores",
    "interpolation",
    {"summary": plan.table("interpolation")},
    names=SERIES_JOBS.names,
)
if DBPT_IS_RUN:
    plan.report_inputs.append(rules.vary_dbpt.output.scores)
    plan.add_figure("dbpt_variants", "interpolation", {"bands": plan.table("dbpt_variant_bands")})
