"""The latent SDE of Tong et al., trained by its Girsanov bound under sparse-GP noise."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd
import torch
import torchsde
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence

from noisefit.core.arrays import Floats
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.checks import one_of, positive_number, whole_number
from noisefit.core.errors import DivergedError
from noisefit.fractional.samplers.sparse_gp import INDUCING_POINTS
from noisefit.neural_sde import hybrid
from noisefit.neural_sde.equations import Grid
from noisefit.neural_sde.hurst_functions import ConstantHurst, NeuralHurst
from noisefit.neural_sde.posterior_drift import PosteriorDrift
from noisefit.neural_sde.sparse_gp import authors_noise_terms, noise_terms
from noisefit.neural_sde.sparse_gp_sde import GridBrownian
from noisefit.neural_sde.training import Adam, generators, train

NOISES = ("learnt-h", "constant-h", "brownian")
VARIANTS = ("corrected", "authors")
SOLVERS = ("fast", "torchsde")
# These are the settings of the authors' code.
DIFFUSION, LAPLACE_SCALE, START_SD = 0.5, 0.025, 0.125**0.5
_TIME_SHIFT, _WARM_UP, _WHOLE_DECAY, _WEIGHT_DECAY = 0.1, 100, 0.999**3000, 1e-5
_LEAST_DIVISOR = 1e-3
# Ours. At the full rate, the corrected variant can run into h = 1 while the KL term warms up.
_HURST_RATE_SHARE = 0.1


@dataclass(frozen=True)
class LatentSettings:
    """`samples` posterior paths in each training step are shared out among the observed paths.

    The `variant` "authors" computes what the published code does, and "corrected" what the
    appendix's equations say. The code differs in these ways:

    - its noise is that of `authors_noise_terms`;
    - the control keeps σν, which is in both drifts and should cancel, and divides by 0.001 or more;
    - h has no margin at 0 and 1, and learns at the full rate;
    - the start's spread is learnt as a log variance;
    - the first and the last observation are left out of the likelihood.

    Both `solver`s take the same Euler steps with the same noise, and agree to rounding.
    """

    noise: str = "learnt-h"
    solver_steps: int = 400
    inducing: int = INDUCING_POINTS
    samples: int = 1024
    steps: int = 3000
    learning_rate: float = 0.1
    variant: str = "corrected"
    solver: str = "fast"

    def __post_init__(self) -> None:
        for name, choices in {"noise": NOISES, "variant": VARIANTS, "solver": SOLVERS}.items():
            one_of(name, getattr(self, name), choices)
        for name in ("solver_steps", "inducing", "samples", "steps"):
            whole_number(name, getattr(self, name))
        positive_number("learning_rate", self.learning_rate)


class Noise(NamedTuple):
    """σ ΔB = σν Δt + σζ ΔW is `push` Δt + `diffusion` √Δt `normals`.

    `diffusion` has a value for each step, and the others are (steps, paths, samples).
    """

    push: Tensor
    diffusion: Tensor
    normals: Tensor


class Posterior(NamedTuple):
    """`paths` is (solver steps + 1, observed paths, samples), and `kl` (observed paths,)."""

    paths: Tensor
    kl: Tensor


class Summary(NamedTuple):
    """At the observed times. `quantiles` is (3, times, observed paths): 2.5%, 50% and 97.5%."""

    hurst: Floats
    log_likelihood: Floats
    quantiles: Floats


def prior_drift(x: Tensor) -> Tensor:
    return 1 - x


class LatentSDE(nn.Module):
    """The prior is dX = (1 - X) dt + dB / 2, seen through Laplace noise.

    `observed` is (paths, points), evenly spaced on [0, horizon]. The paths share h, and each has
    its own posterior, with another drift and start. Brownian noise is solved by Algorithm 2.
    """

    observed: Tensor

    def __init__(self, observed: Tensor, horizon: float, settings: LatentSettings) -> None:
        super().__init__()
        self.settings, self.is_authors = settings, settings.variant == "authors"
        self.grid = Grid(_TIME_SHIFT, horizon / settings.solver_steps, settings.solver_steps)
        self.register_buffer("observed", observed, persistent=False)
        self.drift = PosteriorDrift(len(observed))
        self.hurst: nn.Module = ConstantHurst()
        if settings.noise == "learnt-h":
            self.hurst = NeuralHurst(margin=0.0) if self.is_authors else NeuralHurst()
        self.start_mean = nn.Parameter(torch.ones(len(observed), 1))
        self._power = 2 if self.is_authors else 1  # of the start's sd, whose logarithm is learnt
        spread = torch.full((len(observed), 1), self._power * math.log(START_SD))
        self.start_log_spread = nn.Parameter(spread)

    @property
    def observed_times(self) -> Tensor:
        points = self.observed.shape[1]
        horizon = self.grid.step * self.grid.steps
        return Grid(_TIME_SHIFT, horizon / (points - 1), points - 1).times(self.observed)

    def noise(self, samples: int, generator: torch.Generator | None) -> Noise:
        like, (_, step, steps), inducing = self.observed, self.grid, self.settings.inducing
        normals = hybrid.normals(like, generator, steps, len(like), samples)
        if self.settings.noise == "brownian":
            return Noise(torch.zeros_like(normals), like.new_full([steps], DIFFUSION), normals)
        times = self.grid.times(like.double())
        if self.is_authors:
            terms = authors_noise_terms(self.hurst, times[:-1], step, inducing)
        else:
            terms = noise_terms(self.hurst(times[1:]).double(), step, inducing, between=True)
        loadings, diffusion = (DIFFUSION * term.to(like.dtype) for term in terms)
        push = loadings @ hybrid.normals(like, generator, loadings.shape[1], len(like) * samples)
        return Noise(push.reshape(normals.shape), diffusion, normals)

    def divisor(self, diffusion: Tensor) -> Tensor:
        """Turns the drifts' gap into Girsanov's u, whose squared integral is twice the KL."""
        return diffusion.clamp(min=_LEAST_DIVISOR) if self.is_authors else diffusion

    def posterior(self, samples: int, generator: torch.Generator | None = None) -> Posterior:
        like, noise = self.observed, self.noise(samples, generator)
        sd = (self.start_log_spread / self._power).exp()
        first = Normal(self.start_mean, sd, validate_args=False)
        start = first.loc + first.scale * hybrid.normals(like, generator, len(like), samples)
        solve = self._by_torchsde if self.settings.solver == "torchsde" else self._by_fast_loop
        paths, along = solve(start, noise)
        prior = Normal(like.new_ones(()), like.new_full((), START_SD), validate_args=False)
        return Posterior(paths, along + kl_divergence(first, prior)[:, 0])

    def _by_fast_loop(self, start: Tensor, noise: Noise) -> tuple[Tensor, Tensor]:
        """The paths, and the mean over the samples of half the integral of u²."""
        step, scale = self.grid.step, self.grid.step**0.5 * noise.diffusion
        paths, squares = self.drift.solve(
            self.grid, start, scale, noise.push, noise.normals, share=float(self.is_authors)
        )
        return paths, step / 2 * (squares / self.divisor(noise.diffusion)[:, None] ** 2).sum(dim=0)

    def _by_torchsde(self, start: Tensor, noise: Noise) -> tuple[Tensor, Tensor]:
        y0 = torch.stack([start.flatten(), torch.zeros_like(start.flatten())], dim=1)
        states = torchsde.sdeint(
            _PosteriorSDE(self, noise),
            y0,
            self.grid.times(torch.zeros((), dtype=torch.float64)),
            bm=GridBrownian(self.grid, self.grid.step**0.5 * noise.normals.flatten(1)[..., None]),
            method="euler",
            dt=self.grid.step,
        ).unflatten(1, start.shape)
        return states[..., 0], states[-1, ..., 1].mean(dim=1)

    def log_likelihood(self, paths: Tensor) -> Tensor:
        """Of each observation, (points, observed paths), averaged over the posterior's `paths`."""
        misses = self.grid.read(paths, self.observed_times) - self.observed.T[..., None]
        return -misses.abs().mean(dim=2) / LAPLACE_SCALE - math.log(2 * LAPLACE_SCALE)

    def loss(self, generator: torch.Generator | None = None, kl_weight: float = 1.0) -> Tensor:
        """The negative bound for one observed path, on average."""
        samples = -(-self.settings.samples // len(self.observed))
        paths, kl = self.posterior(samples, generator)
        fits = self.log_likelihood(paths)
        return (kl_weight * kl - (fits[1:-1] if self.is_authors else fits).sum(dim=0)).mean()


class _PosteriorSDE(torchsde.SDEIto):
    """Algorithm 1 for the posterior, with the KL divergence so far as a second coordinate."""

    def __init__(self, model: LatentSDE, noise: Noise) -> None:
        super().__init__(noise_type="scalar")
        self.model, self._shape = model, noise.normals.shape[1:]
        times = model.grid.times(noise.diffusion)[:-1]
        self._terms = list(zip(times, noise.push, noise.diffusion, strict=True))

    def f_and_g(self, t: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        time, push, diffusion = self._terms[self.model.grid.step_at(t)]
        x = y[:, 0].reshape(self._shape)
        drift = self.model.drift(time, x)
        gap = (drift + push if self.model.is_authors else drift) - prior_drift(x)
        f = torch.stack([drift + push, (gap / self.model.divisor(diffusion)) ** 2 / 2])
        g = nn.functional.pad(diffusion.reshape(1, 1), (0, 0, 0, 1))
        return f.flatten(1).T, g.expand(len(y), 2, 1)


def train_latent_sde(
    observed: Tensor,
    horizon: float,
    settings: LatentSettings,
    seed: int,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> tuple[LatentSDE, pd.DataFrame]:
    """The model, trained on the device of `observed`, and its training curve."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        model = LatentSDE(observed, horizon, settings).to(observed)
    # A shorter training runs through the same schedule faster.
    rate, warm_up = settings.learning_rate, min(_WARM_UP, settings.steps / 3)
    share = _HURST_RATE_SHARE if settings.noise == "learnt-h" and not model.is_authors else 1
    adam = Adam(
        lambda step: rate * _WHOLE_DECAY ** (step / settings.steps),
        weight_decay=_WEIGHT_DECAY,
        shares={"hurst": share},
    )
    try:
        curve = train(
            model,
            lambda step, generator: model.loss(generator, min(1.0, (step + 1) / warm_up)),
            generators(seed, observed.device),
            adam,
            steps=settings.steps,
            checkpoint=checkpoint,
        )
    except torch.linalg.LinAlgError:
        raise DivergedError("Training diverged: the noise's kernel became singular.") from None
    return model, curve


@torch.no_grad()
def summarise(model: LatentSDE, seed: int, samples: int = 400) -> Summary:
    """From fresh `samples` of each path's posterior."""
    paths = model.posterior(samples, torch.Generator().manual_seed(seed)).paths
    levels = paths.new_tensor([0.025, 0.5, 0.975])
    parts = (
        model.hurst(model.observed_times),
        model.log_likelihood(paths).mean(dim=1),
        model.grid.read(paths, model.observed_times).quantile(levels, dim=2),
    )
    return Summary(*(part.cpu().double().numpy() for part in parts))
