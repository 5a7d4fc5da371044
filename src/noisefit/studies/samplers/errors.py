"""How far each sampler's covariance lies from the exact one. Nothing here is Monte Carlo."""

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.evaluation.uncertainty import exactly
from noisefit.evaluation.verdicts import evidence_table
from noisefit.fractional.covariance import (
    fbm_covariance,
    increment_covariance,
    riemann_liouville_covariance,
)
from noisefit.fractional.hurst_shapes import HORIZON, SIGMOIDS
from noisefit.fractional.samplers.exact import DaviesHarte
from noisefit.fractional.samplers.sparse_gp import INDUCING_POINTS
from noisefit.fractional.simulate import MBM_SAMPLERS

PUBLISHED_STEPS, _TRAINING_STEPS = 200, 400
_JUDGED_H = {"sparse_gp_smooth": (0.55, 0.6, 0.7, 0.8), "sparse_gp_rough": (0.3, 0.35, 0.4, 0.45)}
_LENGTH_SCALE = 0.2  # of the squared-exponential kernel, which Tong et al. leave open


def sampler_errors(steps: int, hurst: list[float]) -> pd.DataFrame:
    """Every sampler at each constant H, and at the two sigmoids (whose `hurst` is empty)."""
    times, step = _grid(steps), HORIZON / steps
    rows = []
    cases = [("constant", h, np.full(steps, h)) for h in hurst]
    cases += [(name, np.nan, shape(times)) for name, shape in SIGMOIDS.items()]
    for shape, constant, values in cases:
        case = {"shape": shape, "hurst": constant}
        exact = riemann_liouville_covariance(times, values)
        for name, sampler in MBM_SAMPLERS.items():
            implied = sampler(values, step).implied_covariance()
            rows.append({"sampler": name, **case, **_errors(implied, exact)})
        if shape == "constant":
            implied = DaviesHarte(steps, constant, step).implied_covariance()
            errors = _errors(implied, fbm_covariance(times, constant))
            rows.append({"sampler": "davies-harte", **case, **errors})
    return pd.DataFrame(rows)


def refinement_errors(steps: list[int]) -> pd.DataFrame:
    """The sparse samplers as the step shrinks and the inducing points stay."""
    return pd.DataFrame(
        {"sampler": name, "hurst": hurst, "steps": count, **_errors(*_pair(name, hurst, count))}
        for name in ("sparse-gp", "block-gp")
        for hurst in (0.3, 0.7)
        for count in steps
    )


def eigenvalues(steps: int) -> pd.DataFrame:
    """Figure 8 of Tong et al., and the same for the increments, which the GP approximates."""
    times = _grid(steps)
    kernels = {f"H = {hurst}": fbm_covariance(times, hurst) for hurst in (0.3, 0.5, 0.8)}
    kernels["squared exponential"] = np.exp(-((times[:, None] - times) ** 2) / 2 / _LENGTH_SCALE**2)
    tables = []
    for kernel, covariance in kernels.items():
        steps_covariance = increment_covariance(covariance)[1:, 1:]
        for of, matrix in (("path", covariance), ("increments", steps_covariance)):
            values = np.linalg.eigvalsh(matrix)[::-1]
            columns = {"rank": np.arange(1, len(values) + 1), "share": values / values.sum()}
            tables.append(pd.DataFrame({"kernel": kernel, "of": of, **columns}))
    return pd.concat(tables)


def eigenvalue_decay(spectra: pd.DataFrame) -> pd.DataFrame:
    """The variance in as many directions as there are inducing points, and the log-log slope."""

    def summary(rows: pd.DataFrame) -> pd.Series:
        middle = rows[rows["rank"].between(5, len(rows) // 5) & (rows["share"] > 1e-14)]
        slope = np.polyfit(np.log(middle["rank"]), np.log(middle["share"]), 1)[0]
        return pd.Series({"captured": rows["share"].iloc[:INDUCING_POINTS].sum(), "slope": slope})

    return spectra.groupby(["kernel", "of"], sort=False).apply(summary).reset_index()


def sampler_evidence() -> pd.DataFrame:
    """The claims are judged at the size of Tong et al., whatever the run's."""

    def path_error(sampler: str, hurst: float | Floats) -> float:
        return _errors(*_pair(sampler, hurst, PUBLISHED_STEPS))["path_error"]

    falling = SIGMOIDS["falling"](_grid(PUBLISHED_STEPS))
    implied, exact = map(_variance_of_changes, _pair("sparse-gp", 0.4, PUBLISHED_STEPS))
    decay = eigenvalue_decay(eigenvalues(PUBLISHED_STEPS))
    measured = {
        **{claim: max(path_error("sparse-gp", h) for h in own) for claim, own in _JUDGED_H.items()},
        "sparse_gp_brownian": path_error("sparse-gp", 0.5),
        "sparse_gp_less_variable": np.max(implied / exact),
        "eigenvalue_decay": decay.query("of == 'path'")["captured"].min(),
        "riemann_baseline": path_error("riemann-printed", falling),
    }
    beside = {
        claim: f"The authors' code departs from Algorithm 1, and has "
        f"{max(map(authors_path_error, own)):.2g} on the {_TRAINING_STEPS} steps of its training."
        for claim, own in _JUDGED_H.items()
    }
    return evidence_table({claim: exactly(value) for claim, value in measured.items()}, "", beside)


def authors_path_error(hurst: float) -> float:
    """Of the noise as the code of Tong et al. computes it for the latent SDE."""
    import torch

    from noisefit.neural_sde.sparse_gp import authors_noise_terms

    times, step = _grid(_TRAINING_STEPS), HORIZON / _TRAINING_STEPS
    terms = authors_noise_terms(
        lambda at: torch.full_like(at, hurst), torch.tensor(times - step), step, INDUCING_POINTS
    )
    loadings, zeta = (term.numpy() for term in terms)
    factor = np.hstack([step * loadings, np.diag(step**0.5 * zeta)]).cumsum(axis=0)
    return _errors(factor @ factor.T, riemann_liouville_covariance(times, hurst))["path_error"]


def _grid(steps: int) -> Floats:
    return np.linspace(0, HORIZON, steps + 1)[1:]


def _pair(sampler: str, hurst: float | Floats, steps: int) -> tuple[Floats, Floats]:
    values = np.broadcast_to(hurst, steps)
    implied = MBM_SAMPLERS[sampler](values, HORIZON / steps).implied_covariance()
    return implied, riemann_liouville_covariance(_grid(steps), values)


def _errors(implied: Floats, exact: Floats) -> dict[str, float]:
    norm = np.linalg.norm
    increment_error = norm(increment_covariance(implied - exact)) / norm(
        increment_covariance(exact)
    )
    return {
        "path_error": float(norm(implied - exact) / norm(exact)),
        "increment_error": float(increment_error),
        "final_variance_ratio": float(implied[-1, -1] / exact[-1, -1]),
    }


def _variance_of_changes(covariance: Floats) -> Floats:
    """Var(B(t) - B(s)) for all s < t."""
    early, late = np.triu_indices(len(covariance), k=1)
    return covariance[early, early] + covariance[late, late] - 2 * covariance[early, late]
