import subprocess
import sys
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from noisefit import InputError, fit_heston
from noisefit.heston.engines import ENGINES
from noisefit.heston.grid_posterior import grid_posterior
from noisefit.heston.mcmc.chains import sample_posterior
from noisefit.heston.mcmc.diagnostics import Chains, compare_steps
from noisefit.heston.mcmc.samplers import (
    ADJUSTED_MOST_STEPS,
    Effort,
    Tuning,
    _capped_steps,
    retuned,
)
from noisefit.heston.mcmc.target import Centred, JointDensity, Whitened
from noisefit.heston.model import BARMAZ_TRUTH, DAY, EULER_KERNELS, to_z
from noisefit.heston.posterior import NotConvergedError
from noisefit.heston.priors import EQUITY_INDEX

# Each prior, length and warm-up is compiled anew. A narrow prior mixes faster.
PRIOR = replace(EQUITY_INDEX, sd=(0.1, 0.3, 0.3, 0.3, 0.3))
WARMUP = 100


@pytest.fixture(scope="module")
def returns(oracle_returns):
    found = oracle_returns[-63:].copy()
    found[20] = np.nan
    return found


@pytest.mark.parametrize("kernel", EULER_KERNELS)
def test_the_joint_density_is_the_product_of_its_terms(kernel):
    mu, kappa, theta, xi, rho = p = BARMAZ_TRUTH._replace(mu=0.1)
    v, r = np.array([2e-3, 4e-4, 1e-3]), np.array([0.002, np.nan])
    surprise = r[0] - (mu - v[0] / 2) * DAY
    means = v[:2] + kappa * (theta - v[:2]) * DAY + [rho * xi * surprise, 0]
    steps = stats.norm(means, xi * np.sqrt(v[:2] * DAY * [1 - rho**2, 1]))
    expected = (
        stats.norm.logpdf(to_z(p), EQUITY_INDEX.mean, EQUITY_INDEX.sd).sum()
        + stats.lognorm.logpdf(v[0], 1, scale=0.04)
        + stats.norm.logpdf(surprise, 0, np.sqrt(v[0] * DAY))
        + np.log(steps.pdf(v[1:]) + (kernel == "reflected") * steps.pdf(-v[1:])).sum()
        + np.log(1 - np.exp(-v)).sum()
    )
    with jax.enable_x64():
        density = JointDensity(r, DAY, Centred(), EQUITY_INDEX, kernel)
        found = jax.jit(JointDensity.__call__)(density, Centred.position(to_z(p), v))
    assert float(found) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("days", "kernel"), [(5, "reflected"), (6, "reflected"), (6, "continuous")]
)
def test_the_whitened_jacobian_is_right_up_to_a_constant(days, kernel):
    rng = np.random.default_rng(0)
    with jax.enable_x64():
        paths = rng.lognormal(-7, 2, (3, days))
        whitened = Whitened.around(to_z(BARMAZ_TRUTH), np.diag(EQUITY_INDEX.sd), paths, DAY, kernel)
        mapped = jax.jit(lambda x: (jnp.concatenate(whitened(x)[:2]), whitened(x)[2]))
        gaps = []
        for x in rng.normal(0, 2, (4, 5 + days)):
            differences = [mapped(x + h)[0] - mapped(x - h)[0] for h in 1e-5 * np.eye(len(x))]
            gaps.append(np.linalg.slogdet(differences)[1] - float(mapped(x)[1]))
    assert np.ptp(gaps) < 1e-5


@pytest.fixture(scope="module")
def exact(returns):
    return grid_posterior(returns, DAY, PRIOR, ess=1500, paths=4096, seed=0)


@pytest.mark.parametrize("method", ["mclmc", "adjusted-mclmc", "nuts"])
def test_each_sampler_finds_the_grids_posterior(method, returns, exact):
    found = ENGINES[method](returns, DAY, PRIOR, chains=2, warmup=WARMUP, seed=0)
    sd = np.sqrt(np.diag(np.cov(exact.z.T, aweights=exact.weights)))
    assert np.abs((found.z.mean(axis=0) - exact.weights @ exact.z) / sd).max() < 0.2
    np.testing.assert_allclose(found.z.std(axis=0), sd, rtol=0.15)
    path, exact_path = found.variance_summary(), exact.variance_summary()
    assert ((path["mean"] - exact_path["mean"]) / exact_path["sd"]).abs().mean() < 0.12
    assert ("halved_step_shift" in found.diagnostics) == (method == "mclmc")


