"""Score-based models of images under each Hurst schedule."""

from collections.abc import Iterable
from typing import Any

from noisefit.pipeline.plan import Plan, expand
from noisefit.pipeline.studies import claims_of

TABLES = ("trainings", "curves", "gaps", "losses", "levels", "slip")


def declare(plan: Plan) -> None:
    sizes = plan.config["generation"]
    sets, trainings = _sets_to_generate(plan), _trainings(sizes)
    images = {"images": plan.images("{dataset}")}
    common = {"longest_side": sizes["longest_side"], "seed": plan.config["seed"]}

    def models(names: Iterable[str]) -> list[str]:
        return [f"{plan.folder}/models/{{dataset}}/{name}.safetensors" for name in names]

    def first_from(*origins: str) -> str | None:
        return next((key for o in origins for key in sets if _origin(plan, key) == o), None)

    plan.rule(
        "train_score_models",
        input=images,
        output={"models": models(trainings if sizes["share_a_job"] else ["{training}"])},
        constraints={"training": "|".join(trainings)},
        settings={
            "trainings": lambda wildcards: [
                training
                for name, training in trainings.items()
                if wildcards.get("training", name) == name
            ],
            **common,
            **sizes["training"],
        },
        mem_mb=4000,
        runtime=120,
        gpu=True,
    )
    scored = plan.rule(
        "evaluate_score_models",
        input=images | {"models": models(trainings)},
        output={
            name: plan.work(f"generation/{{dataset}}/{name}.parquet")
            for name in ("facts", "bits", "losses", "pictures")
        },
        settings={"trainings": list(trainings.items()), **common, **sizes["scoring"]},
        mem_mb=6000,
        runtime=60,
        gpu=True,
    )
    tables = plan.rule(
        "summarise_generation",
        input={name: expand(scored[name], dataset=sets) for name in ("facts", "bits", "losses")},
        output={
            "summary": plan.table("generation"),
            **{name: plan.table(f"generation_{name}") for name in TABLES},
            "evidence": plan.evidence("generation"),
        },
        settings={
            "datasets": sets,
            "places": {
                "mnist": first_from("mnist", "digits"),
                "fashion": first_from("fashion-mnist"),
            },
            "schedules": sizes["schedules"],
            "longest_side": sizes["longest_side"],
            **{key: sizes["training"][key] for key in ("mixture", "batch")},
            "limits": {claim["id"]: claim.get("at_most") for claim in claims_of("generation")},
        },
        mem_mb=2000,
    )

    plan.report(*tables.values())
    plan.add_figure("generation_levels", {"levels": tables["levels"]})
    for key in sets:
        drawn = {"pictures": scored["pictures"].format(dataset=key)}
        for draw, inputs, settings in (
            ("generation_strips", drawn, {"form": sizes["forms"][0]}),
            ("generation_samples", drawn, {}),
            ("generation_curves", {"curves": tables["curves"]}, {"forms": sizes["forms"]}),
        ):
            plan.add_figure(f"{draw}_{key}", inputs, draw, labels=plan.labels([key]), **settings)


def _origin(plan: Plan, key: str) -> str | None:
    return plan.datasets[key].get("download") or plan.datasets[key].get("package")


def _sets_to_generate(plan: Plan) -> list[str]:
    """Training is costly, so any set but the appendix's must name the study in its `studies`."""
    return [
        key
        for key in plan.datasets_for("generation", "images")
        if _origin(plan, key) in ("mnist", "digits", "fashion-mnist")
        or "studies" in plan.datasets[key]
    ]


def _trainings(sizes: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By name. Under H = 1/2 the two forms are one model."""
    variants = {"brownian": {"form": "both", "schedule": "brownian", "hurst": [0.5, 0.5]}}
    for form in sizes["forms"]:
        for name, hurst in sizes["schedules"].items():
            variants[f"{form}-{name}"] = {"form": form, "schedule": name, "hurst": hurst}
    for name in sizes["yardsticks"]:
        variants[name] = {"form": "both", "schedule": name, "hurst": None}
    return {
        f"{name}-{repeat}": variant | {"repeat": repeat}
        for repeat in range(1, sizes["seeds"] + 1)
        for name, variant in variants.items()
    }
