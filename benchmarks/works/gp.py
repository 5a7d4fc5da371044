"""An RBF Gaussian process: fit its mean, length, amplitude and noise, then predict its mean."""

from typing import Any

import numpy as np

from benchmarks.frame import Call, Data, Quality, Row, Side, Work

POINTS, SEEN, SERIES = 200, 24, 20
_TIMES = np.linspace(0, 1, POINTS)
_ADAM_STEPS, _ADAM_RATE = 50, 0.1  # those of GPyTorch's regression tutorial
_FIRST_LENGTH = 0.2  # From its default, 0.69, those steps leave it with twice our error.


def _series() -> Data:
    rng = np.random.default_rng(0)
    covariance = np.exp(-0.5 * ((_TIMES[:, None] - _TIMES) / 0.1) ** 2)
    truth = rng.multivariate_normal(np.zeros(POINTS), covariance, SERIES, method="eigh")
    seen = rng.permuted(np.tile(np.arange(POINTS) < SEEN, (SERIES, 1)), axis=1)
    return {"truth": truth, "values": np.where(seen, rng.normal(truth, 0.1), np.nan)}


def _ours(data: Data) -> Call:
    import noisefit

    model, series = noisefit.make_model("gp"), noisefit.Observations.series
    return lambda number: model.fit(series(data["values"][number], _TIMES)).mean()[:, 0]


def _gpytorch(data: Data) -> Call:
    import gpytorch
    import torch

    class Regression(gpytorch.models.ExactGP):
        def __init__(self, x: torch.Tensor, y: torch.Tensor) -> None:
            super().__init__(x, y, gpytorch.likelihoods.GaussianLikelihood())
            self.level = gpytorch.means.ConstantMean()
            self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())

        def forward(self, x: torch.Tensor) -> Any:
            return gpytorch.distributions.MultivariateNormal(self.level(x), self.kernel(x))

    def fit(number: int) -> np.ndarray:
        values, times = torch.tensor(data["values"][number]).float(), torch.tensor(_TIMES).float()
        x, y = times[~values.isnan()], values[~values.isnan()]
        model = Regression(x, y)
        model.kernel.base_kernel.lengthscale = _FIRST_LENGTH
        evidence = gpytorch.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
        optimiser = torch.optim.Adam(model.parameters(), _ADAM_RATE)
        for _ in range(_ADAM_STEPS):
            optimiser.zero_grad()
            (-evidence(model(x), y)).backward()
            optimiser.step()
        with torch.no_grad(), gpytorch.settings.skip_posterior_variances():
            return model.eval()(times).mean.numpy()

    return fit


def _hidden_error(data: Data, results: list[Any]) -> Quality:
    errors = (results - data["truth"])[np.isnan(data["values"])]
    return Quality(f"{np.sqrt(np.mean(errors**2)):.3f}")


FIT = Work(
    sides={
        '`make_model("gp")`': Side(_ours, _hidden_error, warm_calls=SERIES - 1),
        "GPyTorch": Side(_gpytorch, _hidden_error, warm_calls=SERIES - 1),
    },
    rows=[Row("GP fit, 24 points", '`make_model("gp")`', "GPyTorch", 20)],
    accuracy="RMSE at the 176 hidden points of 20 series",
    inputs=_series,
)
