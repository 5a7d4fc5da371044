"""The flows, alone and with particle filters, beside the grid filter under Euler's kernels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from time import process_time

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.seeds import derive_seed
from noisefit.heston.ffbsi import smooth_over_draws
from noisefit.heston.grid import log_likelihood
from noisefit.heston.grid_posterior import grid_posterior
from noisefit.heston.model import DAY, EULER_KERNELS, NAMES, from_z
from noisefit.heston.npe.flow import Flow
from noisefit.heston.npe.inference import npe_posterior
from noisefit.heston.posterior import Posterior, effective_sample_size
from noisefit.heston.priors import EQUITY_INDEX as PRIOR
from noisefit.heston.reweighting import alpha_by_ess, reweight, tempered_weights
from noisefit.heston.sde import simulate_diffrax
from noisefit.studies.heston_post.fits import Fit, each_series

Flows = Mapping[str, Flow]
_PATHS = 256
_GRID_ESS = 100
_MOST_ON_A_LATTICE = 256  # particles in our own hybrid, whose filter is the quieter one
_EXAMPLE_FACTOR = 8  # The example is drawn in figures, and is the samplers' reference.
_ALPHAS = np.linspace(0, 1, 21)
_BINS = 40


def fit_series(
    series: pd.DataFrame, flows: Flows, repeats: list[int], draws: int, particles: int, seed: int
) -> Iterator[Fit]:
    for repeat, returns, truth in each_series(series, repeats):
        rng = np.random.default_rng(derive_seed(seed, repeat))
        factor = _EXAMPLE_FACTOR if repeat == 0 else 1
        for method, kernel in zip(("grid", "grid-killed"), EULER_KERNELS, strict=True):
            sizes = {"ess": factor * _GRID_ESS, "paths": factor * _PATHS}
            found = grid_posterior(returns, DAY, PRIOR, kernel=kernel, seed=rng, **sizes)
            yield Fit(method, repeat, truth, found)
        for kind, flow in flows.items():
            z, log_q = flow.sample(returns, draws, rng)
            alone = Posterior("npe", z, np.full(draws, 1 / draws), np.empty((0, len(truth))))
            if flow.outside_range(returns):
                alone = replace(alone, problems=("The series is outside the simulated range.",))
            yield Fit(f"npe-{kind}", repeat, truth, alone)
            if not alone.converged:
                continue
            if kind == "basic":
                yield Fit("npe-post", repeat, truth, _tempered(z, log_q, returns, particles, rng))
            else:
                fewer = min(particles, _MOST_ON_A_LATTICE)
                found = npe_posterior(
                    returns, DAY, PRIOR, flow=flow, draws=draws, particles=fewer, seed=rng
                )
                yield Fit("npe", repeat, truth, found)


def _tempered(
    z: Floats, log_q: Floats, returns: Floats, particles: int, rng: np.random.Generator
) -> Posterior:
    """The hybrid of Barmaz (2026): a plain particle filter, the ESS rule, and FFBSi."""
    run = reweight(z, log_q, returns, DAY, PRIOR, particles=particles, scheme="adapted", seed=rng)
    alpha = alpha_by_ess(run.log_ratios)
    weights = tempered_weights(run.log_ratios, alpha)
    paths = smooth_over_draws(z, weights, returns, DAY, PRIOR, paths=_PATHS, filters=64, seed=rng)
    found = {"alpha": alpha, "ess": effective_sample_size(weights), "draws": len(z)}
    return Posterior("npe", z, weights, paths, found)


def temper_example(
    series: pd.DataFrame, flows: Flows, draws: int, particles: int, seed: int
) -> dict[str, pd.DataFrame]:
    """The `ratios` and `tempering` curves under a noisy and an exact likelihood, and the `final`
    variance from the pooled particles."""
    _, returns, _ = each_series(series)[0]
    rng, ratios, curves, finals = np.random.default_rng(seed), [], [], {}
    for kind, flow in flows.items():
        z, log_q = flow.sample(returns, draws, rng)
        run = reweight(
            z, log_q, returns, DAY, PRIOR, particles=particles, scheme="adapted", seed=rng
        )
        exact = np.array(
            [log_likelihood(from_z(x), returns, DAY, PRIOR, kernel="reflected") for x in z]
        )
        found = {"particles": run.log_ratios, "exact": exact + PRIOR.log_density(z) - log_q}
        ratios.append(pd.DataFrame(found).assign(summaries=kind))
        for likelihood, log_ratios in found.items():
            shares = [
                effective_sample_size(tempered_weights(log_ratios, a)) / draws for a in _ALPHAS
            ]
            labels = {"summaries": kind, "likelihood": likelihood, "rule": alpha_by_ess(log_ratios)}
            curves.append(pd.DataFrame({**labels, "alpha": _ALPHAS, "ess_share": shares}))
        if kind == "basic":
            finals["npe-post"] = run.final_variance(alpha_by_ess(run.log_ratios))
        else:
            finals["npe"] = run.final_variance()
    return {"ratios": pd.concat(ratios), "tempering": pd.concat(curves), "final": _binned(finals)}


def _binned(samples: Mapping[str, tuple[Floats, Floats]]) -> pd.DataFrame:
    """Histograms on shared bins, with each sample's 10%, 50% and 90% points."""
    points = {
        method: np.quantile(values, [0.1, 0.5, 0.9, 0.995], weights=weights, method="inverted_cdf")
        for method, (values, weights) in samples.items()
    }
    edges = np.linspace(0, max(found[-1] for found in points.values()), _BINS + 1)
    return pd.concat(
        pd.DataFrame({"method": method, "left": edges[:-1], "right": edges[1:]}).assign(
            density=np.histogram(values, edges, weights=weights)[0] / np.diff(edges),
            **dict(zip(("low", "median", "high"), points[method][:3], strict=True)),
        )
        for method, (values, weights) in samples.items()
    )


def rank_truths(flows: Flows, simulations: int, draws: int, seed: int) -> pd.DataFrame:
    """For series from the prior, the share of each flow's draws below the true parameter."""
    rng, tables = np.random.default_rng(seed), []
    truths, first = PRIOR.sample(simulations, rng), PRIOR.sample_initial(simulations, rng)
    for kind, flow in flows.items():
        series, _ = simulate_diffrax(from_z(truths), first, flow.steps, seed=rng)
        ranks = [
            (flow.sample(returns, draws, rng)[0] < truth).mean(axis=0)
            for returns, truth in zip(series, truths, strict=True)
        ]
        tables.append(pd.DataFrame(ranks, columns=list(NAMES)).assign(summaries=kind))
    return pd.concat(tables)


def time_draws(series: pd.DataFrame, flow: Flow, draws: int) -> pd.DataFrame:
    """CPU seconds per 1,000 draws from a flow that is already compiled, on each series."""
    seconds = []
    for _, returns, _ in each_series(series):
        started = process_time()
        flow.sample(returns, draws, seed=0)
        seconds.append((process_time() - started) * 1000 / draws)
    return pd.DataFrame({"seconds": seconds})
