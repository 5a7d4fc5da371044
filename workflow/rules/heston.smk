HESTON = config["heston"]
PRICE_SERIES = [
    key
    for key in plan.datasets_for("heston")
    if plan.datasets[key].get("kind", "prices") == "prices" and key not in HESTON["skip"]
]
# These choose the forecasting model up to a year, and are backtested on every return after it.
CHOOSING_SERIES = [key for key in ("sp500", "nasdaq") if key in PRICE_SERIES]
CHOSEN_UNTIL = 2008
SIMULATIONS_PER_JOB = 100


rule fit_volatility:
    input:
        series=plan.series("{dataset}"),
    output:
        parameters=plan.work("heston/{dataset}.parameters.csv"),
        path=plan.work("heston/{dataset}.path.parquet"),
        forecast=plan.work("heston/{dataset}.forecast.parquet"),
        summary=plan.work("heston/{dataset}.fit.json"),
    log:
        plan.log("fit_volatility.{dataset}"),
    benchmark:
        plan.benchmark("fit_volatility.{dataset}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=30),
    params:
        job=plan.job(
            "fit_volatility",
            seeded=True,
            last=HESTON["last"],
            days=HESTON["forecast_days"],
            ess=HESTON["ess"],
            outliers=outliers,
        ),
    script:
        "../scripts/fit_volatility.py"


rule backtest_volatility:
    input:
        series=plan.series("{dataset}"),
    output:
        forecasts=plan.work("heston/{dataset}.backtest.parquet"),
        scores=plan.work("heston/{dataset}.scores.csv"),
        summary=plan.work("heston/{dataset}.backtest.json"),
    log:
        plan.log("backtest_volatility.{dataset}"),
    benchmark:
        plan.benchmark("backtest_volatility.{dataset}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=60),
    params:
        job=plan.job(
            "backtest_volatility",
            last=HESTON["last"],
            after=lambda wildcards: CHOSEN_UNTIL if wildcards.dataset in CHOOSING_SERIES else None,
            refit_every=HESTON["refit_every"],
            models=HESTON["models"],
            outliers=outliers,
        ),
    script:
        "../scripts/backtest_volatility.py"


rule collect_volatility:
    input:
        parameters=expand(rules.fit_volatility.output.parameters, dataset=PRICE_SERIES),
        scores=expand(rules.backtest_volatility.output.scores, dataset=PRICE_SERIES),
    output:
        parameters=plan.table("heston_parameters"),
        scores=plan.table("heston_backtest"),
    log:
        plan.log("collect_volatility"),
    benchmark:
        plan.benchmark("collect_volatility")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("collect_volatility", datasets=PRICE_SERIES),
    script:
        "../scripts/collect_volatility.py"


rule choose_forecast_model:
    input:
        series=[plan.series(key) for key in CHOOSING_SERIES],
    output:
        scores=plan.table("heston_choice_by_series"),
        ranking=plan.table("heston_choice"),
    log:
        plan.log("choose_forecast_model"),
    benchmark:
        plan.benchmark("choose_forecast_model")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=60),
    params:
        job=plan.job(
            "choose_forecast_model",
            datasets=CHOOSING_SERIES,
            until=CHOSEN_UNTIL,
            **HESTON["choice"],
        ),
    script:
        "../scripts/choose_forecast_model.py"


rule compare_with_vix:
    input:
        path=plan.work("heston/sp500.path.parquet"),
        vix=plan.series("vix"),
    output:
        table=plan.table("heston_vix"),
    log:
        plan.log("compare_with_vix"),
    benchmark:
        plan.benchmark("compare_with_vix")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("compare_with_vix"),
    script:
        "../scripts/compare_with_vix.py"


rule rank_heston_truths:
    output:
        ranks=plan.work("heston_calibration/{first,[0-9]+}.csv"),
    log:
        plan.log("rank_heston_truths.{first}"),
    benchmark:
        plan.benchmark("rank_heston_truths.{first}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=60),
    params:
        job=plan.job(
            "rank_heston_truths",
            seeded=True,
            simulations=lambda wildcards: min(
                SIMULATIONS_PER_JOB, HESTON["calibration"]["simulations"] - int(wildcards.first)
            ),
            first=lambda wildcards: int(wildcards.first),
            days=HESTON["calibration"]["days"],
            ess=HESTON["calibration"]["ess"],
        ),
    script:
        "../scripts/rank_heston_truths.py"


rule calibrate_heston:
    input:
        ranks=expand(
            rules.rank_heston_truths.output.ranks,
            first=range(0, HESTON["calibration"]["simulations"], SIMULATIONS_PER_JOB),
        ),
    output:
        ranks=plan.table("heston_ranks"),
        coverage=plan.table("heston_calibration"),
    log:
        plan.log("calibrate_heston"),
    benchmark:
        plan.benchmark("calibrate_heston")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=10),
    params:
        job=plan.job("calibrate_heston"),
    script:
        "../scripts/calibrate_heston.py"


plan.report_inputs += rules.calibrate_heston.output
plan.add_figure("volatility_calibration", "heston", {"ranks": plan.table("heston_ranks")})
if PRICE_SERIES:
    plan.report_inputs += rules.collect_volatility.output
    plan.report_inputs += expand(rules.fit_volatility.output.summary, dataset=PRICE_SERIES)
    plan.report_inputs += expand(rules.backtest_volatility.output.summary, dataset=PRICE_SERIES)
if CHOOSING_SERIES:
    plan.report_inputs += rules.choose_forecast_model.output
if "sp500" in PRICE_SERIES and "vix" in plan.datasets:
    plan.add_figure("volatility_vix", "heston", {"table": plan.table("heston_vix")})

# The preset's series share two figures, and each of the user's has its own two.
if keys := [key for key in PRICE_SERIES if key in PRESET_SERIES]:
    inputs = {"paths": expand(rules.fit_volatility.output.path, dataset=keys)}
    plan.add_figure("volatility_paths", "heston", inputs, labels=plan.labels(keys))
if keys := [key for key in CHOOSING_SERIES if key in PRESET_SERIES]:
    inputs = {"tables": expand(rules.backtest_volatility.output.forecasts, dataset=keys)}
    plan.add_figure("volatility_backtest", "heston", inputs, labels=plan.labels(keys))
for key in [key for key in PRICE_SERIES if key not in PRESET_SERIES]:
    fitted = {name: plan.work(f"heston/{key}.{name}.parquet") for name in ("path", "forecast")}
    tested = {"tables": [plan.work(f"heston/{key}.backtest.parquet")]}
    for drawing, inputs in {"volatility_forecast": fitted, "volatility_backtest": tested}.items():
        plan.add_figure(f"{drawing}_{key}", "heston", inputs, drawing, labels=plan.labels([key]))
