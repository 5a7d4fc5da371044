"""Fitting a neural SDE with fractional noise to observed paths."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike

from noisefit.core.answers import Result, Section
from noisefit.core.arrays import Floats, Seed
from noisefit.core.checkpoints import NO_CHECKPOINT, Checkpoint
from noisefit.core.checks import (
    checked_horizon,
    one_of,
    random_generator,
    real_array,
    whole_number,
)
from noisefit.core.devices import torch_device
from noisefit.core.errors import InputError
from noisefit.data.missing_codes import Missing
from noisefit.neural_sde import prediction
from noisefit.neural_sde.blocks import Pieces
from noisefit.neural_sde.observed_paths import checked_paths
from noisefit.neural_sde.selection import train_and_select
from noisefit.neural_sde.variational import Drift, Law, VariationalSDE
from noisefit.neural_sde.warp import Warp

MOST_SAMPLED_VALUES = 100_000_000
_HURST_PARTS = {"varying": {"mean_h", "shape_h"}, "constant": {"mean_h"}, "brownian": set()}
_SMOOTHEST, _USUAL_STEPS = 0.975, 60


@dataclass(frozen=True, eq=False, repr=False)
class NeuralSDEFit(Result):
    """dX = f(X) dt + g(t, X) dB, seen through normal errors. All is in the units of the data.

    Attributes
    ----------
    hurst
        By time: `hurst`, and its pointwise 95% band, `low` and `high`.
    scale
        "constant" or "varying": whether g depends on time.
    curve
        The loss at each training step.
    notes
        Sentences on what was done with the input.
    """

    hurst: pd.DataFrame
    scale: str
    curve: pd.DataFrame
    law: Law
    _starts: Floats
    _centre: float
    _unit: float
    _rng: np.random.Generator
    notes: tuple[str, ...] = ()

    def sections(self) -> list[Section]:
        table, law, states = self.hurst, self.law, np.linspace(*self.observed_range, 5)
        at = table.iloc[np.linspace(0, len(table) - 1, 5).round().astype(int)]
        parts = [
            f"Paths: {len(self._starts):,}, on a grid of {len(table) - 1:,} steps.",
            "The drift depends on the state."
            if law.drift.weights[1:].any()
            else "Nothing pulls the paths back or pushes them apart, as far as they show.",
            "The noise is additive."
            if not law.warp.values.diff().any()
            else "The diffusion depends on the state.",
            f"The noise's scale is {self.scale} in time.",
            f"Errors of observation have a standard deviation of {self.observation_noise:.3g}."
            if self.observation_noise
            else "The data show no errors of observation.",
        ]
        hurst = [f"{'time':>10}  h(t)   95% band"] + [
            f"{time:>10.4g}  {h:.3f}  {low:.3f} to {high:.3f}"
            for time, h, low, high in at.itertuples()
        ]
        rows = zip(states, self.drift(states), self.diffusion(states), strict=True)
        coefficients = [f"{'x':>10}  {'drift':>10}  {'diffusion':>10}"] + [
            "  ".join(f"{number:>10.4g}" for number in row) for row in rows
        ]
        return [
            Section("Neural SDE with fractional noise", parts),
            Section("Hurst function", hurst, is_table=True),
            Section("Coefficients over the observed range", coefficients, is_table=True),
            Section("Notes", self.notes),
        ]

    def stored(self) -> dict[str, Any]:
        law = {
            name: part.numpy() if torch.is_tensor(part) else [tensor.numpy() for tensor in part]
            for name, part in self.law._asdict().items()
        }
        tables = {"hurst": self.hurst, "scale": self.scale, "curve": self.curve, "law": law}
        units = {"starts": self._starts, "centre": self._centre, "unit": self._unit}
        return tables | units | {"notes": self.notes}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "NeuralSDEFit":
        """Its samples are fresh unless they are given a `seed`."""
        parts = dict(stored["law"])
        warp, drift = (list(map(torch.tensor, parts.pop(name))) for name in ("warp", "drift"))
        tensors = {name: torch.tensor(array) for name, array in parts.items()}
        law = Law(warp=Warp(*warp), drift=Drift(*drift), **tensors)
        tables = stored["hurst"], stored["scale"], stored["curve"]
        units = stored["starts"], stored["centre"], stored["unit"]
        return cls(*tables, law, *units, np.random.default_rng(), tuple(stored["notes"]))

    @property
    def observed_range(self) -> tuple[float, float]:
        """The least and the greatest value. Beyond them, f and g are extrapolations."""
        return self._centre - self._unit, self._centre + self._unit

    @property
    def observation_noise(self) -> float:
        """The errors' standard deviation, which is 0 if the data show none."""
        return self._unit * self.law.error_sd.item()

    def drift(self, x: ArrayLike) -> Floats:
        """f at `x`, per unit of time.

        Where g depends on the state this is the Itô drift, whose correction to the pathwise one
        is averaged over the horizon. It is NaN at states that the process cannot reach.
        """
        state = self._state(x)
        g, slope = self.law.warp.diffusion(state)
        steps = len(self.law.scale)
        correction = slope * prediction.final_variance(self.law) / (2 * steps)
        change = g * (self.law.drift(self.law.warp.forward(state)) + correction)
        return (self._unit * steps / np.ptp(self.hurst.index) * change).numpy()[()]

    def diffusion(self, x: ArrayLike) -> Floats:
        """g at `x`, as a geometric mean over time if the scale varies."""
        g = self.law.warp.diffusion(self._state(x))[0]
        return (self._unit * self.law.scale.log().mean().exp() * g.where(g > 0, np.nan)).numpy()[()]

    def sample(self, n: int, seed: Seed = None, *, latent: bool = False) -> Floats:
        """`(n, times)` new paths, each from the start of an observed one.

        They have the errors of observation, unless `latent`.
        """
        if whole_number("n", n) * len(self.hurst) > MOST_SAMPLED_VALUES:
            raise InputError(f"One call draws up to {MOST_SAMPLED_VALUES:,} values. Lower `n`.")
        rng = self._rng if seed is None else random_generator(seed)
        paths = prediction.sample(self.law, self._starts, int(n), rng, latent)
        return self._centre + self._unit * paths

    def one_step(self, path: ArrayLike) -> tuple[Floats, Floats]:
        """The mean and sd of each change of `path` given its past, for additive noise.

        The path has a value at each time of `hurst`. Beyond the horizon, h and the scale keep their
        last values.
        """
        law = self.law
        if law.warp.values.diff().any():
            raise InputError(
                "One-step forecasts need additive noise. Fit with diffusion='constant'."
            )
        z = law.warp.forward(torch.atleast_1d(self._state(path)))
        noise = law.hurst, law.amplitude, law.scale, law.past
        mean, sd = prediction.one_step(z, law.drift(z[:-1]), *noise, law.error_sd.item())
        return self._unit * mean, self._unit * sd

    def _state(self, x: ArrayLike) -> torch.Tensor:
        return torch.tensor((real_array(x) - self._centre) / self._unit)


