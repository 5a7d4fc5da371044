"""On simulated data: how often H's interval and the backtests' verdicts are right, and the time.

Usage: python -m benchmarks.volatility_simulated [SERIES FOR EACH CASE]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from noisefit import fgn, fit_volatility
from noisefit.core.arrays import Floats
from noisefit.volatility.coverage import coverage_test, shortfall_test

DAYS, POINTS = 1500, 78
# For each H, the sd of a day's change in log variance. Both give about an index's range of levels.
CHANGES = {0.1: 0.55, 0.3: 0.25, 0.5: 0.1}


def intraday_returns(hurst: float, rng: np.random.Generator) -> Floats:
    """`(days, points)`. Log variance is exact fBm, and not the fitted model's own form."""
    logs = np.ravel(fgn(DAYS * POINTS, hurst, seed=rng)).cumsum()
    logs *= CHANGES[hurst] / np.diff(logs[::POINTS]).std()
    moves = 0.001 * np.exp((logs - logs.mean()) / 2) * rng.normal(size=len(logs))
    return moves.reshape(DAYS, POINTS)


def hurst_coverage(series: int, seeds: tuple[int, ...] = (1, 1, 1), closes: bool = True) -> None:
    for hurst, seed in zip(CHANGES, seeds, strict=True):
        rng = np.random.default_rng(seed)
        found = {"realised variance": []} | ({"closes": []} if closes else {})
        for _ in range(series):
            moves = intraday_returns(hurst, rng)
            for rows, realized in zip(found.values(), [(moves**2).sum(axis=1), None], strict=False):
                prices = np.exp(moves.sum(axis=1).cumsum())
                fit = fit_volatility(prices, realized=realized, model="rough", seed=rng)
                rows.append(fit.parameters.loc["H"])
        for name, rows in found.items():
            table = pd.DataFrame(rows)
            covered = ((table["low"] < hurst) & (hurst < table["high"])).sum()
            print(
                f"H = {hurst}, {name}: mean {table['mean'].mean():.3f}, sd "
                f"{table['mean'].std():.3f}, width {(table['high'] - table['low']).mean():.2f}, "
                f"covered {covered} of {series}, called rough {(table['high'] < 0.45).sum()}",
                flush=True,
            )


def false_rejections(repeats: int = 2000) -> None:
    for days, level in [(250, 0.99), (1250, 0.95), (1250, 0.99), (2520, 0.975)]:
        chances = np.random.default_rng(1).random((repeats, days))
        counts = np.mean([coverage_test(row < 1 - level, level) < 0.05 for row in chances])
        depths = np.mean([shortfall_test(row, level) < 0.05 for row in chances])
        print(f"{days} days at {level}: value at risk {counts:.1%}, shortfall {depths:.1%}")


def timed(label: str, work: Callable[[], Any]) -> Any:
    started, result = time.process_time(), work()
    print(f"{label}: {time.process_time() - started:.3f} CPU seconds", flush=True)
    return result


def times() -> None:
    rng = np.random.default_rng(1)
    level = 0.01 * np.exp(np.ravel(fgn(2521, 0.8, seed=rng)) / 3)[:, None]
    returns = level * (rng.standard_t(6, (2521, 1)) + rng.standard_t(6, (2521, 50)))
    prices = pd.DataFrame(np.exp(returns.cumsum(axis=0)), pd.bdate_range("2010", periods=2521))
    weights = dict.fromkeys(prices, 0.02)
    fit_volatility(prices[:100], weights={0: 0.5, 1: 0.5})  # compiles
    fit = timed("One asset, fit", lambda: fit_volatility(prices[0][:-1], seed=1))
    timed("  its report", lambda: str(fit.report()))
    timed("  update, and today's volatility", lambda: fit.update(prices[0][-1:]).today)
    timed("  update, and a day's risk", lambda: fit.update(prices[0][-1:]).forecast(1).table)
    fit = timed("50 assets, fit", lambda: fit_volatility(prices[:-1], weights=weights, seed=1))
    timed("  its report", lambda: str(fit.report()))
    timed("  update, and today's volatility", lambda: fit.update(prices[-1:]).today)


if __name__ == "__main__":
    times()
    false_rejections()
    hurst_coverage(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
    hurst_coverage(50, seeds=(2, 3, 4), closes=False)
