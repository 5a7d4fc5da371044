"""A training step of the latent fractional SDE: its loss, the gradient and Adam's update."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.frame import Call, Data, Quality, Row, Side, Work

STEPS, INDUCING, HORIZON = 400, 70, 2.0


def _path() -> Data:
    from noisefit import mbm

    return {"path": np.exp(0.5 * mbm(199, lambda t: 0.8 - 0.25 * t, horizon=HORIZON, seed=0))}


def _training(loss_of: Callable[[Any], Callable[[], Any]], samples: int, data: Data) -> Call:
    """Both sides hold the same networks. A rate of 0 keeps them so, and their losses comparable."""
    import torch

    from noisefit.neural_sde.latent import LatentSDE, LatentSettings

    torch.manual_seed(0)
    settings = LatentSettings(solver_steps=STEPS, inducing=INDUCING, samples=samples)
    model = LatentSDE(torch.tensor(data["path"]).float(), HORIZON, settings)
    for weights in model.parameters():  # Away from the start, where h is 1/2 and the drift 0.
        weights.data += 0.1 * torch.randn_like(weights)
    optimiser, loss = torch.optim.Adam(model.parameters(), 0.0, foreach=True), loss_of(model)

    def step(_: int) -> float:
        optimiser.zero_grad()
        value = loss()
        value.backward()
        optimiser.step()
        return value.item()

    return step


def _through_torchsde(model: Any) -> Callable[[], Any]:
    """Eq 3 and 12 of Tong et al. as an SDE. Only K_ZZ's factor is kept between solver steps."""
    import torch
    import torchsde
    from torch.distributions import Normal, kl_divergence

    from noisefit.neural_sde.latent import DIFFUSION, START_SD, prior_drift

    (origin, dt, _), samples = model.grid, model.settings.samples
    edges = torch.arange(STEPS + 1, dtype=torch.float64)
    inducing = torch.linspace(5, STEPS - 7, INDUCING, dtype=torch.float64).round() + 0.5

    def features(steps: Any) -> Any:
        """Eq 5 and 8, for the noise over the solver steps that begin at `steps`."""
        ends = torch.cat([steps, steps + 1])[:, None]
        h = model.hurst((origin + dt * ends[:, 0]).float()).double()[:, None]
        lags = ends - edges
        squares = -(lags.clamp(min=1e-300) ** (2 * h)).diff(dim=1)
        roots = torch.where(lags[:, :-1] > 0, squares, 1.0).sqrt() * (lags[:, :-1] > 0)
        early, late = (roots * dt**h / (2 * h).sqrt() / torch.lgamma(h + 0.5).exp()).chunk(2)
        return (late - early) / dt

    def network(t: Any, x: Any) -> Any:
        """The model's drift at one time, without the cost of its form for all steps at once."""
        net, clock = model.drift, torch.stack([t.sin(), t.cos(), torch.ones(())])
        first = torch.addmm((net.of_time @ clock).T, net.of_state[0], x.T).relu()
        hidden = torch.addmm(net.middle_bias[0], net.middle[0], first).tanh()
        return torch.addmm(net.last_bias[0], net.last[0], hidden).T

    class Posterior(torch.nn.Module):
        noise_type, sde_type = "diagonal", "ito"

        def __init__(self) -> None:
            super().__init__()
            at_inducing = features(inducing)
            root = torch.linalg.cholesky(at_inducing @ at_inducing.T + 1e-6 * torch.eye(INDUCING))
            self.basis = torch.linalg.solve_triangular(root, at_inducing, upper=False)
            self.draws, self.controls = torch.randn(samples, INDUCING), []

        def f_and_g(self, t: Any, x: Any) -> tuple[Any, Any]:
            own = features(t.round().double()[None])[0]
            loadings = self.basis @ own
            zeta = (dt * (own @ own - loadings @ loadings)).sqrt().float()
            drift = network(origin + dt * t, x)
            self.controls.append((drift - prior_drift(x)) / (DIFFUSION * zeta))
            total = drift + DIFFUSION * (self.draws @ loadings.float())[:, None]
            return dt * total, (dt**0.5 * DIFFUSION * zeta).expand_as(x)

    def loss() -> Any:
        """Time counts solver steps, so that rounding adds none."""
        sde, first = Posterior(), Normal(model.start_mean[0], model.start_log_spread[0].exp())
        brownian = torchsde.BrownianInterval(0.0, float(STEPS), (samples, 1), torch.float32, dt=1.0)
        paths = torchsde.sdeint(
            sde, first.rsample((samples,)), edges.float(), brownian, method="euler", dt=1.0
        )
        kl = dt / 2 * torch.stack(sde.controls).square().sum() / samples
        kl = kl + kl_divergence(first, Normal(1.0, START_SD)).sum()
        return kl - model.log_likelihood(paths.transpose(1, 2)).sum()

    return loss


def _mean_loss(data: Data, results: list[Any]) -> Quality:
    return Quality(f"{np.mean(results):,.0f} ± {np.std(results, ddof=1) / len(results) ** 0.5:.0f}")


def _work() -> Work:
    sides, rows = {}, []
    for samples in (64, 1024):  # a small batch, and that of Tong et al.
        ours, peer = (f"{name}, {samples:,} paths" for name in ("`LatentSDE`", "torchsde"))
        sides[ours] = Side(partial(_training, lambda model: model.loss, samples), _mean_loss, 9)
        sides[peer] = Side(partial(_training, _through_torchsde, samples), _mean_loss, 4)
        rows.append(Row(f"Latent SDE training step, 400 steps, {samples:,} paths", ours, peer, 8))
    return Work(sides, rows, "Mean loss at the same weights, with its standard error", _path)


TRAINING_STEP = _work()
