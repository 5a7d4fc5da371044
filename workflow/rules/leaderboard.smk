from noisefit.pipeline.model_jobs import SHARED, ModelJobs
from noisefit.reporting.methods import label_of
from noisefit.studies.leaderboard.entrants import PRICE_PREFIX


include: "helpers/leaderboard.smk"


BOARD = config["leaderboard"]
BOARD_SERIES = plan.datasets_for("leaderboard")
BOARD_JOBS = ModelJobs(plan, "leaderboard", BOARD_SERIES)
BOARD_PRICE_MODELS = {PRICE_PREFIX + name: label_of(name) for name in BOARD["price_models"]}
BOARD_NAMES = BOARD_JOBS.names + list(BOARD_PRICE_MODELS.items())
BOARD_PRICE_JOBS = {
    SHARED if BOARD["price_jobs"] == 1 else f"_prices{job}": (job, BOARD["price_jobs"])
    for job in range(1, BOARD["price_jobs"] + 1)
}
for group in BOARD_PRICE_JOBS:
    BOARD_JOBS.model_groups.setdefault(group, [])


rule score_leaderboard:
    input:
        series=lambda wildcards: [plan.series(key) for key in BOARD_JOBS.datasets_of(wildcards)],
    output:
        scores=plan.work("leaderboard/{dataset}/{model}.parquet"),
    log:
        plan.log("score_leaderboard.{dataset}.{model}"),
    benchmark:
        plan.benchmark("score_leaderboard.{dataset}.{model}")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=30, gpu=BOARD_JOBS.trains),
    params:
        job=plan.job(
            "score_leaderboard",
            models=BOARD_JOBS.models_of,
            price_models=lambda w: list(BOARD_PRICE_MODELS) if w.model in BOARD_PRICE_JOBS else [],
            datasets=BOARD_JOBS.datasets_of,
            readings=lambda wildcards: board_readings(BOARD_JOBS.datasets_of(wildcards)),
            sizes=lambda wildcards: board_sizes(wildcards.dataset),
            paths=BOARD["paths"],
            share=board_share,
        ),
    script:
        "../scripts/score_leaderboard.py"


rule rank_models:
    input:
        scores=BOARD_JOBS.files(rules.score_leaderboard.output.scores, SHARED, *BOARD_JOBS.own),
        series=[plan.series(key) for key in BOARD_SERIES],
    output:
        standings=plan.table("leaderboard"),
        by_series=plan.table("leaderboard_by_series"),
        pairs=plan.table("leaderboard_pairs"),
        scores=plan.table("leaderboard_splits"),
        timing=plan.table("leaderboard_timing"),
        about=plan.work("leaderboard/about.json"),
    log:
        plan.log("rank_models"),
    benchmark:
        plan.benchmark("rank_models")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=10),
    params:
        job=plan.job(
            "rank_models",
            datasets=BOARD_SERIES,
            own=BOARD_JOBS.own,
            readings=board_readings(BOARD_SERIES),
            sizes={key: board_sizes(key) for key in BOARD_SERIES},
            order=[key for key, _ in BOARD_NAMES],
            models={
                key: {fact: plan.models[key][fact] for fact in ("use", "settings")}
                for key in BOARD_JOBS.models
            },
        ),
    script:
        "../scripts/rank_models.py"


plan.report_inputs += rules.rank_models.output
if BOARD_JOBS.preset:
    BOARD_POOLS = [("prices", "Prices"), ("other", "Other series")]
    add_board_figure("leaderboard", "leaderboard", BOARD_POOLS)
    add_board_figure("leaderboard_coverage", "leaderboard_coverage", BOARD_POOLS)
    add_board_figure(
        "leaderboard_cost", "leaderboard_cost", BOARD_POOLS, costs=plan.table("leaderboard_timing")
    )
for key in BOARD_JOBS.own:
    add_board_figure(f"standings_{key}", "leaderboard", [(f"own_{key}", "")])
