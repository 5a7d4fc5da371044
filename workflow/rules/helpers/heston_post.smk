def post_batches(sampler=None):
    """The repeats that each job fits, by the first of them. No result depends on this division."""
    sampled = min(POST["sampled_repeats"], POST["repeats"]) if sampler == "mclmc-post" else 1
    repeats, size = range(sampled if sampler else POST["repeats"]), POST["series_in_a_job"]
    return {str(first): list(repeats[first : first + size]) for first in repeats[::size]}


def post_fits(table):
    """One of the tables that every method leaves. Only the example has draws and paths."""
    files = [expand(rules.apply_flows.output[table], first=post_batches())]
    for sampler in POST["samplers"]:
        pattern = rules.sample_post_series.output[table]
        files.append(expand(pattern, sampler=sampler, first=post_batches(sampler)))
    return [file for own in files for file in (own if table == "scores" else own[:1])]
