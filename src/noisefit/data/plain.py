"""pandas objects as plain values and words, for JSON and messages."""

import json
from typing import Any

import pandas as pd


def plain(table: pd.DataFrame, orient: Any = "index") -> Any:
    """A table as strict JSON values, with null for NaN."""
    return json.loads(table.to_json(orient=orient, double_precision=15))


def first_and_count(values: pd.Series) -> str:
    """Such as "-999 at 2024-01-31 and 2 more"."""
    first = f"{values.iloc[0]:g} at {values.index[:1].astype(str)[0]}"
    return f"{first} and {len(values) - 1:,} more" if len(values) > 1 else first