def fit_neural_sde(
    paths: Any,
    *,
    times: Any = None,
    horizon: float | None = None,
    seed: Seed = None,
    hurst: str = "varying",
    scale: str = "auto",
    diffusion: str = "auto",
    steps: int = _USUAL_STEPS,
    missing: Missing = None,
    outliers: str = "ask",
    device: str = "cpu",
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> NeuralSDEFit:
    """Learn the Hurst function, drift, diffusion and observation noise of a fractional SDE.

    Parameters
    ----------
    paths
        `(paths, points)`, a list of paths of any lengths, or one path, with NaN in gaps. A pandas
        Series is spaced by its index, and one with a (group, time) index holds a path for each
        group. Each path starts at time 0.
    times
        Each value's time, as one row for all paths or one for each. Numbers are read on one clock.
    horizon
        The time that the longest path lasts. Left out, it is 1, or the span of numeric `times`.
    hurst
        "varying" learns a smooth h(t), "constant" one H, and "brownian" fixes H = 1/2.
    scale
        A "constant" scale lets the size of the steps, (horizon / n)^h, inform h. A "varying" one
        reads h from correlations alone. "auto" is constant unless the data reject that.
    diffusion
        "constant" is additive noise. "auto" lets it depend on the state if the data ask for that.
    steps
        Of gradient descent. Up to as many again follow, once the model's parts are chosen.
    missing
        The numbers that stand for a missing value, or "none". Left out, codes such as -9999 do.
    outliers
        For values far from those on both sides: "ask" raises, and names them; or "drop" or "keep".
    device
        "cpu", "cuda" or "auto".
    """
    one_of("hurst", hurst, _HURST_PARTS)
    one_of("scale", scale, ("auto", "constant", "varying"))
    one_of("diffusion", diffusion, ("auto", "constant"))
    steps, rng = whole_number("steps", steps), random_generator(seed)
    data = checked_paths(paths, times, missing, outliers)
    start, end = (data.times or (0.0, 1.0)) if horizon is None else (0.0, checked_horizon(horizon))
    step = checked_horizon(end - start) / data.steps
    parts = {"level", "past", "errors", *_HURST_PARTS[hurst]}
    parts |= {"tilt", "bends"} if diffusion == "auto" else set()
    parts |= {"scale"} if scale == "varying" else set()

    with torch.inference_mode(False), torch.enable_grad():
        observed = torch.tensor(data.values, device=torch_device(device))
        if data.is_complete:
            model = VariationalSDE(observed.reshape(-1, data.steps + 1), step)
        else:
            model = VariationalSDE(observed[None], step, Pieces(data))
        own_seed = int(rng.integers(2**62))
        trained = train_and_select(model, parts, scale == "auto", steps, own_seed, checkpoint)
        law = _detached(model.cpu().law())
    if law.hurst.median() > _SMOOTHEST:
        raise InputError("The paths are smoother than any fractional SDE: h(t) runs into 1.")
    table = pd.DataFrame(
        {"hurst": law.hurst.numpy(), "low": trained.band[0], "high": trained.band[1]},
        pd.Index(np.linspace(start, end, data.steps + 1), name="time"),
    )
    kind = "varying" if "scale" in trained.parts else "constant"
    return NeuralSDEFit(
        table, kind, trained.curve, law, data.starts, data.centre, data.unit, rng, data.notes
    )


def steps_within(budget: int) -> int:
    """The usual `steps`, or fewer if all stages together could otherwise pass the `budget`."""
    return max(1, min(_USUAL_STEPS, budget // 2))


def _detached(part: Any) -> Any:
    return part.detach() if torch.is_tensor(part) else type(part)(*map(_detached, part))
