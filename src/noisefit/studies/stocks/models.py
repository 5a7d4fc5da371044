"""Each model is fitted to the training period alone, and then forecasts one return at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy.stats import norm

from noisefit.core.arrays import Floats
from noisefit.core.checkpoints import Checkpoint
from noisefit.fractional.hurst_shapes import HORIZON
from noisefit.neural_sde import hybrid, latent
from noisefit.neural_sde.fit import fit_neural_sde, steps_within
from noisefit.neural_sde.prediction import one_step
from noisefit.volatility.models.base import Assumptions, History
from noisefit.volatility.models.garch import GarchT

Columns = dict[str, Floats]
_HURST_OPTIONS = {"learnt-h": "varying", "constant-h": "constant", "brownian": "brownian"}


class Fitted(NamedTuple):
    """`forecast` maps log prices, which begin with those of training, to columns by return.

    `described` has columns by training price, and `curve` the losses of a model that has any.
    """

    forecast: Callable[[Floats], Columns]
    described: Columns
    curve: pd.DataFrame | None = None


class Training(NamedTuple):
    settings: latent.LatentSettings
    seed: int
    device: torch.device
    checkpoint: Checkpoint


def random_walk(seen: Floats) -> Fitted:
    sd = np.sqrt(np.mean(np.diff(seen) ** 2))
    return Fitted(lambda logs: _normal(logs, np.zeros(len(logs) - 1), sd), {})


def garch(seen: Floats) -> Fitted:
    model = GarchT(History.of(np.diff(seen)), Assumptions(drift=True))
    process = model.at(model.mode)

    def forecast(logs: Floats) -> Columns:
        scores = process.log_scores(History.of(np.diff(logs)))
        return {"mean": np.full(len(logs) - 1, process.mean), "nll": -scores}

    return Fitted(forecast, {})


def variational(seen: Floats, training: Training) -> Fitted:
    fit = fit_neural_sde(
        seen,
        horizon=HORIZON,
        seed=training.seed,
        hurst=_HURST_OPTIONS[training.settings.noise],
        diffusion="constant",
        outliers="keep",  # the prices have been screened
        steps=steps_within(training.settings.steps),
        device=str(training.device),
        checkpoint=training.checkpoint,
    )
    hurst = fit.hurst.rename(columns={"low": "hurst_low", "high": "hurst_high"})
    described = {str(name): column.to_numpy() for name, column in hurst.items()}
    return Fitted(lambda logs: _normal(logs, *fit.one_step(logs)), described, fit.curve)


def girsanov(seen: Floats, training: Training) -> Fitted:
    """The model of Tong et al. has no free scale, so the data are scaled to suit H = 1/2."""
    step = HORIZON / (len(seen) - 1)
    unit = np.diff(seen).std() / (latent.DIFFUSION * step**0.5)

    def scaled(logs: Floats) -> torch.Tensor:
        return torch.tensor(1 + (logs - seen[0]) / unit)

    observed = scaled(seen)[None].to(training.device, torch.float32)
    model, curve = latent.train_latent_sde(
        observed, HORIZON, training.settings, training.seed, training.checkpoint
    )
    summary = latent.summarise(model, training.seed)
    hurst = torch.tensor(summary.hurst)
    scale, past = hurst.new_tensor([latent.DIFFUSION]), hurst.new_zeros(1)
    noise = hurst, hybrid.amplitude(hurst, step), scale, past

    def forecast(logs: Floats) -> Columns:
        x = scaled(logs)
        drifts, error_sd = step * latent.prior_drift(x[:-1]), 2**0.5 * latent.LAPLACE_SCALE
        mean, sd = one_step(x, drifts, *noise, error_sd)
        return _normal(logs, unit * mean, unit * sd)

    low, middle, high = np.exp(seen[0] + unit * (summary.quantiles[..., 0] - 1))
    described = {"hurst": summary.hurst, "fit_nll": -summary.log_likelihood}
    return Fitted(forecast, described | {"fit": middle, "fit_low": low, "fit_high": high}, curve)


def _normal(logs: Floats, mean: Floats, sd: Floats) -> Columns:
    return {"mean": mean, "sd": sd + 0 * mean, "nll": -norm.logpdf(np.diff(logs), mean, sd)}
