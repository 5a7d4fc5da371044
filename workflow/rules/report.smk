CLAIM_STUDIES = [s for s in config["studies"] if file_checksums(f"report/claims/{s}.yaml")]
REPORT_FILES = [f"{plan.folder}/report.html", f"{plan.folder}/report.tex"]
if shutil.which("pdflatex"):
    REPORT_FILES.append(f"{plan.folder}/report.pdf")
FIGURE_FILES = {
    suffix: [plan.figure(name, suffix) for name in plan.figures] for suffix in ("svg", "pdf")
}


rule judge_claims:
    input:
        evidence=[plan.evidence(study) for study in CLAIM_STUDIES],
    output:
        claims=f"{plan.folder}/claims.csv",
    log:
        plan.log("judge_claims"),
    benchmark:
        plan.benchmark("judge_claims")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("judge_claims", studies=CLAIM_STUDIES, files=file_checksums("report/claims/*")),
    script:
        "../scripts/judge_claims.py"


rule write_report:
    input:
        claims=rules.judge_claims.output.claims,
        figures=FIGURE_FILES["svg"],
        results=plan.report_sources(),
    output:
        html=f"{plan.folder}/report.html",
        tex=f"{plan.folder}/report.tex",
        # Not deleted first: a copied run has its settings nowhere else.
        config=update(f"{plan.folder}/config.yaml"),
        provenance=f"{plan.folder}/provenance.json",
    log:
        plan.log("write_report"),
    benchmark:
        plan.benchmark("write_report")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "write_report",
            config=config_as_yaml(config),
            captions={name: figure.module for name, figure in plan.figures.items()},
            files=file_checksums("report/*.*", "report/parts/*", "report/captions/*"),
        ),
    script:
        "../scripts/write_report.py"


rule compile_report:
    input:
        tex=rules.write_report.output.tex,
        figures=FIGURE_FILES["pdf"],
    output:
        pdf=f"{plan.folder}/report.pdf",
    log:
        plan.log("compile_report"),
    benchmark:
        plan.benchmark("compile_report")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("compile_report"),
    script:
        "../scripts/compile_report.py"
