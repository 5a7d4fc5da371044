# Each source has its own rule, so that a change to the reader reruns only what it read.
rule read_series:
    output:
        data=plan.series("{dataset}"),
        about=plan.about("{dataset}"),
    log:
        plan.log("read_series.{dataset}"),
    benchmark:
        plan.benchmark("read_series.{dataset}")
    wildcard_constraints:
        dataset=ids_from("series", "path"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=15),
    params:
        job=plan.job("read_series", dataset=preparation),
    script:
        "../scripts/read_series.py"


rule load_packaged_series:
    output:
        data=plan.series("{dataset}"),
        about=plan.about("{dataset}"),
    log:
        plan.log("load_packaged_series.{dataset}"),
    benchmark:
        plan.benchmark("load_packaged_series.{dataset}")
    wildcard_constraints:
        dataset=ids_from("series", "package"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=15),
    params:
        job=plan.job("load_packaged_series", dataset=preparation),
    script:
        "../scripts/load_packaged_series.py"


rule load_packaged_images:
    output:
        data=plan.images("{dataset}"),
        about=plan.about("{dataset}"),
    log:
        plan.log("load_packaged_images.{dataset}"),
    benchmark:
        plan.benchmark("load_packaged_images.{dataset}")
    wildcard_constraints:
        dataset=ids_from("images", "package"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=15),
    params:
        job=plan.job("load_packaged_images", dataset=preparation),
    script:
        "../scripts/load_packaged_images.py"


rule take_prices:
    input:
        unpack(download),
    output:
        data=plan.series("{dataset}"),
        about=plan.about("{dataset}"),
    log:
        plan.log("take_prices.{dataset}"),
    benchmark:
        plan.benchmark("take_prices.{dataset}")
    wildcard_constraints:
        dataset=ids_from("series", "ticker"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=1000, runtime=15),
    params:
        job=plan.job("take_prices", dataset=preparation),
    script:
        "../scripts/take_prices.py"


rule prepare_images:
    input:
        unpack(download),
    output:
        data=plan.images("{dataset}"),
        about=plan.about("{dataset}"),
    log:
        plan.log("prepare_images.{dataset}"),
    benchmark:
        plan.benchmark("prepare_images.{dataset}")
    wildcard_constraints:
        dataset=ids_from("images", "path", "download"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=4000, runtime=15),
    params:
        job=plan.job("prepare_images", dataset=preparation),
    script:
        "../scripts/prepare_images.py"


# Compute nodes are often offline, so downloads run where Snakemake does.
rule download_prices:
    output:
        data="data/prices_{name}.parquet",
    log:
        plan.log("download_prices.{name}"),
    benchmark:
        plan.benchmark("download_prices.{name}")
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=60),
    params:
        job=download_job("download_prices"),
    script:
        "../scripts/download_prices.py"


rule download_images:
    output:
        data="data/images_{name}.npz",
    log:
        plan.log("download_images.{name}"),
    benchmark:
        plan.benchmark("download_images.{name}")
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **plan.needs(mem_mb=2000, runtime=60),
    params:
        job=download_job("download_images"),
    script:
        "../scripts/download_images.py"


plan.report_inputs += [plan.about(key) for key in plan.datasets]

for key, dataset in plan.datasets.items():
    if dataset["type"] == "images":
        inputs = {"images": plan.images(key)}
        plan.add_figure(f"images_{key}", "data", inputs, "images", labels=plan.labels([key]))
    elif is_users_own(dataset):
        inputs = {"series": [plan.series(key)]}
        plan.add_figure(f"series_{key}", "data", inputs, "series", labels=plan.labels([key]))

PRESET_SERIES = [
    key for key, d in plan.datasets.items() if d["type"] == "series" and not is_users_own(d)
]
if PRESET_SERIES:
    inputs = {"series": [plan.series(key) for key in PRESET_SERIES]}
    plan.add_figure("series", "data", inputs, labels=plan.labels(PRESET_SERIES))
