"""Estimating H from exact fGn: the speed of the two likelihoods, and the default's error."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.frame import PEERS, Call, Data, Quality, Row, Side, Work

HURSTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_SERIES = {1024: 1000, 4096: 20, 16384: 20}  # by length
Estimator = Callable[[np.ndarray], Any]


def _noise() -> Data:
    """Series i of each length has the Hurst exponent `HURSTS[i % 5]`."""
    from noisefit import fgn

    rng, each = np.random.default_rng(0), len(HURSTS)
    return {
        str(n): np.hstack([fgn(n, h, paths=count // each, seed=rng) for h in HURSTS]).reshape(-1, n)
        for n, count in _SERIES.items()
    }


def _errors(estimates: Any) -> np.ndarray:
    """A refusal counts as the answer 1/2."""
    found = np.nan_to_num(np.ravel(estimates), nan=0.5)
    return found - np.resize(HURSTS, len(found))


def _rmse(data: Data, results: list[Any]) -> Quality:
    return Quality(f"{np.sqrt(np.mean(_errors(results) ** 2)):.4f}")


def _rmse_by_hurst(data: Data, results: list[Any]) -> Quality:
    errors = np.sqrt(np.mean(_errors(results).reshape(-1, len(HURSTS)) ** 2, axis=0))
    return Quality(", ".join(f"{error:.3f}" for error in errors), errors=errors.tolist())


def _singly(
    load: Callable[[], Estimator],
    n: int,
    series: int,
    judge: Any = _rmse,
    given_as: Callable[[np.ndarray], Any] = list,
    processes: int = 1,
) -> Side:
    """A call for each series."""

    def start(data: Data) -> Call:
        estimate, rows = load(), given_as(data[str(n)][:series])
        return lambda number: estimate(rows[number])

    return Side(start, judge, series - 1, processes)


def _batched(load: Callable[[], Estimator], warm_calls: int) -> Side:
    """A call for all series of 1,024 points."""

    def start(data: Data) -> Call:
        estimate, rows = load(), data["1024"]
        return lambda _: estimate(rows)

    return Side(start, _rmse, warm_calls)


def _many(**options: Any) -> Estimator:
    from noisefit import estimate_hurst_many

    return lambda rows: estimate_hurst_many(rows, kind="noise", **options).hurst


def _checked(**options: Any) -> Estimator:
    from noisefit import InputError, estimate_hurst

    def estimate(noise: np.ndarray) -> float:
        try:
            return estimate_hurst(noise, kind="noise", **options).hurst
        except InputError:
            return np.nan

    return estimate


def _whittlehurst(name: str) -> Estimator:
    import whittlehurst

    return getattr(whittlehurst, name)


def _whittlehurst_loop() -> Estimator:
    estimate = _whittlehurst("whittle")
    return lambda rows: [estimate(row) for row in rows]


def _hurst_package(simplified: bool) -> Estimator:
    from hurst import compute_Hc

    if simplified:  # Its default, which takes the path.
        return lambda noise: compute_Hc(noise.cumsum())[0]
    return lambda noise: compute_Hc(noise, kind="change", simplified=False)[0]


def _nolds(name: str, **options: Any) -> Estimator:
    """On Python 3.11 `import nolds` fails in its data sets, which its measures do not need."""
    spec = importlib.util.spec_from_file_location("measures", PEERS / "nolds" / "measures.py")
    measures = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(measures)
    return partial(getattr(measures, name), **options)


def _hourly(rows: np.ndarray) -> list[Any]:
    import pandas as pd

    return [pd.Series(row, pd.date_range("2020", periods=len(row), freq="h")) for row in rows]


def _on_trading_days(rows: np.ndarray) -> list[Any]:
    """Each starts a day later, as in a rolling window, and every 28th weekday is a holiday."""
    import pandas as pd

    days = pd.bdate_range("2000", periods=2 * rows.shape[1])
    days = days.delete(range(0, len(days), 28))
    return [pd.Series(row, days[start : start + len(row)]) for start, row in enumerate(rows)]


def _with_a_spike(rows: np.ndarray) -> np.ndarray:
    return np.where(np.arange(rows.shape[1]) == 100, 10.0, rows)


def _whittle_work() -> Work:
    ours, theirs = partial(_checked, method="whittle"), partial(_whittlehurst, "whittle")
    peer, loop = "`whittlehurst.whittle`", "`whittlehurst.whittle` in a loop"
    sides, rows = {}, []
    for words, n, given_as, target in (
        ("an array", 1024, list, 10),
        ("a Series by the hour", 1024, _hourly, 10),
        ("a Series on trading days", 1024, _on_trading_days, 10),
        ("a list", 1024, np.ndarray.tolist, 10),
        ("an array with an outlier", 1024, _with_a_spike, 10),
        ("a Series by the hour", 16384, _hourly, 10),
    ):
        own, other = f"`estimate_hurst`, Whittle, {words}, {n:,}", f"{peer}, {n:,}"
        series = min(_SERIES[n], 200)
        sides[own] = _singly(ours, n, series, given_as=given_as, processes=3)
        sides[other] = _singly(theirs, n, series, processes=3)
        rows.append(Row(f"Whittle, {words}, n = {n:,}", own, other, target))
    batch, full = "`estimate_hurst_many`, 1,000 series", "The same with intervals"
    sides |= {
        batch: _batched(partial(_many, method="whittle", intervals=False), warm_calls=20),
        full: _batched(partial(_many, method="whittle"), warm_calls=10),
        loop: _batched(_whittlehurst_loop, warm_calls=1),
    }
    rows += [Row("Whittle, batched, n = 1,024", batch, loop, 300), Row(full, full, loop)]
    return Work(sides, rows, "RMSE of H", _noise)


def _exact_work() -> Work:
    sides, rows = {}, []
    for n, series in ((1024, 100), (4096, 20)):
        ours, peer = f"`estimate_hurst`, exact, a Series, {n:,}", f"`whittlehurst.tdml`, {n:,}"
        sides[ours] = _singly(partial(_checked, method="exact"), n, series, given_as=_hourly)
        sides[peer] = _singly(partial(_whittlehurst, "tdml"), n, series)
        rows.append(Row(f"Exact likelihood, a Series, n = {n:,}", ours, peer, 6))
    return Work(sides, rows, "RMSE of H", _noise)


WHITTLE, EXACT = _whittle_work(), _exact_work()

_DEFAULT, _PURE = "`estimate_hurst`", "`estimate_hurst`, pure model"
_ESTIMATORS = {
    _DEFAULT: _checked,
    _PURE: partial(_checked, model="pure"),
    "`hurst`, simplified R/S": partial(_hurst_package, simplified=True),
    "`hurst`, original R/S": partial(_hurst_package, simplified=False),
    "`nolds.hurst_rs`": partial(_nolds, "hurst_rs", fit="poly"),
    "`nolds.dfa`": partial(_nolds, "dfa", fit_exp="poly"),
}
RMSE = Work(
    sides={name: _singly(load, 1024, 250, _rmse_by_hurst) for name, load in _ESTIMATORS.items()},
    rows=[
        Row("Error of H, n = 1,024", _DEFAULT, peer, 2, "error") for peer in list(_ESTIMATORS)[2:]
    ],
    accuracy=f"RMSE at H = {', '.join(map(str, HURSTS))}, over 50 series each",
    inputs=_noise,
)
