import pytest
import torch

from noisefit.neural_sde import latent
from noisefit.neural_sde.latent import LatentSDE, LatentSettings, train_latent_sde

OBSERVED = torch.linspace(1, 2, 11).double() * torch.tensor([[1.0], [0.5]])


def model_with(noise="learnt-h"):
    torch.manual_seed(0)
    model = LatentSDE(OBSERVED, 2.0, LatentSettings(noise, 25, inducing=6, samples=8)).double()
    for weights in (model.drift.last, model.drift.last_bias, *model.hurst.parameters()):
        torch.nn.init.normal_(weights, std=0.3)
    return model


@pytest.mark.parametrize("noise", latent.NOISES)
def test_identical_prior_and_posterior_give_no_divergence(noise, monkeypatch):
    model = model_with(noise)
    assert model.posterior(8).kl.min() > 0.01
    times = model.grid.times(OBSERVED)[:-1]
    monkeypatch.setattr(latent, "prior_drift", lambda x: model.drift(times, x))
    assert model.posterior(8).kl.abs().max() < 1e-12


def test_a_constant_control_has_its_closed_form_divergence(monkeypatch):
    model = LatentSDE(OBSERVED, 2.0, LatentSettings("brownian", 25)).double()
    monkeypatch.setattr(latent, "prior_drift", lambda x: 0 * x + 0.75)
    assert model.posterior(4).kl.tolist() == pytest.approx([2 * (0.75 / 0.5) ** 2 / 2] * 2)


def test_loss_and_gradient_are_those_of_stepping_with_autograd(monkeypatch):
    model = model_with()

    def results():
        loss = model.loss(torch.Generator().manual_seed(1))
        return loss, *torch.autograd.grad(loss, list(model.parameters()))

    def stepped(path, start, drift, shocks, step):
        states, drifts = [start], []
        for time, shock in zip(model.grid.times(start), shocks, strict=False):
            drifts.append(model.drift(time[None], states[-1][None])[0])
            states.append(states[-1] + step * drifts[-1] + shock)
        return torch.stack(states), torch.stack(drifts)

    fast = results()
    monkeypatch.setattr(latent.euler, "with_gradients", stepped)
    torch.testing.assert_close(fast, results())


def test_training_draws_each_posterior_to_its_own_path():
    settings = LatentSettings(
        solver_steps=30, inducing=8, samples=32, steps=120, learning_rate=0.03
    )
    model, _ = train_latent_sde(OBSERVED.float(), 2.0, settings, seed=0)
    paths = model.posterior(200, torch.Generator().manual_seed(0)).paths
    means = model.grid.read(paths, model.observed_times).mean(dim=2).T
    # The prior's mean is 1, which misses them by 0.5 and 0.25.
    assert (means - OBSERVED).abs().mean(dim=1).max() < 0.1
