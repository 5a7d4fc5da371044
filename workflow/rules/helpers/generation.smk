def image_origin(key):
    return plan.datasets[key].get("download") or plan.datasets[key].get("package")


def sets_to_generate():
    """Training is costly, so any set but the appendix's must name the study in its `studies`."""
    return [
        key
        for key in plan.datasets_for("generation", "images")
        if image_origin(key) in ("mnist", "digits", "fashion-mnist")
        or "studies" in plan.datasets[key]
    ]


def generated_from(*origins):
    keys = sets_to_generate()
    return next((key for origin in origins for key in keys if image_origin(key) == origin), None)


def score_trainings(study):
    """By name. Under H = 1/2 the two forms are one model."""
    variants = {"brownian": {"form": "both", "schedule": "brownian", "hurst": [0.5, 0.5]}}
    for form in study["forms"]:
        for name, hurst in study["schedules"].items():
            variants[f"{form}-{name}"] = {"form": form, "schedule": name, "hurst": hurst}
    return {
        f"{name}-{repeat}": variant | {"repeat": repeat}
        for repeat in range(1, study["seeds"] + 1)
        for name, variant in variants.items()
    }


def score_model_files(names):
    return [f"{plan.folder}/models/{{dataset}}/{name}.safetensors" for name in names]
