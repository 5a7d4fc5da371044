rule write_results:
    """Not part of `all`: ask for docs/results.md by name."""
    input:
        **dict(rules.write_report.input.items()),
    output:
        page="docs/results.md",
    log:
        plan.log("write_results"),
    benchmark:
        plan.benchmark("write_results")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "write_results",
            config=config_as_yaml(config),
            captions={name: figure.module for name, figure in plan.figures.items()},
            files=file_checksums("report/*.*", "report/parts/*"),
        ),
    script:
        "../scripts/write_results.py"
