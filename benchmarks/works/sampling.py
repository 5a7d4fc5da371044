"""Drawing fractional Gaussian noise and multifractional Brownian motion."""

from typing import Any

import numpy as np

from benchmarks.frame import Call, Data, Quality, Row, Side, Work

STEPS, PATHS, HURST = 1024, 1000, 0.7
_LAGS = 10


def _our_fgn(data: Data) -> Call:
    from noisefit import fgn

    return lambda seed: fgn(STEPS, HURST, paths=PATHS, seed=seed)


def _fbm_fgn(data: Data) -> Call:
    from fbm import FBM

    np.random.seed(0)  # noqa: NPY002 (it draws from NumPy's global state)
    process = FBM(STEPS, HURST, length=STEPS)  # One object, which keeps its eigenvalues.
    return lambda _: [process.fgn() for _ in range(PATHS)]


def _stochastic_fgn(data: Data) -> Call:
    from stochastic.processes.noise import FractionalGaussianNoise

    process = FractionalGaussianNoise(HURST, t=STEPS, rng=np.random.default_rng(0))
    return lambda _: [process.sample(STEPS) for _ in range(PATHS)]


def _autocovariance_error(data: Data, results: list[Any]) -> Quality:
    from noisefit.fractional.covariance import fgn_autocovariance

    noise = np.vstack(results[:2])
    found = [np.mean(noise[:, lag:] * noise[:, : STEPS - lag]) for lag in range(_LAGS)]
    return Quality(f"{np.abs(found - fgn_autocovariance(_LAGS, HURST)).max():.4f}")


FGN = Work(
    sides={
        "`noisefit.fgn`": Side(_our_fgn, _autocovariance_error, warm_calls=10, processes=3),
        "`stochastic`": Side(_stochastic_fgn, _autocovariance_error, warm_calls=10, processes=3),
        "`fbm.FBM`": Side(_fbm_fgn, _autocovariance_error, warm_calls=1),
    },
    rows=[
        Row("fGn, 1,000 paths of 1,024 steps, two cores", "`noisefit.fgn`", "`fbm.FBM`", 100),
        Row("The same", "`noisefit.fgn`", "`stochastic`", 3),
    ],
    accuracy="Largest error of the autocovariance at lags 0 to 9, over 2,000 paths",
    cores=2,
)


def _rising(t: float) -> float:
    return 0.3 + 0.5 * t


_TIMES = np.linspace(0, 1, STEPS + 1)[1:]


def _our_mbm(data: Data) -> Call:
    from noisefit import mbm

    return lambda seed: mbm(STEPS, _rising, seed=seed)


def _our_new_mbm(data: Data) -> Call:
    """noisefit keeps the set-up of an h(t) that it has seen, so each call gets its own."""
    from noisefit import mbm

    return lambda seed: mbm(STEPS, lambda t, low=0.3 + 1e-6 * seed: low + 0.5 * t, seed=seed)


def _fbm_mbm(data: Data) -> Call:
    from fbm import mbm

    return lambda _: mbm(STEPS, _rising)


def _exact_mbm() -> Data:
    from noisefit.fractional.covariance import riemann_liouville_covariance

    return {"covariance": riemann_liouville_covariance(_TIMES, _rising(_TIMES))}


def _covariance_error(implied: np.ndarray, exact: np.ndarray) -> Quality:
    from noisefit.fractional.covariance import increment_covariance

    pairs = (implied, exact), (increment_covariance(implied), increment_covariance(exact))
    errors = (np.linalg.norm(found - true) / np.linalg.norm(true) for found, true in pairs)
    return Quality(", ".join(f"{error:.3%}" for error in errors))


def _our_mbm_error(data: Data, results: list[Any]) -> Quality:
    from noisefit.fractional.samplers.hybrid import FastHybrid

    implied = FastHybrid(_rising(_TIMES), 1 / STEPS).implied_covariance()
    return _covariance_error(implied, data["covariance"])


def _fbm_mbm_error(data: Data, results: list[Any]) -> Quality:
    """Its path is a weighted sum of normals, so its own weights give its covariance."""
    from fbm import MBM

    process, matrix = MBM(STEPS, _rising), np.zeros((STEPS, STEPS))
    for row, time in enumerate(_TIMES):
        matrix[row, : row + 1] = process._w(_TIMES[row::-1], _rising(time)) / STEPS**0.5
    return _covariance_error(matrix @ matrix.T, data["covariance"])


_AGAIN = "`noisefit.mbm`, the same h(t)"
MBM = Work(
    sides={
        "`noisefit.mbm`": Side(_our_new_mbm, _our_mbm_error, warm_calls=50, processes=3),
        _AGAIN: Side(_our_mbm, _our_mbm_error, warm_calls=50, processes=3),
        "`fbm.mbm`": Side(_fbm_mbm, _fbm_mbm_error, warm_calls=1, processes=3),
    },
    rows=[
        Row("mBm, one path of 1,024 steps", "`noisefit.mbm`", "`fbm.mbm`", 1000),
        Row("The same, with the same h(t) again", _AGAIN, "`fbm.mbm`", 1000),
    ],
    accuracy="Relative error of the covariance of paths, and of increments",
    inputs=_exact_mbm,
)
