import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from noisefit.core.errors import InputError
from noisefit.heston.model import (
    BARMAZ_TRUTH,
    DAY,
    Parameters,
    from_z,
    log_transition_density,
    simulate,
)
from noisefit.heston.priors import EQUITY_INDEX, resolve_prior
from noisefit.heston.variants import SHOCKS


def test_only_the_killed_kernel_loses_mass():
    v = np.linspace(0, 0.02, 20_001)
    reflected, killed = (
        integrate.trapezoid(np.exp(log_transition_density(BARMAZ_TRUTH, v, 1e-3, 0.003, DAY, k)), v)
        for k in ("reflected", "killed")
    )
    assert reflected == pytest.approx(1, abs=1e-6)
    assert killed < 0.7


def test_simulated_variance_has_the_moments_of_the_square_root_process():
    kappa, theta, xi, v0, t = 3.0, 0.04, 0.3, 0.09, 63 * DAY
    returns, v = simulate(Parameters(0.0, kappa, theta, xi, -0.6), v0, 63, paths=20_000, seed=0)
    fade = np.exp(-kappa * t)
    spread = xi**2 / kappa * (v0 * fade * (1 - fade) + theta / 2 * (1 - fade) ** 2)
    assert v[:, -1].mean() == pytest.approx(theta + (v0 - theta) * fade, rel=0.015)
    assert v[:, -1].var() == pytest.approx(spread, rel=0.05)
    assert np.corrcoef(returns[:, 0], v[:, 1])[0, 1] == pytest.approx(-0.6, abs=0.02)


def test_the_scaled_prior_follows_the_size_of_returns():
    returns = np.random.default_rng(0).normal(0, 0.01, 100)
    small, large = (resolve_prior("scaled", c * returns, DAY) for c in (1, 10))
    shift = np.subtract(large.mean, small.mean)
    np.testing.assert_allclose(shift, np.log([1, 1, 100, 10, 1]), atol=1e-12)
    assert large.sd[0] == pytest.approx(10 * small.sd[0])
    assert large.log_v0_mean - small.log_v0_mean == pytest.approx(np.log(100))
    assert small.mean[4] == 0


def test_the_scaled_priors_densities_and_draws_are_those_of_one_normal_law():
    prior, shift = resolve_prior("scaled", np.full(40, 0.01), DAY), np.array([0, 0, 1, 0.5, 0, 1])
    covariance = np.diag([*prior.sd, prior.log_v0_sd]) ** 2 + 9 * np.outer(shift, shift)
    law = stats.multivariate_normal([*prior.mean, prior.log_v0_mean], covariance)
    for *z, log_v0 in law.rvs(5, random_state=0):
        first = prior.log_initial_density(np.exp(log_v0), given=from_z(np.array(z))) + log_v0
        assert prior.log_density(np.array(z)) + first == pytest.approx(law.logpdf([*z, log_v0]))
    np.testing.assert_allclose(np.cov(prior.sample(50_000, 0).T), covariance[:5, :5], atol=0.15)
    theta = np.exp(prior.with_ranges({"theta": (0.01, 0.09)}).sample(50_000, 0)[:, 2])
    np.testing.assert_allclose(np.quantile(theta, [0.025, 0.975]), [0.01, 0.09], rtol=0.03)


def test_a_range_is_the_central_95_percent_of_the_prior():
    rho = np.tanh(EQUITY_INDEX.with_ranges({"rho": (-0.5, 0.8)}).sample(50_000, 0)[:, 4])
    np.testing.assert_allclose(np.quantile(rho, [0.025, 0.975]), [-0.5, 0.8], atol=0.015)


@pytest.mark.parametrize(
    "prior", ["flat", {"rho": (-1, 0)}, {"xi": (2, 1)}, {"sigma": (1, 2)}, {"kappa": 3}]
)
def test_an_unusable_prior_is_refused(prior):
    with pytest.raises(InputError, match="prior"):
        resolve_prior(prior, np.full(40, 0.01), DAY)


@given(st.sampled_from(list(SHOCKS)), st.lists(st.floats(-4, 4), min_size=3, max_size=3))
def test_every_surprise_has_mean_zero(name, x):
    mixture = SHOCKS[name].mixture(np.array(x), 0.01)
    mean, _ = mixture.return_moments(BARMAZ_TRUTH, np.array(0.04), DAY)
    assert mixture.probability.sum() == pytest.approx(1)
    assert mixture.probability @ mean == pytest.approx(-0.02 * DAY)


@pytest.mark.parametrize(("dof", "skew"), [(6, 0.0), (8, -1.0), (25, -1.5)])
def test_eight_normals_approximate_the_noncentral_t(dof, skew):
    m, law = SHOCKS["skew-t"].mixture(np.array([np.log(dof - 2), skew]), 1.0), stats.nct(dof, skew)
    for chance in (0.001, 0.01, 0.05, 0.5, 0.99):
        x = (law.ppf(chance) - law.mean()) / law.std()
        assert m.probability @ stats.norm.cdf(x, m.shift, m.scale) == pytest.approx(
            chance, rel=0.05
        )
