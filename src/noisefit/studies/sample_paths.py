"""What fractional paths look like, drawn exactly and by the sparse samplers."""

import numpy as np
import pandas as pd

from noisefit.arrays import Floats
from noisefit.fractional.covariance import riemann_liouville_variance
from noisefit.fractional.hurst_shapes import HORIZON, SIGMOIDS
from noisefit.fractional.simulate import fbm, mbm


def fbm_paths(steps: int, paths: int, seed: int) -> pd.DataFrame:
    """The same normals drive every H, so the paths differ in roughness alone."""
    times = np.linspace(0, HORIZON, steps + 1)
    return pd.concat(
        _tidy(fbm(steps, hurst, horizon=HORIZON, paths=paths, seed=seed), times**hurst).assign(
            hurst=hurst
        )
        for hurst in (0.2, 0.5, 0.8)
    )


def mbm_paths(steps: int, paths: int, seed: int) -> pd.DataFrame:
    times, shape = np.linspace(0, HORIZON, steps + 1), SIGMOIDS["falling"]
    exact_sd = np.sqrt(riemann_liouville_variance(times, shape(times)))
    tables = []
    for sampler in ("cholesky", "sparse-gp", "block-gp"):
        values = mbm(steps, shape, horizon=HORIZON, paths=paths, seed=seed, method=sampler)
        tables.append(_tidy(values, exact_sd).assign(sampler=sampler))
    return pd.concat(tables)


def _tidy(values: Floats, exact_sd: Floats) -> pd.DataFrame:
    times = np.linspace(0, HORIZON, values.shape[1])
    wide = pd.DataFrame(values.T).assign(time=times, exact_sd=exact_sd)
    return wide.melt(["time", "exact_sd"], var_name="path")
