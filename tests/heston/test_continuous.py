"""The continuous kernel against closed forms and a fine simulation that shares no code with it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from noisefit.heston.continuous import (
    ReturnLaw,
    Step,
    log_return_density,
    simulate_continuous,
    transition,
)
from noisefit.heston.grid import (
    Resolution,
    condition_on_return,
    grid_filter,
    log_likelihood,
    return_mixture,
    sample_paths,
)
from noisefit.heston.model import BARMAZ_TRUTH, DAY, Parameters, from_z, to_z
from noisefit.heston.priors import EQUITY_INDEX

FAR_BELOW_FELLER = Parameters(0.1, 1.0, 0.04, 1.0, -0.7)
# The parameters, the first variance and the length of a step.
CASES = {
    "daily": (BARMAZ_TRUTH, 0.04, DAY),
    "daily near zero": (BARMAZ_TRUTH, 1e-3, DAY),
    "monthly, Feller ratio 0.08": (FAR_BELOW_FELLER, 0.04, 1 / 12),
    "quarterly, fast reversion": (Parameters(0.0, 12.0, 0.09, 0.8, 0.5), 0.3, 1 / 4),
}
each_case = pytest.mark.parametrize(("p", "v", "dt"), CASES.values(), ids=CASES)


def characteristic_function(p, v, t, u):
    """Of the log return (Heston, 1993), in the form that keeps to one branch of the logarithm."""
    b = p.kappa - 1j * p.rho * p.xi * u
    d = np.sqrt(b**2 + p.xi**2 * (u**2 + 1j * u))
    g, fade = (b - d) / (b + d), np.exp(-d * t)
    level = p.kappa * p.theta * ((b - d) * t - 2 * np.log((1 - g * fade) / (1 - g)))
    return np.exp(1j * u * p.mu * t + (level + v * (b - d) * (1 - fade) / (1 - g * fade)) / p.xi**2)


def variance_law(p, v, t):
    scale = p.xi**2 * -np.expm1(-p.kappa * t) / (4 * p.kappa)
    return stats.ncx2(2 * p.feller_ratio, v * np.exp(-p.kappa * t) / scale, scale=scale)


@settings(max_examples=60)
@given(st.floats(-1, 3), st.floats(-2.5, 0.7), st.floats(-12, 0), st.floats(0.01, 0.99))
def test_the_transition_is_the_noncentral_chi_square(log_kappa, log_xi, log_v, chance):
    p, v = BARMAZ_TRUTH._replace(kappa=np.exp(log_kappa), xi=np.exp(log_xi)), np.exp(log_v)
    law = variance_law(p, v, DAY)
    v_next = max(law.ppf(chance), 1e-30)
    found = transition(Step.of(p, DAY), v, v_next, np)[0]
    assert found == pytest.approx(law.logpdf(v_next), abs=1e-3)


@each_case
@pytest.mark.parametrize("steps", [1, 12])
def test_simulations_have_the_closed_form_laws(p, v, dt, steps):
    returns, variances = simulate_continuous(p, v, steps, dt, paths=50_000, seed=0)
    assert stats.kstest(variances[:5000, -1], variance_law(p, v, steps * dt).cdf).pvalue > 0.001
    total = returns.sum(axis=1)
    for u in np.array([0.3, 1, 2]) / total.std():
        error = np.exp(1j * u * total) - characteristic_function(p, v, steps * dt, u)
        assert abs(error.mean()) < 3 * error.std() / len(total) ** 0.5


@pytest.mark.parametrize("xi", [1e-4, 1e-15])
def test_a_steady_variance_gives_normal_returns(xi):
    returns, _ = simulate_continuous(BARMAZ_TRUTH._replace(xi=xi), 0.04, 5000, seed=0)
    assert stats.kstest(returns[0], stats.norm(-0.02 * DAY, 0.2 * DAY**0.5).cdf).pvalue > 0.001


@each_case
def test_the_density_of_a_return_is_hestons(p, v, dt):
    chances, means, variances = (part[0] for part in return_mixture(p, np.array([v]), dt))
    mean = chances @ means
    sd = np.sqrt(chances @ (variances + means**2) - mean**2)
    small = np.log(characteristic_function(p, v, dt, 0.01 / sd))
    assert mean == pytest.approx(small.imag * sd / 0.01, abs=1e-3 * sd)
    assert -2 * small.real == pytest.approx(0.01**2, rel=2e-3)

    u, r = (np.arange(8000) + 0.5) * 0.02 / sd, mean + sd * np.linspace(-3, 2, 11)
    waves = np.exp(-1j * np.outer(r, u)) * characteristic_function(p, v, dt, u)
    density = waves.real.sum(axis=1) * 0.02 / sd / np.pi
    found = np.exp(condition_on_return(p, np.full(len(r), v), r, dt)[0])
    if (v, dt) == (0.04, DAY):
        np.testing.assert_allclose(found, density, rtol=1e-4)
    mixed = stats.norm.pdf(r[:, None], means, np.sqrt(variances)) @ chances
    np.testing.assert_allclose(found, density, rtol=0.03)
    total_variations = np.abs([found, mixed] - density).sum(axis=1) / density.sum() / 2
    assert (total_variations < ([0.002, 0.015] if dt == DAY else [0.01, 0.04])).all()


@settings(max_examples=60)
@given(st.floats(-6, 5), st.floats(-2, 2), st.floats(-8, 8))
def test_given_both_ends_the_return_is_normal_inverse_gaussian(log_dispersion, skew, r):
    shape = np.exp(-log_dispersion)
    a, b = np.sqrt(shape * (shape + skew**2)), skew * shape**0.5
    expected = stats.norminvgauss.logpdf(r, a, b, 0.3 - 2 * skew, 2 * shape**0.5)
    found = log_return_density(ReturnLaw(0.3, 2.0, 1 / shape, skew), r, np)
    assert found == pytest.approx(expected, abs=0.003)


def test_far_below_fellers_bound_the_score_at_the_truth_has_mean_zero():
    """With a normal return given both ends, those of kappa, theta and rho lie two sds below it."""
    rng, z = np.random.default_rng(0), to_z(FAR_BELOW_FELLER)
    series = simulate_continuous(
        FAR_BELOW_FELLER, EQUITY_INDEX.sample_initial(60, rng), 252, seed=rng
    )
    for nudge in np.diag([0.002, 0.02, 0.02, 0.02, 0.02]):
        up, down = (
            [log_likelihood(from_z(z + step), r, DAY, EQUITY_INDEX) for r in series[0]]
            for step in (nudge, -nudge)
        )
        assert abs(stats.ttest_rel(up, down).statistic) < 3


def fine_paths(p, returns, prior, substeps=100, n=60_000):
    """Variance paths by many truncated Euler steps, weighted by the returns given each path."""
    rng, h = np.random.default_rng(0), DAY / substeps
    x, weights = prior.sample_initial(n, rng), np.ones(n)
    paths = [x]
    for r in returns:
        integral = shared = 0.0
        for _ in range(substeps):
            v = np.maximum(x, 0)
            shock = np.sqrt(v * h) * rng.standard_normal(n)
            x = x + p.kappa * (p.theta - v) * h + p.xi * shock
            integral, shared = integral + v * h, shared + shock
        paths.append(np.maximum(x, 0))
        if not np.isnan(r):
            mean = p.mu * DAY - integral / 2 + p.rho * shared
            weights *= stats.norm.pdf(r, mean, np.sqrt((1 - p.rho**2) * integral))
    return np.column_stack(paths), weights


def test_the_filter_and_smoother_match_a_fine_simulation_near_zero_and_across_a_gap():
    prior = EQUITY_INDEX.with_ranges({"v0": (0.0005, 0.01)})
    returns = np.array([0.002, 0.003, np.nan, -0.004, 0.001])
    paths, weights = fine_paths(BARMAZ_TRUTH, returns, prior)
    run = grid_filter(BARMAZ_TRUTH, returns, DAY, prior)
    assert run.log_scores.sum() == pytest.approx(np.log(weights.mean()), abs=0.025)
    euler = log_likelihood(BARMAZ_TRUTH, returns, DAY, prior, kernel="reflected")
    assert abs(euler - run.log_scores.sum()) > 0.05
    smoothed = sample_paths(run, BARMAZ_TRUTH, returns, DAY, 10_000, seed=0)
    np.testing.assert_allclose(smoothed.mean(axis=0), weights @ paths / weights.sum(), rtol=0.04)


def test_the_next_variance_given_the_return_completes_the_joint_law():
    rng, first = np.random.default_rng(0), np.full(40_000, 2e-3)
    returns, variances = simulate_continuous(BARMAZ_TRUTH, first, 1, seed=rng)
    r, direct = returns[:, 0], variances[:, 1]
    drawn = condition_on_return(BARMAZ_TRUTH, first, r, DAY, rng.random(len(r)))[1]
    for power in (0, 1, 2):
        assert abs(stats.ttest_rel(drawn * r**power, direct * r**power).statistic) < 3.5
    assert drawn.var() == pytest.approx(direct.var(), rel=0.04)


@pytest.mark.parametrize("crash", [-0.07, -0.3, 0.3])
def test_a_crash_has_the_weight_that_a_sum_over_all_nodes_gives(crash):
    prior, step = EQUITY_INDEX.with_ranges({"v0": (0.02, 0.08)}), Step.of(BARMAZ_TRUTH, DAY)
    v = np.geomspace(1e-3, 5, 900)
    widths = v * np.log(v[1] / v[0])
    log_density, law = transition(step, v[:, None], v, np)
    joint = np.exp(log_density + prior.log_initial_density(v)[:, None])
    expected = widths @ (joint * np.exp(log_return_density(law, crash, np))) @ widths
    found = log_likelihood(BARMAZ_TRUTH, [crash], DAY, prior, resolution=Resolution())
    assert found == pytest.approx(np.log(expected), abs=0.01)
