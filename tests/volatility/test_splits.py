"""An unadjusted split is no crash, and a crash is no split."""

import numpy as np
import pandas as pd
import pytest

from noisefit import InputError, fit_volatility
from noisefit.data.packaged import PACKAGED_SERIES
from noisefit.volatility.market import read_market

QUICK = {"ess": 30, "seed": 0}


def unadjusted(prices, ratio, row):
    """As they were quoted, if the price was multiplied by `ratio` at this row."""
    return prices.div(np.where(np.arange(len(prices)) < row, ratio, 1), axis=0)


@pytest.mark.parametrize("row", [10, 500, 899])
@pytest.mark.parametrize(
    ("ratio", "name"),
    [
        (1 / 2, "2-for-1"),
        (2 / 3, "3-for-2"),
        (2 / 5, "5-for-2"),
        (1 / 10, "10-for-1"),
        (2, "1-for-2"),
        (12, "1-for-12"),
    ],
)
def test_a_split_is_refused_by_name_or_adjusted(bars, ratio, name, row):
    prices = unadjusted(bars["Close"], ratio, row)
    with pytest.raises(InputError, match=f"at {prices.index[row].date()} .like a {name} split"):
        read_market(prices)
    adjusted = read_market(prices, outliers="drop")
    np.testing.assert_allclose(adjusted.steps.prices, bars["Close"])
    assert f"like a {name} split" in " ".join(adjusted.cautions)
    assert read_market(prices, outliers="keep").history.returns[row - 1] == pytest.approx(
        np.log(ratio), abs=0.05
    )


def test_the_adjusted_risk_is_that_of_the_true_prices(bars, fit):
    prices = unadjusted(bars["Close"], 1 / 2, 897)
    dropped, kept = (
        fit_volatility(prices, outliers=choice, ess=40, seed=0).forecast(1).value_at_risk()
        for choice in ("drop", "keep")
    )
    assert dropped == pytest.approx(fit.forecast(1).value_at_risk(), rel=0.01)
    assert kept > 1.5 * dropped


def test_bars_returns_portfolios_and_updates_are_checked_too(bars, fit):
    table = bars[["Open", "High", "Low", "Close"]]
    split = unadjusted(table, 1 / 3, 400)
    book = pd.DataFrame({"a": split["Close"], "b": table["Open"]})
    for data, clean, options in (
        (split, table, {}),
        (split["Close"].pct_change(), table["Close"].pct_change(), {"kind": "returns"}),
        (book, book.assign(a=table["Close"]), {"weights": {"a": 0.5, "b": 0.5}}),
    ):
        with pytest.raises(InputError, match="3-for-1 split"):
            read_market(data, **options)
        found, truth = (read_market(one, outliers="drop", **options) for one in (data, clean))
        np.testing.assert_allclose(found.history.returns, truth.history.returns, atol=1e-12)
        np.testing.assert_allclose(found.history.measures, truth.history.measures)
    with pytest.raises(InputError, match="2-for-1 split"):
        fit.update(bars["Close"].iloc[-1] / 2)


@pytest.mark.parametrize("outliers", ["ask", "drop"])
def test_real_crashes_are_kept(bars, outliers):
    """Oil lost a third, as in a 3-for-2 split, and the VIX has gained a half and doubled."""
    calm = unadjusted(bars["Close"], 0.59, 500)
    for prices in (PACKAGED_SERIES["wti"]()[:"1995"], PACKAGED_SERIES["vix"](), calm):
        market = read_market(prices, outliers=outliers)
        np.testing.assert_array_equal(market.steps.prices, prices.dropna())
        assert np.nanmax(np.abs(market.history.returns)) > 0.4
