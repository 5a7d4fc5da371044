"""Scores of the models on each series, and the evidence on the appendix's claim about them."""

import pandas as pd

from noisefit.evaluation.uncertainty import (
    UNMEASURED,
    mean_interval,
    paired_difference,
    root_mean_square,
)
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.latent_sde.cases import FEWEST_STEPS

TICKERS = {"AAPL", "AMZN", "GOOGL", "MSFT"}
_COLUMNS = [
    *["dataset", "objective", "method", "failure", "train_days", "test_days", "hurst", "fit_nll"],
    *["train_nll", "test_nll", "test_rmse", "excess", "excess_low", "excess_high"],
]


def score_stocks(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """NLLs are in nats a day. `excess` is the test NLL less the random walk's."""
    rows = []
    for dataset, days in tables.items():
        walk = days.loc[days["tested"] & (days["method"] == "random-walk"), "nll"]
        for (objective, method), own in days.groupby(["objective", "method"], sort=False):
            row = {"dataset": dataset, "objective": objective, "method": method}
            if own["failure"].notna().any():
                rows.append(row | {"failure": own["failure"].iloc[0]})
                continue
            train, test = own[~own["tested"]], own[own["tested"]]
            row |= {"train_days": len(train) - 1, "test_days": len(test)}
            row |= {**train[["hurst", "fit_nll"]].mean(), "train_nll": train["nll"].mean()}
            errors = (test["return"] - test["mean"]).to_numpy()
            row |= {"test_nll": test["nll"].mean(), "test_rmse": root_mean_square(errors)}
            if len(walk):
                excess = paired_difference(test["nll"].to_numpy(), walk.to_numpy())
                row |= excess.columns("excess")
            rows.append(row)
    return pd.DataFrame(rows, columns=_COLUMNS)


def stock_evidence(scores: pd.DataFrame, tickers: dict[str, str], steps: int) -> pd.DataFrame:
    """`tickers` maps the ids of the preset's series to their tickers, or to nothing."""
    named = [key for key, ticker in tickers.items() if ticker in TICKERS]
    rows = scores[(scores["objective"] == "girsanov") & scores["dataset"].isin(named or tickers)]
    fits = rows.pivot(index="dataset", columns="method", values="fit_nll").dropna()
    measured, caveat = UNMEASURED, ""
    if len(fits):
        measured = mean_interval(fits["learnt-h"] - fits[["constant-h", "brownian"]].min(axis=1))
    if {tickers[key] for key in fits.index} != TICKERS:
        caveat = "this run lacks fits of the text's four stocks"
    elif steps < FEWEST_STEPS:
        caveat = f"fewer than {FEWEST_STEPS:,} training steps"
    return evidence_table({"stocks_best_train_nll": measured}, caveat)
