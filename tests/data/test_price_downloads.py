import datetime
import sys
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from noisefit.core.errors import InputError
from noisefit.data.downloads import DownloadError
from noisefit.data.price_downloads import download_prices
from noisefit.data.reader import read_series
from noisefit.pipeline.datasets import download_file, resolved_datasets

DAYS = pd.bdate_range("2023-01-02", "2025-06-30", name="Date")


@pytest.fixture
def yahoo(monkeypatch):
    """A stand-in with yfinance's traps: an exclusive end, adjusted closes, silent failure."""

    def download(tickers, start=None, end=None, *, auto_adjust=True, progress=True, threads=True):
        if tickers not in ("AAPL", "600000.SS"):
            return pd.DataFrame()
        days = service.days[(service.days >= start) & (service.days < end)]
        columns = {"Close": 9.0} if auto_adjust else {"Adj Close": 9.0, "Close": 10.0}
        frame = pd.DataFrame(columns | {"Volume": 5}, days)
        frame.loc[days.isin(service.unpriced), "Close"] = np.nan
        return frame.set_axis(pd.MultiIndex.from_product([frame.columns, [tickers]]), axis=1)

    service = SimpleNamespace(download=download, days=DAYS, unpriced=DAYS[:0], pauses=[])
    monkeypatch.setattr(time, "sleep", service.pauses.append)
    monkeypatch.setitem(sys.modules, "yfinance", service)
    return service


@pytest.mark.parametrize(("adjusted", "price"), [(True, 9), (False, 10)])
def test_both_ends_are_included(yahoo, adjusted, price):
    prices = download_prices(
        "600000.SH", datetime.date(2024, 1, 1), "2024-12-31", adjusted=adjusted
    )
    assert prices.index.equals(pd.bdate_range("2024-01-01", "2024-12-31"))
    assert (prices == price).all()
    assert (prices.name, prices.index.name) == ("close", "date")


def test_a_range_that_ends_in_the_future_is_kept_under_the_day_that_it_reached(yahoo):
    with pytest.raises(DownloadError, match="only from 2024-01-01 to 2025-06-30"):
        download_prices("AAPL", "2024-01-01", "2200-01-01", adjusted=True)
    asked = {"ticker": "AAPL", "start": "2024-01-01", "end": "2200-01-01"}
    stock = resolved_datasets({"stock": asked})["stock"]
    yesterday = (pd.Timestamp.now("UTC") - pd.Timedelta(days=1)).date()
    assert f"_2024-01-01_{yesterday}_" in download_file(stock)["download"]


def test_a_past_end_without_hyphens_is_not_taken_for_the_future():
    day = pd.Timestamp.now("UTC") - pd.Timedelta(days=1)
    asked = {"ticker": "AAPL", "start": "20200101", "end": f"{day.year}0101"}
    stock = resolved_datasets({"stock": asked})["stock"]
    assert (stock["start"], stock["end"]) == ("2020-01-01", f"{day.year}-01-01")


def test_a_limit_on_requests_is_waited_out(yahoo):
    def download(*arguments, **options):
        return answer(*arguments, **options) if len(yahoo.pauses) > 2 else pd.DataFrame()

    answer, yahoo.download = yahoo.download, download
    assert len(download_prices("AAPL", "2024-01-01", "2024-12-31", adjusted=True)) == 262
    assert yahoo.pauses == [0, 1, 2]


@pytest.mark.parametrize(
    ("absent", "cause"),
    [
        (DAYS, "no prices"),
        (DAYS[DAYS > "2024-11-29"], "only from 2024-01-01 to 2024-11-29"),
        (DAYS[DAYS < "2024-02-01"], "only from 2024-02-01"),
        (DAYS[DAYS.quarter == 2], "only 197 prices for 262 weekdays"),
    ],
)
@pytest.mark.parametrize("as_nan", [False, True])
def test_an_empty_or_partial_answer_fails(yahoo, absent, cause, as_nan):
    yahoo.days, yahoo.unpriced = DAYS if as_nan else DAYS.difference(absent), absent
    with pytest.raises(DownloadError, match=cause) as error:
        download_prices("AAPL", "2024-01-01", "2024-12-31", adjusted=False, dataset="apple")
    assert "datasets: {apple: {path: prices.csv}}" in str(error.value)


def test_an_error_of_the_service_names_the_data_set(yahoo):
    def download(*_, **__):
        raise TimeoutError("too slow")

    yahoo.download = download
    with pytest.raises(DownloadError, match=r'"AAPL" could not be downloaded.*too slow'):
        download_prices("AAPL", "2024-01-01", "2024-12-31", adjusted=False)


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        (("AAPL", "01/02/2024", "2024-12-31"), "`start`"),
        (("AAPL", "2025-01-01", "2024-12-31"), "`end`"),
        (("AAPL MSFT", "2024-01-01", "2024-12-31"), "`ticker`"),
    ],
)
def test_bad_arguments(yahoo, arguments, option):
    with pytest.raises(InputError, match=option):
        download_prices(*arguments, adjusted=False)


@pytest.mark.parametrize(
    ("start", "end", "count"), [("2024-01-01", "2024-12-31", 242), ("2024-02-01", "2024-02-29", 15)]
)
def test_shanghai_holidays_are_no_shortfall(yahoo, reference_data, start, end, count):
    yahoo.days = read_series(reference_data / "real" / "600000.SH_2024.csv", "close").index
    assert len(download_prices("600000.SH", start, end, adjusted=False)) == count
