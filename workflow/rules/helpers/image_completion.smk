def images_from(*sources):
    """The first of the preset's image sets that comes from one of these, in their order."""
    origins = {
        plan.datasets[key].get("download") or plan.datasets[key]["package"]: key
        for key in IMAGE_JOBS.preset
    }
    return next((origins[source] for source in sources if source in origins), None)
