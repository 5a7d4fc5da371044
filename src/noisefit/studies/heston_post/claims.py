"""The evidence for each claim of Barmaz (2026).

Claims about MCLMC are measured on its own draws, run as published on each repeat. Claims about
the variance path are measured against the true path, with the exact posterior's figure beside them.
"""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from noisefit.core.arrays import Floats
from noisefit.evaluation.uncertainty import (
    UNMEASURED,
    Measured,
    bootstrapped,
    mean_interval,
    paired_ratio,
    proportion,
)
from noisefit.evaluation.verdicts import evidence_table
from noisefit.heston.model import BARMAZ_TRUTH, NAMES
from noisefit.studies.heston_post.derived import without_stuck_chains
from noisefit.studies.heston_post.fits import INTERVAL, PUBLISHED_MCLMC

_LEAST_REPEATS, _LEAST_RANKS, _LEAST_SIMULATIONS = 12, 200, 20_000
_EXACT, _HYBRID, _FLOW = "grid", "npe-post", "npe-basic"


def post_evidence(
    scores: pd.DataFrame,
    xi: pd.DataFrame,
    ranks: pd.DataFrame,
    ratios: pd.DataFrame,
    times: pd.DataFrame,
    simulations: int,
) -> pd.DataFrame:
    few = f"fewer than {_LEAST_REPEATS} repeats"
    repeats = few if scores["repeat"].nunique() < _LEAST_REPEATS else ""
    training = ""
    if simulations < _LEAST_SIMULATIONS:
        training = f"the flow saw fewer than {_LEAST_SIMULATIONS:,} simulations"
    ranks = ranks[ranks["summaries"] == "basic"]
    few_ranks = f"fewer than {_LEAST_RANKS} series" if len(ranks) < _LEAST_RANKS else ""
    covered = (ranks[list(NAMES)] - 0.5).abs() < INTERVAL / 2
    by_repeat = scores.pivot(index="repeat", columns="method")
    # A method that was not run has columns of NaN, and so no measurement.
    methods = sorted({*scores["method"], PUBLISHED_MCLMC, _HYBRID, _FLOW})
    by_repeat = by_repeat.reindex(columns=pd.MultiIndex.from_product([scores.columns, methods]))
    sampled = few if by_repeat["xi_mean", PUBLISHED_MCLMC].count() < _LEAST_REPEATS else ""
    beside = _beside(by_repeat) | _beside_stuck_chains(scores)
    checked = ["mclmc", "adjusted-mclmc"]
    return pd.concat(
        [
            evidence_table(_low_xi(xi), few if xi["repeat"].nunique() < _LEAST_REPEATS else ""),
            evidence_table(_mclmc(by_repeat), sampled, beside),
            evidence_table({"mclmc_step_bias": _gap(scores, *checked)}, _lacking(scores, checked)),
            evidence_table(
                {"xi_low_not_mixing": _gap(scores, PUBLISHED_MCLMC, "grid-killed")}, sampled, beside
            ),
            _efficiency(scores, "mclmc_beats_nuts_whitened", ["mclmc", "nuts"]),
            _efficiency(scores, "mclmc_beats_nuts_centred", ["mclmc-centred", "nuts-centred"]),
            evidence_table(_hybrid(by_repeat), repeats or training, beside),
            evidence_table(_hybrid_against_mclmc(by_repeat), sampled or training, beside),
            evidence_table({"npe_calibrated": _mean(covered.mean(axis=1))}, few_ranks or training),
            evidence_table({"tempering_for_noise": _noise_cost(ratios)}, training),
            evidence_table({"npe_draw_time": _mean(times["seconds"])}, repeats),
        ]
    )


def _mean(values: pd.Series) -> Measured:
    return bootstrapped(np.mean, values.dropna())


def _share(hits: pd.Series) -> Measured:
    return proportion(hits.dropna()) if hits.notna().any() else UNMEASURED


def _low_xi(xi: pd.DataFrame) -> dict[str, Measured]:
    ratios = dict(list((xi["xi"] / xi["truth"]).groupby([xi["case"], xi["kernel"]])))

    def cured(daily: Floats, continuous: Floats, axis: int) -> Floats:
        return 1 - (1 - daily.mean(axis)) / (1 - continuous.mean(axis))

    return {
        "xi_low_reflected": _mean(ratios["continuous", "reflected"]),
        "xi_low_from_euler": bootstrapped(
            cured, ratios["daily", "killed"], ratios["continuous", "killed"]
        ),
    }


def _coverage(fits: pd.DataFrame, method: str, *names: str) -> Measured:
    return _share(pd.concat(fits[f"{name}_covered", method] for name in names))


def _beside(fits: pd.DataFrame) -> dict[str, str]:
    peaks = f"The exact posterior's median reaches {fits['peaks', _EXACT].mean():.2f}."
    centred = "The prior is centred near the truth, and covers it too."
    width = (fits["rho_sd", _FLOW] / fits["rho_sd", _EXACT]).mean()
    return {
        "mclmc_damps_peaks": peaks,
        "ffbsi_keeps_peaks": peaks,
        "mclmc_mu_rho": centred,
        "mclmc_kappa_theta": centred,
        "npe_recovers_rho": f"{centred} The flow's sd of rho is {width:.1f} times the exact one.",
    }


