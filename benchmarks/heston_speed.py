"""What the Heston engines cost, in CPU seconds, on 1,000 simulated days.

    python benchmarks/heston_speed.py [grid] [nuts] [npe]

Compilation is left out; tuning and the search for the mode are counted. NUTS makes one run of
fixed length, so its rate is given even where that run is too short to pass its checks.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from noisefit import fit_heston, train_flow
from noisefit.heston.grid_posterior import grid_posterior
from noisefit.heston.mcmc.chains import sample_posterior
from noisefit.heston.model import DAY, POST_INITIAL_VARIANCE, POST_TRUTH, simulate
from noisefit.heston.npe.inference import npe_posterior
from noisefit.heston.posterior import Posterior
from noisefit.heston.priors import EQUITY_INDEX

ORACLE = Path(__file__).parents[1] / "tests" / "heston" / "data" / "oracle_prices.csv"
PRICES = pd.read_csv(ORACLE)["price"].to_numpy()
PROBLEM = np.diff(np.log(PRICES)), DAY, EQUITY_INDEX


def timed(work: Callable[..., Any], *args: Any, **options: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*args, **options), time.process_time() - started


def grid() -> None:
    fit_heston(PRICES[:100], seed=0)
    seconds = [timed(fit_heston, PRICES, seed=seed)[1] for seed in range(3)]
    print(f"The whole default fit: {np.median(seconds):.1f} s\n")
    print(f"{'days':>6}{'seconds':>9}{'per 1,000 days':>16}")
    (returns,), _ = simulate(POST_TRUTH, POST_INITIAL_VARIANCE, 8000, seed=0)
    for days in (500, 2000, 8000):
        _, spent = timed(fit_heston, np.exp(np.cumsum([0, *returns[:days]])), seed=0)
        print(f"{days:>6}{spent:>9.1f}{1000 * spent / days:>16.1f}", flush=True)


def nuts() -> None:
    def show(name: str, found: Posterior, spent: float) -> None:
        ess, r_hat = found.diagnostics["ess"], found.diagnostics.get("r_hat", np.nan)
        ratio = reference.diagnostics["ess"] / reference_seconds / (ess / spent)
        figures = f"{spent:>9.1f}{ess:>7.0f}{ess / spent:>9.1f}{r_hat:>7.2f}{ratio:>16.0f}"
        print(f"{name:<26}{figures}", flush=True)

    print(f"\n{'engine':<26}{'seconds':>9}{'ESS':>7}{'ESS/s':>9}{'R-hat':>7}{'grid is faster':>16}")
    grid_posterior(*PROBLEM, ess=20, seed=0)
    reference, reference_seconds = timed(grid_posterior, *PROBLEM, seed=0)
    show("grid", reference, reference_seconds)
    for coordinates in ("centred", "whitened"):
        options = {"coordinates": coordinates, "chains": 2, "warmup": 200, "halvings": 0}
        run = partial(sample_posterior, "nuts", *PROBLEM, seed=0, **options)
        run(draws=50, most_draws=50)
        show(f"NUTS, {coordinates}", *timed(run, draws=1000, most_draws=1000))


def npe() -> None:
    others, _ = simulate(POST_TRUTH, POST_INITIAL_VARIANCE, 1000, paths=5, seed=0)
    print("\nUntempered ESS, as a share of the draws")
    for summaries in ("basic", "rich"):
        flow, spent = timed(train_flow, EQUITY_INDEX, 1000, DAY, summaries=summaries, seed=0)
        shares = [
            npe_posterior(returns, *PROBLEM[1:], flow=flow, draws=400, seed=0).diagnostics["ess"]
            / 400
            for returns in (PROBLEM[0], *(others if summaries == "rich" else ()))
        ]
        print(f"{summaries}: {shares[0]:.0%}, after {spent:.0f} s of training with compilation")
    print("rich, on five more series:", ", ".join(f"{share:.0%}" for share in shares[1:]))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (grid, nuts, npe)}
    for name in sys.argv[1:] or parts:
        parts[name]()
