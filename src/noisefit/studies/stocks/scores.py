"""Scores of the models on each series, and the evidence on the appendix's claim about them."""

from typing import Any

import pandas as pd
from scipy import stats

from noisefit.evaluation.uncertainty import (
    UNMEASURED,
    Measured,
    paired_difference,
    root_mean_square,
)
from noisefit.evaluation.verdicts import evidence_table
from noisefit.studies.latent_sde.cases import below_budget

TICKERS = {"AAPL", "AMZN", "GOOGL", "MSFT"}
FEWEST_REPEATS = 3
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


def posterior_fits(tables: dict[tuple[str, int], pd.DataFrame]) -> pd.DataFrame:
    """The Girsanov posteriors' NLL a day, from the days of each series and repeat."""
    rows = [
        (dataset, repeat, method, own["fit_nll"].mean())
        for (dataset, repeat), days in tables.items()
        for method, own in days[days["objective"] == "girsanov"].groupby("method", sort=False)
    ]
    return pd.DataFrame(rows, columns=["dataset", "repeat", "method", "fit_nll"])


def stock_evidence(
    posteriors: pd.DataFrame, tickers: dict[str, str], training: dict[str, Any]
) -> pd.DataFrame:
    """`tickers` maps the ids of the preset's series to their tickers, or to nothing.

    The claim is about these four stocks, so its interval counts only the chance of training.
    """
    named = [key for key, ticker in tickers.items() if ticker in TICKERS]
    rows = posteriors[posteriors["dataset"].isin(named or tickers)]
    fits = rows.pivot(index=["dataset", "repeat"], columns="method", values="fit_nll").dropna()
    counts = fits.groupby("dataset").size()
    reasons = [
        ""
        if {tickers[key] for key in counts.index} == TICKERS
        else "this run lacks fits of the four stocks of Tong et al.",
        below_budget(training),
        f"fewer than {FEWEST_REPEATS} seeds were trained"
        if (counts < FEWEST_REPEATS).any()
        else "",
    ]
    claim, alone = "stocks_best_train_nll", _gap(fits, ["brownian"])
    beside = "Against H = 1/2 alone it is {:.2f} ({:.2f} to {:.2f}).".format(*alone)
    return evidence_table(
        {claim: _gap(fits, ["constant-h", "brownian"])},
        next(filter(None, reasons), ""),
        {claim: "" if pd.isna(alone.low) else beside},
    )


def _gap(fits: pd.DataFrame, rivals: list[str]) -> Measured:
    """The NLL with a learnt h(t) less that of each stock's best rival, over stocks and seeds."""
    if not len(fits):
        return UNMEASURED
    gaps = pd.concat(
        own["learnt-h"] - own[own[rivals].mean().idxmin()] for _, own in fits.groupby("dataset")
    ).groupby("dataset")
    mean, counts = gaps.mean().mean(), gaps.size()
    error = (gaps.var() / counts).sum(skipna=False) ** 0.5 / len(counts)
    half = stats.t.ppf(0.975, (counts - 1).sum()) * error
    return Measured(mean, mean - half, mean + half)
