"""pandas objects as plain values, for JSON."""

import json
from typing import Any

import pandas as pd


def plain(table: pd.DataFrame, orient: Any = "index") -> Any:
    """A table as strict JSON values, with null for NaN."""
    return json.loads(table.to_json(orient=orient, double_precision=15))
