"""The default volatility model's posterior beside that of R's stochvol, on the S&P 500."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.frame import Call, Data, Quality, Row, Side, Timed, Work

DAYS = 1000
_SCRIPT = Path(__file__).with_name("stochvol.R")


def _prices() -> Data:
    from noisefit.data.packaged import PACKAGED_SERIES

    return {"prices": PACKAGED_SERIES["sp500"]().to_numpy()[-DAYS - 1 :]}


def _ours(data: Data) -> Call:
    from noisefit import fit_volatility

    return lambda seed: fit_volatility(data["prices"], seed=seed)


def _ess_over_seeds(data: Data, fits: list[Any]) -> Quality:
    """One run can only estimate its ESS, so each mean's scatter over the seeds is asked too."""
    means, sds = (np.array([fit.parameters[name] for fit in fits]) for name in ("mean", "sd"))
    by_scatter = np.min(np.mean(sds**2, axis=0) / means.var(axis=0, ddof=1))
    reported = np.mean([fit.diagnostics["ess"] for fit in fits])
    words = f"{by_scatter:.0f} of {means.shape[1]} parameters; {reported:.0f} reported"
    return Quality(words, amount=float(min(by_scatter, reported)))


def _stochvol(data: Data) -> Call:
    returns = "\n".join(map(str, np.diff(np.log(data["prices"]))))

    def run(seed: int) -> Timed:
        printed = subprocess.check_output(["Rscript", _SCRIPT, str(seed)], input=returns, text=True)
        first, *draws = printed.splitlines()
        cpu, wall, version = first.split()
        return Timed((np.loadtxt(draws), version), {"cpu": float(cpu), "wall": float(wall)})

    return run


def _ess_of_chains(data: Data, runs: list[Any]) -> Quality:
    from noisefit.core.optional import import_arviz

    ess, (draws, version) = import_arviz().ess, runs[0]
    each = [[ess(chain, method="mean") for chain in draws.T] for draws, _ in runs]
    least = float(np.mean(each, axis=0).min())
    return Quality(f"{least:.0f} of {draws.shape[1]} parameters (stochvol {version})", amount=least)


def _lacks() -> str | None:
    check = ["Rscript", "-e", "library(stochvol)"]
    if shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode:
        return None
    return "Rscript on the PATH, with the package stochvol (r-stochvol in conda-forge)"


_OURS, _PEER = "`fit_volatility`", "`stochvol::svlsample`"
POSTERIOR = Work(
    sides={
        _OURS: Side(_ours, _ess_over_seeds, warm_calls=39),
        _PEER: Side(_stochvol, _ess_of_chains, warm_calls=1),
    },
    rows=[Row("Volatility posterior, 1,000 days, ESS per second", _OURS, _PEER, 2)],
    accuracy="Least ESS of a posterior mean, in one call",
    inputs=_prices,
    lacks=_lacks,
)
