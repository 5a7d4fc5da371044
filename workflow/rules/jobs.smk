from noisefit.pipeline.locations import WORKFLOW_ROOT

FIGURES = {f"plot_{name}": drawn for name, drawn in plan.figures.items()}


wildcard_constraints:
    dataset=r"[A-Za-z0-9_-]+",
    model=r"[A-Za-z0-9_-]+",


# Each group of short jobs has its own lane.
resource_scopes:
    lanes="local",


def flagged(declared):
    """The outputs, with what Snakemake must know of them."""
    output = dict(declared.output)
    if drawn := FIGURES.get(declared.name):
        caption = str(WORKFLOW_ROOT / "report" / "caption.rst")
        output["svg"] = report(output["svg"], caption=caption, category=drawn.study)
    if declared.name == "write_report":
        # Not deleted first: a copied run has its settings nowhere else.
        output["config"] = update(output["config"])
    return output


def params_of(declared):
    """Snakemake reruns nothing for a change in a param that takes `output`."""
    params = dict(declared.params)
    if drawn := FIGURES.get(declared.name):
        params["caption"] = lambda wildcards, output: drawn.caption
    if declared.name.startswith("download_"):
        # The file's name says what it holds, and a rerun would first delete it.
        params["job"] = lambda wildcards, output: declared.params["job"](wildcards)
    return params


# Each `plan.rule` becomes a Snakemake rule here.
for declared in plan.rules.values():

    rule:
        name:
            declared.name
        input:
            **session.inputs(declared),
        output:
            **flagged(declared),
        log:
            declared.log,
        benchmark:
            declared.benchmark
        wildcard_constraints:
            **declared.constraints,
        # Figures wait, so that they fill the cores beside the last long job.
        priority: int(declared.computes)
        group:
            session.group(declared)
        # On a node, a job runs in the allocation that it was given, with no further srun.
        localrule: declared.local or session.is_on_node
        conda:
            str(WORKFLOW_ROOT / "envs" / "noisefit.yaml")
        threads: 1
        resources:
            **session.placement.resources(declared),
        params:
            **params_of(declared),
        script:
            "../scripts/run.py"