def test_a_run_that_hits_its_cap_is_no_posterior(returns):
    prices = np.exp(np.cumsum([0, *np.nan_to_num(returns)]))
    options = {"prior": PRIOR, "warmup": WARMUP, "draws": 50, "most_draws": 50, "seed": 1}
    runs = []
    for _ in range(2):
        with pytest.raises(NotConvergedError, match="independent ones") as caught:
            fit_heston(prices, method="mclmc", chains=2, halvings=1, **options)
        runs.append(caught.value.run)
    assert len(runs[0].z) == 2 * 50
    # Two chains, a block to settle and one to keep, at 10 steps a draw and again at 20.
    assert runs[0].diagnostics["gradients"] == 2 * 100 * (10 + 20) * 2
    np.testing.assert_array_equal(runs[0].z, runs[1].z)


def test_a_collapsed_step_cannot_lengthen_a_trajectory_without_bound():
    steps = jax.jit(jax.vmap(_capped_steps, (0, None)))(
        jax.random.split(jax.random.key(0), 200), 1e7
    )
    assert ADJUSTED_MOST_STEPS / 2 < steps.max() <= ADJUSTED_MOST_STEPS


def test_retuning_finds_the_step_and_retreats_from_divergence():
    def effort(tuning):
        errors = np.r_[np.full(9, (tuning.step_size / 20) ** 6), 1e3]  # with one rare large one
        diverged = tuning.step_size > 100  # BlackJAX then reports no error
        return Effort(20, np.full(10, diverged), errors * (not diverged))

    for start in (0.1, 300.0):
        tuning = Tuning(start)
        for _ in range(5):
            tuning = retuned(tuning, effort(tuning))
        assert np.median(effort(tuning).energy_error) == pytest.approx(1e-5)


def independent_chains(seed=0, *, z_shift=0.0, path_shift=0.0, divergent=0.0, energy=1e-4):
    rng = np.random.default_rng(seed)
    effort = Effort(np.ones(2000), rng.random(2000) < divergent, np.full(2000, energy))
    z, watched = rng.normal(z_shift, 1, (4, 500, 5)), rng.normal(path_shift, 1, (4, 500, 1))
    return Chains(z, watched, np.empty(0), effort)


ONE_APART = np.array([0, 0, 0, 1.0])[:, None, None]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"z_shift": ONE_APART}, "R-hat"),
        ({"path_shift": ONE_APART}, "R-hat"),
        ({"z_shift": np.nan}, "R-hat"),
        ({"divergent": 0.05}, "diverged"),
        ({"energy": 3.0}, "energy error"),
    ],
)
def test_each_fault_is_found(fault, words):
    sound, faulty = independent_chains(), independent_chains(**fault)
    assert not sound.mixing_problems + sound.step_problems
    assert words in " ".join(faulty.mixing_problems + faulty.step_problems)


def test_a_stuck_run_cannot_vouch_for_the_halved_one():
    stuck = independent_chains(z_shift=4 * ONE_APART)
    assert compare_steps(stuck, independent_chains(1))[1]


def test_the_halved_step_check_names_what_moved():
    assert not compare_steps(independent_chains(0), independent_chains(1))[1]
    biased = independent_chains(0, z_shift=np.array([0, 0, 0, 0.3, 0]))
    shifts, problems = compare_steps(biased, independent_chains(1))
    assert shifts["xi"] == pytest.approx(-0.3, abs=0.1)
    assert [problem.split(" by ")[0] for problem in problems] == ["Halving the step moved xi"]


@pytest.mark.parametrize(
    "option", [{"chains": 1}, {"halvings": 0}, {"most_draws": 100}, {"coordinates": "polar"}]
)
def test_options_that_would_void_a_check_are_refused(option, returns):
    with pytest.raises(InputError, match=f"`{next(iter(option))}`"):
        sample_posterior("mclmc", returns, DAY, EQUITY_INDEX, **option)


def test_listing_the_engines_does_not_import_jax():
    code = "import sys, noisefit.heston.engines; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
