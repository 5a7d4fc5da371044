"""One contract for every model, and each family against an independent oracle."""

from dataclasses import replace

import numpy as np
import pytest
from arch import arch_model
from arch.univariate import SkewStudent
from scipy import stats
from scipy.integrate import quad
from scipy.linalg import toeplitz

from noisefit.core.errors import InputError
from noisefit.volatility.market import read_market
from noisefit.volatility.models.base import Assumptions, History
from noisefit.volatility.models.har import Regression
from noisefit.volatility.models.registry import MODELS, make_model
from noisefit.volatility.models.rough import RATES, RoughProcess, kernel, loadings
from noisefit.volatility.predictive import SkewT


@pytest.fixture(scope="module")
def history(bars):
    """With all that any model needs."""
    whole = read_market(bars[["Close", "measured"]], realized="measured").history[:260]
    other = np.random.default_rng(0).normal(0, 0.005, len(whole))
    return replace(
        whole, holdings=np.column_stack([whole.returns / 2 + s * other for s in (1, -1)])
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_contract(name, history):
    rng, past = np.random.default_rng(0), history[:200]
    model = make_model(name, past, Assumptions())
    process = model.at(model.mode)
    origins = process.filter(history)
    assert len(origins) == len(history) + 1
    assert np.isfinite(list(model.parameters(model.mode).values())).all()

    # No forecast sees its future, and coordinates alone bring the process back.
    again = make_model(name, past, Assumptions()).at(model.mode)
    shorter = again.predictive(again.filter(history[:230])[-1:])
    assert shorter.variance == pytest.approx(process.predictive(origins[[230]]).variance, rel=1e-3)

    # The exact law is that of the scenarios, has no drift, and is of the returns' size.
    law = process.predictive(origins[-1:])
    returns, variances = process.simulate(origins[-1:], 20_000, 3, rng)
    assert law.mean == pytest.approx(0, abs=3e-4)
    assert 0.1 < law.variance[0] / past.unit**2 < 10
    assert stats.kstest(returns[0, :3000], law.cdf).pvalue > 0.001
    assert np.isfinite(variances).all()
    assert np.exp(process.log_variance(origins[-1:])[0]) == pytest.approx(
        np.median(variances[0]), rel=0.15
    )
    quantile = law.quantile(0.05)
    assert law.cdf(quantile) == pytest.approx(0.05, abs=1e-5)
    beyond = np.mean(returns[0] * (returns[0] < quantile))
    assert law.partial_mean(quantile) == pytest.approx(beyond, rel=0.1)
    density = np.exp(process.log_density(process.particles(origins[-1:], 20_000, rng), quantile))
    slope = (law.cdf(quantile + 1e-6) - law.cdf(quantile - 1e-6)) / 2e-6
    assert np.exp(law.log_density(quantile)) == pytest.approx(slope, rel=1e-4)
    assert density.mean() == pytest.approx(slope[0], rel=0.03)

    # Unobserved steps are passed over, and a forecast of the measure is near its level.
    longer = history.extended(np.zeros(5, int))
    assert np.isfinite(process.predictive(process.filter(longer)[-1:]).variance).all()
    if (measured := process.measure_forecast(history, 5)) is not None:
        assert np.mean(history.mean_measures(5) / measured) == pytest.approx(1, abs=0.2)
        early = process.measure_forecast(history[:230].extended(history.seasons[230:235]), 5)
        assert early[230] == pytest.approx(measured[230])


def test_a_model_names_the_data_that_it_lacks(history):
    for name, option in (("har", "realized"), ("dcc", "weights")):
        with pytest.raises(InputError, match=option):
            make_model(name, History.of(history.returns), Assumptions())


@pytest.mark.parametrize("z", [-3.0, 0.05, 2.0])
def test_the_skewed_t_is_hansens(z):
    own, theirs, shape = SkewT(5.0, -0.3), SkewStudent(), np.array([5.0, -0.3])
    expected = theirs.loglikelihood(shape, np.array([z]), np.ones(1))
    assert own.log_density(z) == pytest.approx(expected)
    assert own.cdf(z) == pytest.approx(theirs.cdf(np.array([z]), shape)[0])
    below = quad(lambda x: x * np.exp(own.log_density(x)), -np.inf, z)[0]
    assert own.partial_mean(z) == pytest.approx(below, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("garch-t", {"dist": "t"}),
        ("gjr-t", {"o": 1, "dist": "t"}),
        ("gjr-skew-t", {"o": 1, "dist": "skewt"}),
        ("egarch-skew-t", {"o": 1, "dist": "skewt", "vol": "EGARCH"}),
    ],
)
def test_the_rivals_fit_as_well_as_those_of_arch(name, options):
    from arch.data import sp500

    returns = np.diff(np.log(sp500.load()["Adj Close"].to_numpy()))[:2000]
    theirs = arch_model(100 * returns, **options).fit(disp="off")
    model = make_model(name, History.of(returns), Assumptions(drift=True))
    process = model.at(model.mode)
    gap = process.log_scores(model.past).sum() - theirs.loglikelihood - 2000 * np.log(100)
    assert abs(gap) < 1.5  # The priors cost about 1 where arch ends on a bound.
    sds = 100 * np.sqrt(process.filter(model.past)[:-1, 0])
    assert np.median(np.abs(sds / theirs.conditional_volatility - 1)) < 0.015


