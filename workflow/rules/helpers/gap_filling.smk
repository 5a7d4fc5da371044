def filling_problems(group):
    """Their seed leaves the model out, so that every model meets the same ones."""
    priced = [plan.datasets[key].get("kind") == "prices" for key in FILLING_GROUPS[group]]
    return {
        "kinds": ["prices" if prices else "other real" for prices in priced],
        "synthetic": group == "shared",
        "points": FILLING["points"],
        "repeats": FILLING["repeats"],
        "seed": derive_seed(config["seed"], "gap_filling", group),
    }
