"""Barmaz's samplers and flows on simulated series, beside the exact posterior."""

from noisefit.core.seeds import derive_seed
from noisefit.pipeline.plan import Plan, expand

FIT_TABLES = ("scores", "draws", "paths")
FIGURES = {
    "post_example": ["example"],
    "post_mclmc": ["draws"],
    "post_marginals": ["draws"],
    "post_paths": ["example", "paths"],
    "post_final_variance": ["example", "final_variance"],
    "post_xi": ["xi"],
    "post_peaks": ["scores"],
    "post_flow_checks": ["ranks", "tempering"],
}


def declare(plan: Plan) -> None:
    sizes, seed = plan.config["heston_post"], plan.config["seed"]
    # The many small steps of JAX rules that train nothing gain little from a GPU.
    long_job = {"mem_mb": 3000, "runtime": 240, "gpu": plan.config["device"] == "cuda"}

    def batches(sampler: str | None = None) -> dict[str, list[int]]:
        """The repeats that each job fits, by the first of them."""
        count, size = sizes["repeats"], sizes["series_in_a_job"]
        if sampler == "mclmc-post":
            count = min(count, sizes["sampled_repeats"])
        elif sampler:
            count = min(count, sizes["compared_repeats"])
        repeats = range(count)
        return {str(first): list(repeats[first : first + size]) for first in repeats[::size]}

    series = plan.rule(
        "simulate_post_series",
        output={"series": plan.work("post/series.parquet"), "example": plan.table("post_example")},
        settings={"steps": sizes["steps"], "repeats": sizes["repeats"]},
        seeded=True,
        mem_mb=2000,
    )["series"]
    sampled = plan.rule(
        "sample_post_series",
        input={"series": series},
        output={
            t: plan.work(f"post/sampled/{{sampler}}/{{first}}.{t}.parquet") for t in FIT_TABLES
        },
        settings={
            "seed": lambda w: derive_seed(seed, "sample_post_series", f"sampler={w.sampler}"),
            "repeats": lambda w: batches(w.sampler)[w.first],
            "steps": sizes["mclmc_steps"],
            **sizes["chains"],
        },
        **long_job,
    )
    flow = plan.rule(
        "train_flow",
        output={"flow": f"{plan.folder}/flows/{{summaries}}.safetensors"},
        settings={"steps": sizes["steps"], **sizes["training"]},
        seeded=True,
        mem_mb=3000,
        runtime=120,
        gpu=True,
    )["flow"]
    with_flows = {"series": series, "flows": expand(flow, summaries=["basic", "rich"])}
    applied = plan.rule(
        "apply_flows",
        input=with_flows,
        output={t: plan.work(f"post/hybrid/{{first}}.{t}.parquet") for t in FIT_TABLES},
        settings={
            "seed": derive_seed(seed, "apply_flows"),
            "repeats": lambda wildcards: batches()[wildcards.first],
            "draws": sizes["hybrid"]["draws"],
            "particles": sizes["hybrid"]["particles"],
        },
        **long_job,
    )
    checked = plan.rule(
        "check_flows",
        input=with_flows,
        output={
            "ratios": plan.work("post/ratios.parquet"),
            "times": plan.work("post/times.parquet"),
            "tempering": plan.table("post_tempering"),
            "final": plan.table("post_final_variance"),
            "ranks": plan.table("post_ranks"),
        },
        settings={"seed": derive_seed(seed, "apply_flows"), "sizes": sizes["hybrid"]},
        **long_job,
    )
    xi = plan.rule(
        "estimate_low_xi",
        output={"estimates": plan.table("post_xi"), "averages": plan.table("post_xi_averages")},
        settings=sizes["low_xi"],
        seeded=True,
        runtime=60,
    )

    def fits(table: str) -> list[str]:
        """One of the tables that every method leaves. Only the example has draws and paths."""
        files = [expand(applied[table], first=batches())]
        files += [expand(sampled[table], sampler=[s], first=batches(s)) for s in sizes["samplers"]]
        return [file for own in files for file in (own if table == "scores" else own[:1])]

    tables = plan.rule(
        "evaluate_post",
        input={
            **{table: fits(table) for table in FIT_TABLES},
            "xi": xi["estimates"],
            **{name: checked[name] for name in ("ranks", "ratios", "times")},
        },
        output={
            **{t: plan.table(f"post_{t}") for t in ("scores", "averages", "draws", "paths")},
            "evidence": plan.evidence("heston_post"),
        },
        settings={"simulations": sizes["training"]["simulations"]},
    )
    plan.report(tables["averages"], xi["averages"])
    for name, inputs in FIGURES.items():
        plan.add_figure(name, {table: plan.table(f"post_{table}") for table in inputs})