def test_log_har_recovers_its_own_slopes():
    rng, values = np.random.default_rng(0), [1.0] * 22
    for _ in range(6000):
        logs = np.log([np.mean(values[-span:]) for span in (1, 5, 22)])
        values.append(np.exp(-0.05 + logs @ [0.4, 0.3, 0.2] + rng.normal(0, 0.4)))
    found = Regression.fit(History.of(np.ones(6022), measures=np.array(values)), logs=True)
    np.testing.assert_allclose(found.slopes, [-0.05, 0.4, 0.3, 0.2], atol=0.05)
    assert found.noise == pytest.approx(0.16, rel=0.05)


@pytest.mark.parametrize("hurst", [0.02, 0.1, 0.3, 0.5])
def test_five_factors_follow_the_fractional_kernel_for_two_years(hurst):
    fitted = np.exp(-np.outer(np.arange(500), RATES)) @ loadings(hurst)
    np.testing.assert_allclose(fitted, kernel(hurst, 500), rtol=0.035)


@pytest.mark.parametrize("hurst", [0.05, 0.2, 0.5])
def test_the_kernel_gives_the_correlations_of_averaged_fractional_noise(hurst):
    """Their covariance is the fourth central difference of |k|^(2H + 2)."""
    exact = np.convolve(np.abs(np.arange(-2, 8)) ** (2 * hurst + 2), [1, -4, 6, -4, 1], "valid")
    changes = np.diff(kernel(hurst, 5000), prepend=0)
    found = np.array([changes[lag:] @ changes[: 5000 - lag] for lag in range(6)])
    np.testing.assert_allclose(found / found[0], exact / exact[0], atol=0.005)


def test_the_rough_filter_has_the_likelihood_of_a_particle_filter():
    p = {"H": 0.15, "level": 0.0, "reversion": 0.005, "vol_of_vol": 0.25, "leverage": -0.15}
    p |= {"fast_leverage": -0.1, "fast_decay": 0.9, "dof": 10.0, "skew": -0.1}
    rng = np.random.default_rng(0)
    process = RoughProcess(p, History.of(np.full(40, 0.01)))
    first = process.filter(History.of(np.empty(0)))
    history = History.of(process.simulate(first, 1, 300, rng)[0][:, 0])
    particles, scores = process.particles(first, 4000, rng), []
    for r in history.returns:
        weights = np.exp(process.log_density(particles, r))
        scores.append(np.log(weights.mean()))
        kept = particles[rng.choice(len(weights), len(weights), p=weights / weights.sum())]
        particles = process.advance(kept, r, rng)
    law = process.predictive(process.filter(history)[:-1])
    exact = law.log_density(history.returns)
    np.testing.assert_allclose(process.log_scores(history) - np.log(0.01), exact, atol=1e-9)
    assert exact.sum() == pytest.approx(sum(scores), abs=1.5)
    assert np.abs(exact - scores).mean() < 0.03


@pytest.mark.parametrize("noise", [0.04, 0.1, 0.4])
def test_a_measure_with_normal_noise_has_the_normal_likelihood_however_sharp(noise):
    p = {"H": 0.1, "level": 0.0, "reversion": 0.02, "vol_of_vol": 0.25, "noise_dof": 1e5}
    days, rng = 300, np.random.default_rng(0)
    response = np.exp(-np.outer(np.arange(1000), RATES + 0.02)) @ loadings(0.1)
    lagged = 0.25**2 * np.correlate(response, response, "full")[999 : 999 + days]
    covariance = toeplitz(lagged) + noise**2 * np.eye(days)
    logs = np.linalg.cholesky(covariance) @ rng.standard_normal(days)
    history = History.of(np.full(days, np.nan), measures=np.exp(logs))
    found = RoughProcess(p | {"noise": noise}, history).log_scores(history).sum()
    exact = stats.multivariate_normal(cov=covariance).logpdf(logs - history.measure_levels[0])
    assert found == pytest.approx(exact, abs=0.5)


def test_the_reported_ess_is_what_the_scatter_over_seeds_shows(bars):
    model = make_model("gjr-skew-t", read_market(bars["Close"][:400]).history, Assumptions())
    runs = [model.sample(200, 100, np.random.default_rng(seed)) for seed in range(60)]
    values = np.array([[[*model.values(x).values()] for x in run.points] for run in runs])
    by_scatter = values.var(axis=1).mean(axis=0) / values.mean(axis=1).var(axis=0, ddof=1)
    assert 0.7 < by_scatter.min() / np.median([run.ess for run in runs]) < 2
