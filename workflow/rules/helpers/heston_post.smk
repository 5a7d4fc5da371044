def post_fits(table):
    """One of the tables that every method leaves."""
    sampled = expand(rules.sample_post_series.output[table], sampler=POST["samplers"])
    return [rules.apply_flows.output[table], *sampled]
