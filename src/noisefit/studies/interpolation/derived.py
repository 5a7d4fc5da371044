"""What the report shows, derived from the saved tables."""

import pandas as pd


def synthetic_rows(bands: pd.DataFrame) -> pd.DataFrame:
    """The bands on simulated paths, with `simulated` for `truth`, which marks observed data.

    No data set's id has a space, so none of their rows can pass.
    """
    own = bands[bands["dataset"].astype(str).str.startswith("synthetic ")]
    return own.drop(columns="path").rename(columns={"truth": "simulated"})
