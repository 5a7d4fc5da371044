import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

DATA = Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def oracle():
    """Likelihoods and a posterior for `oracle_returns`, each cross-checked by a second method."""
    return json.loads((DATA / "oracle.json").read_text())


@pytest.fixture(scope="session")
def oracle_prices():
    return pd.read_csv(DATA / "oracle_prices.csv")["price"].to_numpy()


@pytest.fixture(scope="session")
def oracle_returns(oracle_prices):
    return np.diff(np.log(oracle_prices))


@pytest.fixture(scope="session")
def oracle_variance():
    return pd.read_csv(DATA / "oracle_prices.csv")["true_variance"].to_numpy()
