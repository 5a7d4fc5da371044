from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"


for study in config["studies"]:
    plan.begin_study(study)

    include: f"workflow/rules/{study}.smk"


# The rules after these only draw what is stored.
COMPUTING_RULES = list(workflow.rules)


include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/placement.smk"


report: "report/workflow.rst"


rule all:
    default_target: True
    input:
        REPORT_FILES,


include: "workflow/rules/runs.smk"
