"""What the report shows, derived from the saved tables."""

import pandas as pd

from noisefit.evaluation.uncertainty import with_ends

_FEWEST_FOR_AN_INTERVAL = 3


def without_thin_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """Student's interval from two fits would dwarf all the others."""
    enough = scores["fits"] >= _FEWEST_FOR_AN_INTERVAL
    ends = [end for score in ("rmse", "log_likelihood") for end in with_ends(score)[1:]]
    return scores.assign(**{end: scores[end].where(enough) for end in ends})


def errors_by_shape(fits: pd.DataFrame, paths: int) -> pd.Series:
    """The mean RMSE of the authors' variant under each Hurst function."""
    own = fits[(fits["method"] == "authors") & (fits["paths"] == paths)]
    return own.groupby("shape")["rmse"].mean().reindex(["falling", "rising"])
