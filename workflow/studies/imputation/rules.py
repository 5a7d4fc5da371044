"""The default gap filler and three standard methods, on long series and tables."""

from pathlib import Path

from noisefit.core.seeds import derive_seed
from noisefit.pipeline.plan import Plan

FILES = {
    "packaged": [],
    "ett": ["ETTh1.csv"],
    "aqi": ["pm25_ground.txt", "pm25_missing.txt"],
    "m4": ["m4_hourly_train.csv", "m4_hourly_test.csv"],
}


def declare(plan: Plan) -> None:
    sizes = plan.config["imputation"]
    files = {
        key: [_source(name, sizes["folder"]) for name in FILES[key]] for key in sizes["benchmarks"]
    }
    if sizes["outages"]:
        pattern = Path(sizes["outages"]).expanduser() / "*.csv*"
        files["outages"] = sorted(map(str, pattern.parent.glob(pattern.name))) or [str(pattern)]
    jobs = [(benchmark, method) for benchmark in files for method in sizes["methods"]]

    # Compute nodes are often offline, so downloads run where Snakemake does.
    plan.rule(
        "download_benchmark", output={"data": "data/benchmarks/{name}"}, local=True, runtime=30
    )
    scores = plan.rule(
        "score_imputation",
        input={"files": lambda wildcards: files[wildcards.benchmark]},
        output={"scores": plan.work("imputation/{benchmark}/{method}.csv")},
        settings={
            "sizes": {name: sizes[name] for name in ("rows", "repeats", "shifts")},
            # It leaves the method out, so that all meet the same masks.
            "seed": derive_seed(plan.config["seed"], "imputation"),
        },
        imports=("noisefit.surrogates.models.auto",),
        mem_mb=3000,
        runtime=30,
    )["scores"]
    table = plan.rule(
        "summarise_imputation",
        input={"scores": [scores.format(benchmark=b, method=m) for b, m in jobs]},
        output={"scores": plan.table("imputation")},
        settings={"benchmark": [job[0] for job in jobs], "method": [job[1] for job in jobs]},
    )
    plan.add_figure("imputation_scores", table)
    plan.report(table["scores"])


def _source(name: str, folder: str) -> str:
    """Snakemake names a file that a job lacks. Redrawing a run needs none of them."""
    plain = Path(folder or "data/benchmarks").expanduser() / name
    packed = plain.with_name(f"{name}.gz")
    return str(packed if folder and packed.is_file() and not plain.is_file() else plain)
