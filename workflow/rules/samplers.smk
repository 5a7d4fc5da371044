SAMPLERS = config["samplers"]


rule simulate_sample_paths:
    output:
        fbm=plan.table("fbm_paths"),
        mbm=plan.table("mbm_paths"),
    log:
        plan.log("simulate_sample_paths"),
    benchmark:
        plan.benchmark("simulate_sample_paths")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job(
            "simulate_sample_paths", seeded=True, steps=SAMPLERS["steps"], paths=SAMPLERS["paths"]
        ),
    script:
        "../scripts/simulate_sample_paths.py"


rule evaluate_samplers:
    output:
        errors=plan.table("sampler_errors"),
    log:
        plan.log("evaluate_samplers"),
    benchmark:
        plan.benchmark("evaluate_samplers")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=10),
    params:
        job=plan.job("evaluate_samplers", steps=SAMPLERS["steps"], hurst=SAMPLERS["hurst"]),
    script:
        "../scripts/evaluate_samplers.py"


rule evaluate_refinement:
    output:
        errors=plan.table("sampler_refinement"),
    log:
        plan.log("evaluate_refinement"),
    benchmark:
        plan.benchmark("evaluate_refinement")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job("evaluate_refinement", steps=SAMPLERS["refinement"]),
    script:
        "../scripts/evaluate_refinement.py"


rule evaluate_eigenvalues:
    output:
        spectra=plan.table("eigenvalues"),
        decay=plan.table("eigenvalue_decay"),
    log:
        plan.log("evaluate_eigenvalues"),
    benchmark:
        plan.benchmark("evaluate_eigenvalues")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("evaluate_eigenvalues", steps=SAMPLERS["steps"]),
    script:
        "../scripts/evaluate_eigenvalues.py"


rule measure_sampler_claims:
    output:
        evidence=plan.evidence("samplers"),
    log:
        plan.log("measure_sampler_claims"),
    benchmark:
        plan.benchmark("measure_sampler_claims")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("measure_sampler_claims"),
    script:
        "../scripts/measure_sampler_claims.py"


plan.add_figure("fbm_paths", "samplers", {"paths": plan.table("fbm_paths")})
plan.add_figure("mbm_paths", "samplers", {"paths": plan.table("mbm_paths")})
plan.add_figure("sampler_errors", "samplers", {"errors": plan.table("sampler_errors")})
plan.add_figure("sampler_refinement", "samplers", {"errors": plan.table("sampler_refinement")})
plan.add_figure("eigenvalues", "samplers", {"spectra": plan.table("eigenvalues")})
plan.report_inputs += rules.evaluate_eigenvalues.output
