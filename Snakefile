from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"


for study in config["studies"]:

    include: f"workflow/rules/{study}.smk"


include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/placement.smk"


report: "report/workflow.rst"


rule all:
    default_target: True
    input:
        REPORT_FILES,
