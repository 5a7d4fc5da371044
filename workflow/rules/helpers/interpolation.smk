def evenly_spaced(wildcards):
    datasets = {key: plan.datasets[key] for key in SERIES_JOBS.datasets_of(wildcards)}
    return [
        key
        for key, dataset in datasets.items()
        if dataset.get("spacing", "rows" if dataset.get("kind") == "prices" else "time") == "rows"
    ]


def add_bands(name, drawing, group, **settings):
    bands = SERIES_JOBS.files(rules.interpolate_series.output.bands, group)
    plan.add_figure(
        name, "interpolation", {"bands": bands}, drawing, names=SERIES_JOBS.names, **settings
    )
