ESTIMATORS = config["estimators"]


rule simulate_known_noise:
    output:
        noise=plan.work("known_noise_{n}.parquet"),
    log:
        plan.log("simulate_known_noise.{n}"),
    benchmark:
        plan.benchmark("simulate_known_noise.{n}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=10),
    params:
        job=plan.job(
            "simulate_known_noise",
            seeded=True,
            hurst=ESTIMATORS["hurst"],
            repeats=ESTIMATORS["repeats"],
        ),
    script:
        "../scripts/simulate_known_noise.py"


rule estimate_known_noise:
    input:
        noise=rules.simulate_known_noise.output.noise,
    output:
        estimates=plan.work("estimates_{n}.csv"),
    log:
        plan.log("estimate_known_noise.{n}"),
    benchmark:
        plan.benchmark("estimate_known_noise.{n}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=60),
    params:
        job=plan.job("estimate_known_noise"),
    script:
        "../scripts/estimate_known_noise.py"


rule evaluate_estimators:
    input:
        estimates=expand(rules.estimate_known_noise.output.estimates, n=ESTIMATORS["lengths"]),
    output:
        scores=plan.table("estimator_scores"),
    log:
        plan.log("evaluate_estimators"),
    benchmark:
        plan.benchmark("evaluate_estimators")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=30),
    params:
        job=plan.job("evaluate_estimators"),
    script:
        "../scripts/evaluate_estimators.py"


plan.add_figure("estimator_error", "estimators", {"scores": plan.table("estimator_scores")})
plan.add_figure("estimator_coverage", "estimators", {"scores": plan.table("estimator_scores")})
