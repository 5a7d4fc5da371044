import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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
    assert f"({prices.index[-1].date()}) it is {variance['median'].iloc[-1] ** 0.5:.1%}" in words
    assert f"{forecast['value_at_risk_99'].iloc[4]:.2%}" in words
    own = backtest[backtest["model"] == "elastic-skew-t"]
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
