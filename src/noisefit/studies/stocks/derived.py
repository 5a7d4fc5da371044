"""What the text quotes, derived from the saved tables."""

import pandas as pd


def wins(scores: pd.DataFrame, method: str, objective: str) -> int:
    """On how many series the model's test NLL is clearly below the random walk's."""
    own = scores[(scores["method"] == method) & (scores["objective"] == objective)]
    return int((own["excess_high"] < 0).sum())


def widest_spread(posteriors: pd.DataFrame) -> float:
    """The largest range of the posterior's NLL over the seeds of one model on one series."""
    by_fit = posteriors.groupby(["dataset", "method"])["fit_nll"]
    return float((by_fit.max() - by_fit.min()).max())
