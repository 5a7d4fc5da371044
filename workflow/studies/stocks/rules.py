"""The latent SDE on stock prices."""

from noisefit.pipeline.plan import Plan, expand


def declare(plan: Plan) -> None:
    sizes = plan.config["stocks"]
    series = [
        key
        for key in plan.datasets_for("stocks")
        if key in sizes["series"]
        or (plan.is_own(key) and plan.datasets[key].get("kind", "prices") == "prices")
    ]
    preset = [key for key in series if not plan.is_own(key)]
    fitted = plan.rule(
        "fit_stock",
        input={"series": plan.series("{dataset}")},
        output={
            "days": plan.work("stocks/{dataset}.days.parquet"),
            "training": plan.work("stocks/{dataset}.training.parquet"),
        },
        settings={key: sizes[key] for key in ("points", "inducing", "training")}
        | {"outliers": plan.outliers},
        seeded=True,
        mem_mb=2500,
        runtime=60,
    )
    refitted = plan.rule(
        "refit_stock",
        input={"series": plan.series("{dataset}")},
        output={"days": plan.work("stocks/repeat{repeat}/{dataset}.days.parquet")},
        constraints={"repeat": r"\d+"},
        settings={key: sizes[key] for key in ("points", "inducing", "training")}
        | {"outliers": plan.outliers, "repeat": lambda wildcards: int(wildcards.repeat)},
        seeded=True,
        mem_mb=2500,
        runtime=60,
    )
    repeats = [(key, repeat) for key in preset for repeat in range(1, sizes["repeats"])]
    tables = plan.rule(
        "evaluate_stocks",
        input={
            "days": expand(fitted["days"], dataset=series),
            "repeats": [refitted["days"].format(dataset=key, repeat=n) for key, n in repeats],
        },
        output={
            "scores": plan.table("stock_scores"),
            "posteriors": plan.table("stock_posteriors"),
            "evidence": plan.evidence("stocks"),
        },
        settings={
            "datasets": series,
            "tickers": {key: plan.datasets[key].get("ticker", "") for key in preset},
            "repeats": repeats,
            "training": sizes["training"],
        },
        runtime=5,
    )
    plan.report(tables["scores"], tables["posteriors"])
    if preset:
        plan.add_figure("stock_scores", {"scores": tables["scores"]}, labels=plan.labels(preset))
    for suffix, keys in plan.figure_groups(series).items():
        inputs = {"tables": expand(fitted["days"], dataset=keys)}
        plan.add_figure(f"stock_fits{suffix}", inputs, "stock_fits", labels=plan.labels(keys))
