"""Every model on series of which a tenth is observed."""

from typing import Any

from noisefit.pipeline.model_jobs import SHARED, ModelJobs
from noisefit.pipeline.plan import Plan


def declare(plan: Plan) -> None:
    sizes = plan.config["interpolation"]
    series = plan.datasets_for("interpolation")
    prices = [k for k in series if not plan.is_own(k) and plan.datasets[k].get("kind") == "prices"]
    a_shares = [
        key
        for ticker in ("600004.SS", "600000.SS")
        for key in prices
        if [plan.datasets[key].get(fact) for fact in ("ticker", "start", "end")]
        == [ticker, "2024-01-01", "2024-12-31"]
    ]
    # The preset's other prices only stand in for the two stocks of the DBPT paper.
    chosen = a_shares if len(a_shares) == 2 else prices
    jobs = ModelJobs(plan, "interpolation", [k for k in series if plan.is_own(k) or k in chosen])
    stocks = list(dict.fromkeys(a_shares + jobs.preset))[:2]
    dbpt_is_run, nggp_is_run = (
        key in jobs.models and plan.models[key]["use"].startswith(use)
        for key, use in {"dbpt_pointwise": "dbpt", "nggp": "nggp"}.items()
    )
    common = {key: sizes[key] for key in ("batch", "repeats", "paths")}
    common["seed"] = plan.config["seed"]

    scored = plan.rule(
        "interpolate_series",
        input={"series": lambda w: [plan.series(key) for key in jobs.datasets_of(w)]},
        output={
            name: plan.work(f"interpolation/{{dataset}}/{{model}}.{name}.parquet")
            for name in ("scores", "bands", "timing")
        },
        settings={
            "models": jobs.models_of,
            "share": jobs.share_of,
            "datasets": jobs.datasets_of,
            "by_rows": lambda w: [k for k in jobs.datasets_of(w) if _is_even(plan.datasets[k])],
            "synthetic": lambda w: w.dataset == SHARED,
            "points": sizes["points"],
            **common,
        },
        mem_mb=4000,
        runtime=30,
        gpu=jobs.trains,
    )
    # Apart from the prices' bands, so that they can be published.
    synthetic = plan.rule(
        "collect_synthetic_bands",
        input={"bands": jobs.files(scored["bands"], SHARED)},
        output={"bands": plan.table("synthetic_bands")},
    )
    varied = plan.rule(
        "vary_dbpt",
        output={"scores": plan.table("dbpt_variants"), "bands": plan.table("dbpt_variant_bands")},
        settings={"model": lambda wildcards: plan.model("dbpt_pointwise"), **common},
        mem_mb=2000,
        runtime=15,
        gpu=True,
    )
    prolonged = plan.rule(
        "prolong_nggp",
        output={"convergence": plan.table("nggp_convergence")},
        settings={
            "model": lambda wildcards: plan.model("nggp"),
            **{key: common[key] for key in ("repeats", "seed")},
        },
        mem_mb=2000,
        gpu=True,
    )
    tables = plan.rule(
        "evaluate_interpolation",
        input={
            "scores": jobs.files(scored["scores"], SHARED, *jobs.own),
            "timing": jobs.files(scored["timing"], SHARED, *jobs.own),
            "variants": [varied["scores"]] if dbpt_is_run else [],
            "convergence": [prolonged["convergence"]] if nggp_is_run else [],
        },
        output={
            "scores": plan.table("interpolation_scores"),
            "summary": plan.table("interpolation"),
            "ranks": plan.table("interpolation_ranks"),
            "variants": plan.table("dbpt_variants_summary"),
            "timing": plan.table("interpolation_timing"),
            "about": plan.work("interpolation/about.json"),
            "evidence": plan.evidence("interpolation"),
        },
        settings={
            "prices": jobs.preset,
            "stocks": stocks,
            "are_the_texts": len(a_shares) == 2,
            "paths": sizes["paths"],
            "models": jobs.models,
            "caveat": jobs.caveat,
        },
        mem_mb=2000,
    )

    def add_bands(name: str, group: str, keys: list[str]) -> None:
        inputs = {"bands": jobs.files(scored["bands"], group)}
        plan.add_figure(name, inputs, "series_bands", names=jobs.names, labels=plan.labels(keys))

    plan.report(*tables.values(), synthetic["bands"])
    plan.add_figure("synthetic_bands", synthetic, names=jobs.names)
    if stocks:
        add_bands("price_bands", SHARED, stocks)
    for key in jobs.own:
        add_bands(f"bands_{key}", key, [key])
    plan.add_figure("interpolation_scores", {"summary": tables["summary"]}, names=jobs.names)
    if dbpt_is_run:
        plan.report(varied["scores"])
        plan.add_figure("dbpt_variants", {"bands": varied["bands"]})


def _is_even(dataset: dict[str, Any]) -> bool:
    return dataset.get("spacing", "rows" if dataset.get("kind") == "prices" else "time") == "rows"
