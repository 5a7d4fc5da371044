import numpy as np
import pytest
import torch
from scipy.special import gamma

from noisefit.neural_sde import latent
from noisefit.neural_sde.euler_loops import _tanh
from noisefit.neural_sde.latent import LatentSDE, LatentSettings, train_latent_sde
from noisefit.neural_sde.sparse_gp import authors_noise_terms

OBSERVED = torch.linspace(1, 2, 11).double() * torch.tensor([[1.0], [0.5]])


def model_with(noise="learnt-h", **settings):
    torch.manual_seed(0)
    model = LatentSDE(
        OBSERVED, 2.0, LatentSettings(noise, 25, inducing=6, samples=150, **settings)
    ).double()
    for weights in (model.drift.last, model.drift.last_bias, *model.hurst.parameters()):
        torch.nn.init.normal_(weights, std=0.3)
    return model


@pytest.mark.parametrize("noise", latent.NOISES)
def test_identical_prior_and_posterior_give_no_divergence(noise, monkeypatch):
    model = model_with(noise, solver="torchsde")
    assert model.posterior(8).kl.min() > 0.01
    monkeypatch.setattr(model.drift, "forward", lambda time, x: latent.prior_drift(x))
    assert model.posterior(8).kl.abs().max() < 1e-12


def test_a_constant_control_has_its_closed_form_divergence(monkeypatch):
    model = LatentSDE(OBSERVED, 2.0, LatentSettings("brownian", 25, solver="torchsde")).double()
    monkeypatch.setattr(latent, "prior_drift", lambda x: 0 * x + 0.75)
    assert model.posterior(4).kl.tolist() == pytest.approx([2 * (0.75 / 0.5) ** 2 / 2] * 2)


def test_the_compiled_tanh_is_numpys():
    x = np.r_[np.linspace(-15, 15, 3001), 1e-20, 1e30, np.inf, np.nan]
    np.testing.assert_allclose([_tanh(value) for value in x], np.tanh(x), rtol=2e-10)


@pytest.mark.parametrize("variant", latent.VARIANTS)
@pytest.mark.parametrize("noise", latent.NOISES)
def test_the_fast_loop_has_the_loss_and_gradient_of_torchsde(noise, variant):
    def results(solver):
        model = model_with(noise, variant=variant, solver=solver)
        loss = model.loss(torch.Generator().manual_seed(1))
        return loss, *torch.autograd.grad(loss, list(model.parameters()), materialize_grads=True)

    torch.testing.assert_close(results("fast"), results("torchsde"))


def test_the_authors_divergence_is_not_zero_between_equal_drifts(monkeypatch):
    """It is half the integral of E ν² / ζ², which they forget to cancel."""
    model = model_with(variant="authors", solver="torchsde")
    times = model.grid.times(OBSERVED)[:-1]
    monkeypatch.setattr(model.drift, "forward", lambda time, x: latent.prior_drift(x))
    loadings, zeta = authors_noise_terms(model.hurst, times, 0.08, 6)
    expected = 0.04 * (loadings.square().sum(dim=1) / zeta**2).sum().item()
    assert model.posterior(4000).kl.tolist() == pytest.approx([expected] * 2, rel=0.05)


def test_the_authors_noise_is_their_formulas_taken_one_time_after_another():
    step, edges, chosen = 0.005, np.linspace(0, 2.1, 201), np.linspace(0.0275, 2.0725, 50)

    def weights(t):
        h, powers = 0.3 + t / 5, np.maximum(t - edges, 0) ** (0.6 + 2 * t / 5)
        return np.sqrt((powers[:-1] - powers[1:] + 1e-12) / (2 * h * 0.0105)) / gamma(h + 0.5)

    def features(t):
        return np.maximum((weights(t + step) - weights(t)) * 0.0105**0.5 / step, 0)

    inducing = np.array([features(z) for z in chosen])
    kernel, times = inducing @ inducing.T + 1e-6 * np.eye(50), 0.1 + step * np.arange(400)
    loadings, zeta = authors_noise_terms(lambda t: 0.3 + t / 5, torch.tensor(times), step, 50)
    for index in (3, 150, 397):
        own = features(times[index])
        alpha = np.linalg.solve(kernel, inducing @ own)
        assert zeta[index] ** 2 == pytest.approx(step * (own @ own - alpha @ alpha))
        assert loadings[index].square().sum() == pytest.approx(alpha @ kernel @ alpha)


def test_training_draws_each_posterior_to_its_own_path():
    settings = LatentSettings(
        solver_steps=30, inducing=8, samples=32, steps=120, learning_rate=0.03
    )
    model, _ = train_latent_sde(OBSERVED.float(), 2.0, settings, seed=0)
    paths = model.posterior(200, torch.Generator().manual_seed(0)).paths
    means = model.grid.read(paths, model.observed_times).mean(dim=2).T
    # The prior's mean is 1, which misses them by 0.5 and 0.25.
    assert (means - OBSERVED).abs().mean(dim=1).max() < 0.1


def test_the_authors_noise_has_the_gradient_of_its_values():
    def terms(ends):
        times = 0.1 + 0.08 * torch.arange(25.0).double()
        return tuple(authors_noise_terms(lambda t: ends[0] + ends[1] * t, times, 0.08, 6))

    assert torch.autograd.gradcheck(terms, torch.tensor([0.3, 0.2]).double().requires_grad_())
