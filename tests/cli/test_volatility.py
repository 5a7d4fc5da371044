import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from noisefit import fit_volatility
from noisefit.cli.volatility import METHODS
from noisefit.heston.engines import ENGINES
from noisefit.heston.model import Parameters, simulate


def write_prices(name, days):
    returns = simulate(Parameters(0.0, 5.0, 0.09, 0.7, -0.5), 0.09, days, seed=0)[0][0]
    dates = pd.bdate_range("2020-01-06", periods=days, name="Date")
    prices = pd.Series(100 * np.exp(returns.cumsum()), dates, name="Close")
    prices.to_csv(name)
    return prices


def test_the_answer_in_words_and_files(noisefit):
    prices = write_prices("prices.csv", 760)
    words = noisefit("volatility", "prices.csv", "--days", 5, "--out", "out")
    result = json.loads(Path("out/volatility.json").read_text())
    variance, draws, forecast, backtest = (
        pd.read_csv(f"out/{name}.csv") for name in ("variance", "draws", "forecast", "backtest")
    )
    assert "A year has 252 periods, from the dates." in words
    assert f"({prices.index[-1].date()}) it is {result['forecast']['volatility']:.0%}"[:-2] in words
    assert f"it is {result['volatility']['expected']:.1%}" in words
    assert list(variance) == ["time", "mean", "sd", "median", "low", "high"]
    assert result["backtest_horizon"]["days"] == 5
    assert f"{forecast['value_at_risk_99'].iloc[4]:.2%}" in words
    own = backtest[backtest["model"] == "pool"]
    assert f"95% value at risk: {(own['return'] < own['quantile_95']).sum()}, with 13 due" in words
    assert draws["weight"] @ draws["xi"] == pytest.approx(result["parameters"]["xi"]["mean"])
    assert result["parameters"]["rho"]["low"] < -0.5 < result["parameters"]["rho"]["high"]


def test_json_with_a_users_prior_and_too_few_prices_to_backtest(noisefit):
    write_prices("prices.csv", 40)
    options = ["--range", "rho", "-0.42", "-0.38", "--periods-per-year", 260, "--json"]
    result = json.loads(noisefit("volatility", "prices.csv", *options))
    assert result["parameters"]["rho"]["mean"] == pytest.approx(-0.4, abs=0.01)
    assert result["forecast"]["parameters"]["rho"]["mean"] == pytest.approx(-0.4, abs=0.01)
    assert result["diagnostics"]["periods_per_year"] == 260
    assert "needs 750 returns" in result["backtest"]["refusal"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--days", 0], "--days must be"),
        (["--seed", -1], "--seed must be"),
        (["--periods-per-year", "nan"], "--periods-per-year must be"),
        (["--range", "rho", 0, 2], "between -1 and 1"),
        (["--range", "sigma", 0, 2], "it can bound mu,"),
        (["--out", "."], "would overwrite the input"),
    ],
)
def test_bad_options_are_named(noisefit, options, message):
    write_prices("variance.csv", 40)
    assert message in noisefit("volatility", "variance.csv", *options, status=2)


def test_the_negative_oil_price_is_refused_with_its_date(noisefit, reference_data):
    file = reference_data / "exports" / "fred_dot_wti.csv"
    assert "2020-04-20 is -36.98" in noisefit("volatility", file, status=2)


def test_the_command_offers_every_engine():
    assert set(METHODS) == {"grid", *ENGINES}


def test_bars_are_found_and_print_says_what_the_command_does(noisefit):
    close = write_prices("prices.csv", 120)
    reach = np.exp(np.abs(np.random.default_rng(0).normal(0, 0.01, 120)))
    bars = pd.DataFrame(
        {"Open": close, "High": close * reach, "Low": close / reach, "Close": close}
    )
    bars.assign(Volume=np.arange(120) % 7).to_csv("bars.csv")
    options = ["volatility", "bars.csv", "--no-backtest"]
    words = noisefit(*options)
    assert "The range of each bar" in words
    assert str(fit_volatility(bars, seed=0)).replace("`drift`", "--drift") in words
    assert "range" in noisefit(*options, "--column", "close", "--days", 1)
    assert "range" not in noisefit(*options, "--no-ranges", "--days", 1)


def test_a_portfolio_from_a_wide_or_a_long_file(noisefit):
    close = write_prices("prices.csv", 120)
    wide = pd.DataFrame({"AAPL": close, "MSFT": close.to_numpy()[::-1], "KO": close + 1})
    wide.to_csv("wide.csv")
    wide.rename_axis(columns="Ticker").stack().rename("Close").to_csv("long.csv")
    options = ["--weights", "AAPL=0.4,msft=-0.2", "--level", 0.975, "--side", "short", "--days", 2]
    first = json.loads(noisefit("volatility", "wide.csv", *options, "--json"))
    assert "Positions, at 97.5%" in noisefit("volatility", "long.csv", *options, "--out", "out")
    positions = pd.read_csv("out/positions.csv", index_col=0)
    assert positions["weight"].to_dict() == {"AAPL": 0.4, "MSFT": -0.2}
    total = first["forecast"]["table"][-1]["value_at_risk_97.5"]
    assert positions["value_at_risk"].sum() == pytest.approx(total)
    each = json.loads(noisefit("volatility", "long.csv", "--by", "Ticker", "--days", 1, "--json"))
    assert [row["value_at_risk_99"] > 0.01 for row in each["answers"]] == [True] * 3


@pytest.mark.parametrize("levels", [["Price", "Ticker"], ["Ticker", "Price"]])
def test_a_portfolio_from_the_table_that_yfinance_gives(noisefit, levels):
    close = write_prices("prices.csv", 120)
    wide = pd.DataFrame({"BRK-B": close, "^GSPC": close.to_numpy()[::-1]})
    fields = {"Adj Close": wide, "Close": wide + 50, "Volume": 1000 * wide.round()}
    table = pd.concat(fields, axis=1, names=["Price", "Ticker"]).reorder_levels(levels, axis=1)
    table.to_csv("yahoo.csv")
    weights = "BRK-B=0.6,^GSPC=0.4"
    expected = fit_volatility(wide, weights=weights, seed=0).today["expected"]
    assert fit_volatility(table, weights=weights, seed=0).today["expected"] == expected
    words = noisefit("volatility", "yahoo.csv", "--weights", weights, "--days", 1)
    assert f"it is {expected:.1%} a year" in words
    assert "Adj Close" in words


def test_a_run_without_a_forecast_keeps_the_earlier_files(noisefit):
    write_prices("prices.csv", 60)
    options = ["volatility", "prices.csv", "--model", "gjr-t", "--days", 1, "--out", "out"]
    noisefit(*options)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert "too few" in noisefit(*options, "--level", 0.999999, status=2)
    assert "--realized" in noisefit(*options, "--model", "har", status=2)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_the_command_needs_no_heavy_library_and_no_home(tmp_path):
    write_prices(tmp_path / "prices.csv", 60)
    (tmp_path / "file").touch()
    script = (
        "import sys\n"
        "from noisefit.cli.main import main\n"
        "assert main(['volatility', 'prices.csv', '--days', '1', '--json']) == 0\n"
        "assert not set('arch arviz jax torch statsmodels seaborn'.split()) & set(sys.modules)"
    )
    homeless = os.environ | {"HOME": str(tmp_path / "file" / "home")}
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path, env=homeless)
