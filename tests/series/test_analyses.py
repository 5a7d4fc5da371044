"""Every analysis gets its series from the one preparation, so they agree on what a series is."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noisefit import estimate_hurst, fill_gaps, fit_heston
from noisefit.cli.main import main

DAYS = pd.bdate_range("2023-01-02", periods=130, name="Date")
MOVES = np.random.default_rng(0).normal(size=130) * np.linspace(0.005, 0.02, 130)
PRICES = pd.Series(100 * np.exp(MOVES.cumsum()), DAYS, name="Close")
BRIEF = {"ess": 80, "paths": 256, "seed": 0}

ANSWERS = {
    "hurst": lambda prices: estimate_hurst(prices, kind="prices").hurst,
    "fill": lambda prices: np.ravel(fill_gaps(prices, ahead=1, seed=0).table["mean"])[-1],
    "volatility": lambda prices: fit_heston(prices, **BRIEF).volatility["median"].iloc[-1],
}
FORMS = (
    lambda prices: prices.set_axis(prices.index.astype("timestamp[us][pyarrow]")),
    lambda prices: prices.set_axis(pd.CategoricalIndex(prices.index.astype(str))),
    lambda prices: pd.concat({"AAPL": prices}),
    lambda prices: prices.to_period("D"),
    lambda prices: prices.reset_index(),
)


@cache
def clean_answer(analysis):
    return ANSWERS[analysis](PRICES)


@pytest.mark.parametrize("analysis", ANSWERS)
@settings(max_examples=4, derandomize=True, deadline=None)
@given(form=st.sampled_from(FORMS), seed=st.integers(0, 1000))
def test_the_answer_is_the_same_under_any_index_in_any_order(analysis, form, seed):
    shuffled = PRICES.sample(frac=1, random_state=seed)
    assert ANSWERS[analysis](form(shuffled)) == clean_answer(analysis)


@pytest.mark.parametrize("analysis", ANSWERS)
def test_leftover_row_labels_give_the_answer_of_a_plain_array(analysis):
    export = PRICES[::-1].reset_index()
    assert ANSWERS[analysis](export.sort_values("Date")["Close"]) == ANSWERS[analysis](PRICES.array)


@pytest.mark.parametrize("analysis", ANSWERS)
def test_a_missing_value_code_is_an_empty_cell(analysis):
    outage = np.isin(np.arange(130), range(60, 70))
    assert ANSWERS[analysis](PRICES.mask(outage, -9999)) == ANSWERS[analysis](PRICES.mask(outage))


def words_of(capsys, command, series, folder, *options):
    series.to_csv(folder / "series.csv")
    main([command, str(folder / "series.csv"), *options])
    return " ".join("".join(capsys.readouterr()).split())


CHOICES = {"hurst": ["--kind", "prices"], "fill": [], "volatility": []}


@pytest.mark.parametrize("command", CHOICES)
def test_every_command_names_a_bad_run_and_a_frozen_feed(command, capsys, tmp_path):
    rows = np.arange(130)
    faulty = (PRICES * np.where((rows >= 40) & (rows < 43), 100, 1)).mask(rows > 119).ffill()
    words = words_of(capsys, command, faulty, tmp_path, "--outliers", "drop", *CHOICES[command])
    assert all(str(day) in words for day in DAYS[[40, 41, 42, 119]].date)
    assert "stale" in words


@pytest.mark.parametrize("command", CHOICES)
@pytest.mark.parametrize(
    ("option", "value"), [("--outliers", "keep"), ("--outliers", "drop"), ("--missing", "none")]
)
def test_no_command_advises_what_is_already_set(command, option, value, capsys, tmp_path):
    faulty = PRICES.mask(DAYS[40] == DAYS, 9999 if option == "--missing" else 5000)
    words = words_of(capsys, command, faulty, tmp_path, option, value, *CHOICES[command])
    assert not re.search(f"{option} (to )?{value}", words)


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"kind": "prices"}, "`kind` to noise"), ({"kind": "path", "logarithms": True}, "Leave")],
)
def test_returns_are_not_advised_to_lose_their_negative_values(options, advice):
    with pytest.raises(ValueError, match=advice) as refusal:
        estimate_hurst(MOVES, **options)
    assert "Empty" not in str(refusal.value)


def test_the_advice_on_a_code_can_be_followed_in_python():
    coded = PRICES.mask(DAYS[40] == DAYS, -9999)
    assert "set `missing` to none" in " ".join(estimate_hurst(coded, kind="path").notes)
    assert "missing" not in " ".join(fill_gaps(coded, missing="none", seed=0).notes)
    assert estimate_hurst(coded, kind="path", missing="none", outliers="drop").points == 129