def _beside_stuck_chains(scores: pd.DataFrame) -> dict[str, str]:
    """The claims count every chain, and a few that stick can carry a mean."""
    mixed = without_stuck_chains(scores)
    if not 0 < mixed.stuck < mixed.runs - 1:
        return {}
    others = {
        "xi_low": np.divide(mixed.xi, BARMAZ_TRUTH.xi),
        "xi_low_not_mixing": mixed.from_grid,
        "mclmc_band": mixed.band_coverage,
        "ffbsi_closer": mixed.hybrid_error,
    }
    words = "Without the {} of {} chains that do not mix it is {:.3f} ({:.3f} to {:.3f})."
    return {claim: words.format(mixed.stuck, mixed.runs, *found) for claim, found in others.items()}


def _mclmc(fits: pd.DataFrame) -> dict[str, Measured]:
    return {
        "xi_low": _mean(fits["xi_mean", PUBLISHED_MCLMC] / BARMAZ_TRUTH.xi),
        "mclmc_mu_rho": _coverage(fits, PUBLISHED_MCLMC, "mu", "rho"),
        "mclmc_kappa_theta": _coverage(fits, PUBLISHED_MCLMC, "kappa", "theta"),
        "mclmc_regimes": _mean(fits["correlation", PUBLISHED_MCLMC]),
        "mclmc_damps_peaks": _mean(fits["peaks", PUBLISHED_MCLMC]),
        "mclmc_band": _mean(fits["band_coverage", PUBLISHED_MCLMC]),
        "mclmc_band_widens": _mean(fits["band_widening", PUBLISHED_MCLMC]),
    }


def _lacking(scores: pd.DataFrame, pair: list[str]) -> str:
    was_run = set(pair) <= set(scores["method"])
    return "" if was_run else f"it needs the samplers {' and '.join(pair)}"


def _paired(scores: pd.DataFrame, first: str, second: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two methods' rows, on the repeats that both have."""
    a, b = (scores[scores["method"] == method].set_index("repeat") for method in (first, second))
    return a.align(b, join="inner", axis=0)


def _over_repeats(values: pd.Series, variances: pd.Series) -> Measured:
    """The mean with Student's interval, or for a single run with its Monte Carlo error."""
    if len(values) != 1:
        return mean_interval(values) if len(values) else UNMEASURED
    value, error = values.item(), 1.96 * np.sqrt(variances.item())
    return Measured(value, value - error, value + error)


def _gap(scores: pd.DataFrame, method: str, reference: str) -> Measured:
    """The difference between two means of xi, in the reference's posterior sds."""
    a, b = _paired(scores.query("converged"), method, reference)
    return _over_repeats((a["xi_mean"] - b["xi_mean"]) / b["xi_sd"], 1 / a["ess"] + 1 / b["ess"])


def _efficiency(scores: pd.DataFrame, claim: str, pair: list[str]) -> pd.DataFrame:
    """ESS per gradient, first over second. Mixing too slowly to converge is a result here."""
    if lacking := _lacking(scores, pair):
        return evidence_table({claim: UNMEASURED}, lacking)
    a, b = _paired(scores, *pair)
    log_ratios = np.log(a["ess"] / a["gradients"] / (b["ess"] / b["gradients"]))
    # An autocorrelation time summed over five times itself has a variance of 20 / ESS (Sokal).
    found = Measured(*np.exp(_over_repeats(log_ratios, 20 / a["ess"] + 20 / b["ess"])))
    caveat = "" if (a["converged"] | b["converged"]).any() else "neither sampler converged"
    return evidence_table({claim: found}, caveat)


def _nearer_nominal(covered: pd.DataFrame) -> Measured:
    """How much nearer to its nominal level the first column's coverage is than the second's."""

    def gain(rows: Floats, axis: int) -> Floats:
        misses = np.abs(covered.to_numpy().T[:, rows.astype(int)].mean(axis=-1) - INTERVAL)
        return misses[1] - misses[0]

    return bootstrapped(gain, np.arange(len(covered)))


def _hybrid(fits: pd.DataFrame) -> dict[str, Measured]:
    return {
        "npe_recovers_rho": _coverage(fits, _FLOW, "mu", "rho"),
        "final_variance_covered": _share(fits["final_covered", _HYBRID]),
        "final_variance_skewed": _mean(fits["final_skew", _HYBRID]),
        "ffbsi_band": _mean(fits["band_coverage", _HYBRID]),
        "ffbsi_keeps_peaks": _mean(fits["peaks", _HYBRID]),
    }


def _hybrid_against_mclmc(fits: pd.DataFrame) -> dict[str, Measured]:
    # A ratio of means, since a chain that sticks has an sd near 0.
    sds = fits["xi_sd"][[_FLOW, PUBLISHED_MCLMC]].dropna().to_numpy(float).T
    return {
        "npe_wider": paired_ratio(*sds) if sds.size else UNMEASURED,
        "npe_covers_better": _nearer_nominal(fits["xi_covered"][[_FLOW, PUBLISHED_MCLMC]].dropna()),
        "ffbsi_closer": _mean(fits["rmse", _HYBRID] / fits["rmse", PUBLISHED_MCLMC]),
    }


def _noise_cost(ratios: pd.DataFrame) -> Measured:
    """The untempered ESS with the exact likelihood over that with the particle filter's."""
    pairs = ratios.loc[ratios["summaries"] == "basic", ["exact", "particles"]].to_numpy().T

    def gain(rows: Floats, axis: int) -> Floats:
        chosen = pairs[:, rows.astype(int)]
        log_ess = 2 * logsumexp(chosen, axis=-1) - logsumexp(2 * chosen, axis=-1)
        return np.exp(log_ess[0] - log_ess[1])

    return bootstrapped(gain, np.arange(pairs.shape[1]))
