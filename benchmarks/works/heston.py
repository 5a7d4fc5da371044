"""The Heston model on 1,000 simulated days, whose likelihood and posterior the tests know."""

import json
from typing import Any

import numpy as np

from benchmarks.frame import ROOT, Call, Data, Quality, Row, Side, Work

ORACLES = ROOT / "tests" / "heston" / "data"
PARTICLES = 1000


def prices() -> Data:
    found = np.genfromtxt(ORACLES / "oracle_prices.csv", delimiter=",", names=True)["price"]
    return {"prices": found, "returns": np.diff(np.log(found))}


def _oracle() -> Any:
    return json.loads((ORACLES / "oracle.json").read_text())


def _our_filter(data: Data) -> Call:
    from noisefit.heston.model import BARMAZ_TRUTH, DAY
    from noisefit.heston.particles import particle_filter
    from noisefit.heston.priors import EQUITY_INDEX

    problem = BARMAZ_TRUTH, data["returns"], DAY, EQUITY_INDEX
    return lambda seed: particle_filter(*problem, particles=PARTICLES, seed=seed).log_likelihood


def _particles_filter(data: Data) -> Call:
    """The same adapted filter as a Feynman-Kac model, which is the faster of its two forms."""
    import particles

    truth, returns, dt, rng = _oracle()["truth"], data["returns"], 1 / 252, np.random.default_rng(0)
    mu, kappa, theta, xi, rho = (truth[name] for name in ("mu", "kappa", "theta", "xi", "rho"))
    np.random.seed(0)  # noqa: NPY002 (it resamples from NumPy's global state)

    class Heston(particles.FeynmanKac):
        def M0(self, count: int) -> np.ndarray:
            return rng.lognormal(np.log(0.04), 1.0, count)

        def M(self, t: int, v: np.ndarray) -> np.ndarray:
            surprise = returns[t - 1] - (mu - v / 2) * dt
            mean = v + kappa * dt * (theta - v) + rho * xi * surprise
            return np.abs(
                mean + np.sqrt(xi**2 * (1 - rho**2) * dt * v) * rng.standard_normal(len(v))
            )

        def logG(self, t: int, earlier: np.ndarray, v: np.ndarray) -> np.ndarray:
            surprise = returns[t] - (mu - v / 2) * dt
            return -0.5 * (np.log(2 * np.pi * dt * v) + surprise**2 / (dt * v))

    def run(_: int) -> float:
        smc = particles.SMC(fk=Heston(T=len(returns)), N=PARTICLES, collect="off")
        smc.run()
        return smc.logLt

    return run


def _likelihood_error(data: Data, results: list[Any]) -> Quality:
    errors = np.subtract(results, _oracle()["loglik"][0]["grid"])
    return Quality(f"{np.sqrt(np.mean(errors**2)):.2f}")


FILTER = Work(
    sides={
        "`particle_filter`": Side(_our_filter, _likelihood_error, warm_calls=39),
        "`particles`": Side(_particles_filter, _likelihood_error, warm_calls=39),
    },
    rows=[Row("Particle filter, 1,000 particles and days", "`particle_filter`", "`particles`", 3)],
    accuracy="RMS error of the log-likelihood, over 40 runs",
    inputs=prices,
)


def _our_posterior(data: Data) -> Call:
    from noisefit import fit_heston

    oracles = {"prior": "equity-index", "kernel": "reflected"}
    return lambda seed: fit_heston(data["prices"], seed=seed, **oracles).posterior


def _nuts(data: Data) -> Call:
    """One run of fixed length, whose rate counts even if it is too short to pass its checks."""
    from noisefit.heston.mcmc.chains import sample_posterior
    from noisefit.heston.model import DAY
    from noisefit.heston.priors import EQUITY_INDEX

    sizes = {"chains": 2, "warmup": 200, "draws": 1000, "most_draws": 1000, "halvings": 0}
    problem = data["returns"], DAY, EQUITY_INDEX
    return lambda seed: sample_posterior("nuts", *problem, kernel="reflected", seed=seed, **sizes)


def _posterior_error(data: Data, results: list[Any]) -> Quality:
    exact = _oracle()["posterior"]
    errors = [
        (mean - exact[name]["mean"]) / exact[name]["sd"]
        for found in results
        for name, mean in found.summary()["mean"].items()
    ]
    ess = float(np.mean([found.diagnostics["ess"] for found in results]))
    return Quality(f"{np.sqrt(np.mean(np.square(errors))):.3f}; ESS {ess:.0f}", amount=ess)


_NUTS = "BlackJAX NUTS"
POSTERIOR = Work(
    sides={
        "`fit_heston`": Side(_our_posterior, _posterior_error, warm_calls=5),
        _NUTS: Side(_nuts, _posterior_error, warm_calls=1),
    },
    rows=[Row("Heston posterior, ESS per second", "`fit_heston`", _NUTS, 50)],
    accuracy="RMS error of the five posterior means, in posterior sds; effective draws of a call",
    inputs=prices,
)
