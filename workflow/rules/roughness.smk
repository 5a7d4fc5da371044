ROUGHNESS_SERIES = plan.datasets_for("roughness")


rule estimate_roughness:
    input:
        series=plan.series("{dataset}"),
    output:
        estimates=plan.work("roughness/{dataset}.csv"),
        over_time=plan.work("roughness/{dataset}.parquet"),
        summary=plan.work("roughness/{dataset}.json"),
    log:
        plan.log("estimate_roughness.{dataset}"),
    benchmark:
        plan.benchmark("estimate_roughness.{dataset}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=30),
    params:
        job=plan.job(
            "estimate_roughness",
            options=lambda wildcards: {
                key: value
                for key, value in plan.datasets[wildcards.dataset].items()
                if key in ("kind", "spacing", "outliers")
            },
        ),
    script:
        "../scripts/estimate_roughness.py"


rule collect_roughness:
    input:
        estimates=expand(rules.estimate_roughness.output.estimates, dataset=ROUGHNESS_SERIES),
        over_time=expand(rules.estimate_roughness.output.over_time, dataset=ROUGHNESS_SERIES),
    output:
        estimates=plan.table("roughness"),
        over_time=plan.table("roughness_over_time"),
    log:
        plan.log("collect_roughness"),
    benchmark:
        plan.benchmark("collect_roughness")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("collect_roughness", datasets=ROUGHNESS_SERIES),
    script:
        "../scripts/collect_roughness.py"


if ROUGHNESS_SERIES:
    plan.report_inputs += rules.collect_roughness.output
    plan.report_inputs += expand(rules.estimate_roughness.output.summary, dataset=ROUGHNESS_SERIES)

# The preset's series share two figures, and each of the user's has its own two.
GROUPS = {"": [key for key in ROUGHNESS_SERIES if key in PRESET_SERIES]}
GROUPS |= {f"_{key}": [key] for key in ROUGHNESS_SERIES if key not in PRESET_SERIES}
for suffix, keys in GROUPS.items():
    for drawing, made in {"hurst_estimates": "estimates", "hurst_over_time": "over_time"}.items():
        if keys:
            inputs = {"tables": expand(rules.estimate_roughness.output.get(made), dataset=keys)}
            name = drawing + suffix
            plan.add_figure(name, "roughness", inputs, drawing, labels=plan.labels(keys))
