"""What the text quotes, derived from the saved tables."""

import pandas as pd


def errors_by_shape(fits: pd.DataFrame, paths: int) -> pd.Series:
    """The mean RMSE of the authors' variant under each Hurst function."""
    own = fits[(fits["method"] == "authors") & (fits["paths"] == paths)]
    return own.groupby("shape")["rmse"].mean().reindex(["falling", "rising"])
