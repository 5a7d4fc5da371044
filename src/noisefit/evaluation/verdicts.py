"""Judging published claims by stated rules."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from noisefit.evaluation.uncertainty import Measured

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE = "reproduced", "not reproduced", "inconclusive"
COLUMNS = ["id", "source", "claim", "published", "measured", "low", "high", "rule", "verdict"]
_LIMITS = ("at_least", "at_most")


def evidence_table(measurements: Mapping[str, Measured], caveat: str = "") -> pd.DataFrame:
    """What a study measured for each claim id.

    A `caveat` says why this run cannot decide them (too small, or on other data). Concatenate
    tables to give claims different caveats.
    """
    rows = [(claim, *measured, caveat) for claim, measured in measurements.items()]
    return pd.DataFrame(rows, columns=["id", "measured", "low", "high", "caveat"])


def judge_claims(claims: list[dict[str, Any]], evidence: list[pd.DataFrame]) -> pd.DataFrame:
    """The ledger. A claim holds if its whole interval lies within `at_least` and `at_most`."""
    by_id = {row["id"]: row for table in evidence for row in table.to_dict("records")}
    if unmatched := set(by_id) ^ {claim["id"] for claim in claims}:
        raise ValueError(f"claims and evidence do not match: {sorted(unmatched)}")
    return pd.DataFrame([_judged(claim, by_id[claim["id"]]) for claim in claims], None, COLUMNS)


def _judged(claim: dict[str, Any], evidence: dict[str, Any]) -> dict[str, Any]:
    least, most = claim.get("at_least", -math.inf), claim.get("at_most", math.inf)
    low, high = evidence["low"], evidence["high"]
    verdict, reason = INCONCLUSIVE, ""
    if pd.notna(evidence["caveat"]) and evidence["caveat"]:
        reason = evidence["caveat"]
    elif math.isnan(low) or math.isnan(high):
        reason = "this run could not measure it"
    elif least <= low and high <= most:
        verdict = REPRODUCED
    elif high < least or low > most:
        verdict = NOT_REPRODUCED
    else:
        reason = "the 95% interval spans the limit"
    limits = [f"{key.replace('_', ' ')} {claim[key]:g}" for key in _LIMITS if key in claim]
    rule = f"{claim['measure']} Holds if {' and '.join(limits)}."
    if reason:
        rule += f" Undecided: {reason}."
    return {**claim, **evidence, "rule": rule, "verdict": verdict}
