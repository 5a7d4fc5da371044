for figure_name, figure in plan.figures.items():

    rule:
        name:
            f"plot_{figure_name}"
        input:
            **figure.inputs,
        output:
            svg=report(
                plan.figure(figure_name, "svg"),
                caption=f"../../report/captions/{figure.module}.rst",
                category=figure.study,
            ),
            pdf=plan.figure(figure_name, "pdf"),
        log:
            plan.log(f"plot_{figure_name}"),
        benchmark:
            plan.benchmark(f"plot_{figure_name}")
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            **plan.needs(mem_mb=2000, runtime=10),
        params:
            job=plan.job(
                "plot",
                imports=(f"noisefit.reporting.figures.{figure.module}",),
                module=figure.module,
                options=figure.settings,
            ),
        script:
            "../scripts/plot.py"
