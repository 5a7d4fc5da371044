def board_readings(keys):
    """The preset's series are regular, so their weekends do not count as time."""
    return {
        key: {
            "kind": plan.datasets[key].get("kind", None if key in BOARD_JOBS.own else "path"),
            "by_time": plan.datasets[key].get(
                "spacing", "time" if key in BOARD_JOBS.own else "rows"
            )
            == "time",
            "keep_outliers": plan.datasets[key].get("outliers") == "keep",
        }
        for key in keys
    }


def board_sizes(group):
    """The seed leaves the model out, so that every model meets the same splits."""
    origins = BOARD["own_origins" if group in BOARD_JOBS.own else "origins"]
    return {"window": BOARD["window"], "origins": origins, "seed": config["seed"]}


def board_share(wildcards):
    return BOARD_PRICE_JOBS.get(wildcards.model) or BOARD_JOBS.share_of(wildcards)


def add_board_figure(name, drawing, groups, **inputs):
    inputs["standings"] = plan.table("leaderboard")
    plan.add_figure(name, "leaderboard", inputs, drawing, names=BOARD_NAMES, groups=groups)
