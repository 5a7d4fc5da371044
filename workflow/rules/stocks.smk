STOCKS = config["stocks"]
STOCK_SERIES = [
    key
    for key in plan.datasets_for("stocks")
    if key in STOCKS["series"]
    or (key not in PRESET_SERIES and plan.datasets[key].get("kind", "prices") == "prices")
]
PRESET_STOCKS = [key for key in STOCK_SERIES if key in PRESET_SERIES]


rule fit_stock:
    input:
        series=plan.series("{dataset}"),
    output:
        days=plan.work("stocks/{dataset}.days.parquet"),
        training=plan.work("stocks/{dataset}.training.parquet"),
    log:
        plan.log("fit_stock.{dataset}"),
    benchmark:
        plan.benchmark("fit_stock.{dataset}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2500, runtime=20, gpu=True),
    params:
        job=plan.job(
            "fit_stock",
            seeded=True,
            points=STOCKS["points"],
            inducing=STOCKS["inducing"],
            training=STOCKS["training"],
            outliers=outliers,
        ),
    script:
        "../scripts/fit_stock.py"


rule evaluate_stocks:
    input:
        days=expand(rules.fit_stock.output.days, dataset=STOCK_SERIES),
    output:
        scores=plan.table("stock_scores"),
        evidence=plan.evidence("stocks"),
    log:
        plan.log("evaluate_stocks"),
    benchmark:
        plan.benchmark("evaluate_stocks")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=5),
    params:
        job=plan.job(
            "evaluate_stocks",
            datasets=STOCK_SERIES,
            tickers={key: plan.datasets[key].get("ticker", "") for key in PRESET_STOCKS},
            steps=STOCKS["training"]["steps"],
        ),
    script:
        "../scripts/evaluate_stocks.py"


plan.report_inputs.append(plan.table("stock_scores"))

# The preset's series share two figures, and each of the user's has its own.
STOCK_GROUPS = {f"_{key}": [key] for key in STOCK_SERIES if key not in PRESET_STOCKS}
if PRESET_STOCKS:
    STOCK_GROUPS[""] = PRESET_STOCKS
    inputs = {"scores": plan.table("stock_scores")}
    plan.add_figure("stock_scores", "stocks", inputs, labels=plan.labels(PRESET_STOCKS))
for suffix, keys in STOCK_GROUPS.items():
    inputs = {"tables": expand(rules.fit_stock.output.days, dataset=keys)}
    plan.add_figure(f"stock_fits{suffix}", "stocks", inputs, "stock_fits", labels=plan.labels(keys))
