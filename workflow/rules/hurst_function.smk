HURST_FUNCTION = config["hurst_function"]


rule estimate_hurst_functions:
    output:
        curves=plan.work("hurst_curves_{shape}.parquet"),
    log:
        plan.log("estimate_hurst_functions.{shape}"),
    benchmark:
        plan.benchmark("estimate_hurst_functions.{shape}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=60),
    params:
        job=plan.job("estimate_hurst_functions", seeded=True, **HURST_FUNCTION),
    script:
        "../scripts/estimate_hurst_functions.py"


rule evaluate_hurst_functions:
    input:
        curves=expand(rules.estimate_hurst_functions.output.curves, shape=["falling", "rising"]),
    output:
        scores=plan.table("hurst_function_scores"),
        examples=plan.table("hurst_function_examples"),
    log:
        plan.log("evaluate_hurst_functions"),
    benchmark:
        plan.benchmark("evaluate_hurst_functions")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("evaluate_hurst_functions"),
    script:
        "../scripts/evaluate_hurst_functions.py"


rule measure_ratio_claims:
    output:
        evidence=plan.evidence("hurst_function"),
    log:
        plan.log("measure_ratio_claims"),
    benchmark:
        plan.benchmark("measure_ratio_claims")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("measure_ratio_claims", seeded=True, repeats=HURST_FUNCTION["repeats"]),
    script:
        "../scripts/measure_ratio_claims.py"


plan.add_figure(
    "hurst_function_examples", "hurst_function", {"curves": plan.table("hurst_function_examples")}
)
plan.add_figure(
    "hurst_function_error", "hurst_function", {"scores": plan.table("hurst_function_scores")}
)
