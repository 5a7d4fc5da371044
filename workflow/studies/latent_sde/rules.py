"""Recovering a known h(t) with the latent SDE, as its settings vary."""

from noisefit.core.seeds import derive_seed
from noisefit.pipeline.plan import Plan, expand
from noisefit.studies.latent_sde.cases import cases_by_job


def declare(plan: Plan) -> None:
    sizes = plan.config["latent_sde"]
    cases = cases_by_job(sizes)
    # One seed for all jobs, so that the sweeps share their paths.
    seed = derive_seed(plan.config["seed"], "latent_sde")
    trained = plan.rule(
        "train_latent_sdes",
        output={
            "curves": plan.work("latent_sde/{share}.curves.parquet"),
            "training": plan.work("latent_sde/{share}.training.parquet"),
        },
        settings={
            "cases": lambda wildcards: cases[wildcards.share],
            "training": sizes["training"],
            "seed": seed,
        },
        mem_mb=2500,
        runtime=60,
    )
    compared = plan.rule(
        "train_through_torchsde",
        output={"solvers": plan.table("latent_solvers")},
        settings={
            "base": sizes["base"],
            "training": sizes["training"] | {"steps": sizes["torchsde_steps"]},
            "seed": seed,
        },
        mem_mb=3000,
        runtime=120,
    )
    tables = plan.rule(
        "evaluate_latent_sdes",
        input={"curves": expand(trained["curves"], share=cases)},
        output={
            "fits": plan.table("latent_fits"),
            "scores": plan.table("latent_scores"),
            "examples": plan.table("latent_examples"),
            "theorem": plan.table("latent_theorem"),
            "evidence": plan.evidence("latent_sde"),
        },
        settings=sizes,
        runtime=5,
    )
    plan.report(tables["fits"], tables["scores"], tables["theorem"], compared["solvers"])
    plan.add_figure("latent_examples", {"curves": tables["examples"]})
    plan.add_figure("latent_sweeps", {"scores": tables["scores"]})
