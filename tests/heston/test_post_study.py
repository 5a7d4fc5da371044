import numpy as np
import pandas as pd
import pytest

from noisefit.heston.model import BARMAZ_TRUTH, to_z
from noisefit.heston.posterior import Posterior
from noisefit.studies.heston_post.claims import (
    _beside,
    _beside_stuck_chains,
    _gap,
    _hybrid_against_mclmc,
    _low_xi,
    _mclmc,
    _nearer_nominal,
    _noise_cost,
)
from noisefit.studies.heston_post.derived import comparable_methods, largest_gap_from_grid
from noisefit.studies.heston_post.fits import Fit, average_scores, tabulate
from noisefit.studies.heston_post.low_xi import average_xi, estimate_xi

TRUTH = np.linspace(0.01, 0.1, 50)


def fit(method, repeat=0, problems=()):
    """Parameters that are right, and a path that is a fifth too low with a band of 8% each way."""
    z = to_z(BARMAZ_TRUTH) + np.random.default_rng(repeat).normal(0, 0.1, (200, 5))
    paths = 0.8 * TRUTH * np.linspace(0.9, 1.1, 101)[:, None]
    posterior = Posterior(method, z, np.full(200, 1 / 200), paths, {"ess": 200}, problems)
    return Fit(method, repeat, TRUTH, posterior)


def test_scores_of_a_known_posterior():
    (score,) = tabulate([fit("grid")])["scores"].to_dict("records")
    assert score["peaks"] == pytest.approx(0.8)
    assert score["rmse"] == pytest.approx(0.2 * np.sqrt(np.mean(TRUTH**2)))
    assert (score["band_coverage"], score["xi_covered"]) == (0, 1)


def test_claims_about_mclmc_read_its_own_draws_against_the_truth():
    fits = [fit(method, k) for method in ("mclmc-post", "grid", "npe-basic") for k in range(3)]
    scores = tabulate(fits)["scores"]
    scores.loc[scores["method"] == "grid", "peaks"] = 0.9
    scores.loc[scores["method"] == "mclmc-post", "xi_mean"] -= 2 * scores["xi_sd"]
    by_repeat = scores.pivot(index="repeat", columns="method")
    found = _mclmc(by_repeat)
    assert found["mclmc_damps_peaks"].value == pytest.approx(0.8)
    assert found["xi_low"].value == pytest.approx(0.8, abs=0.02)
    assert "0.90" in _beside(by_repeat)["mclmc_damps_peaks"]
    assert _gap(scores, "mclmc-post", "grid").value == pytest.approx(-2)
    assert np.isnan(_gap(scores, "nuts", "grid").value)


def test_a_stuck_chain_carries_no_ratio_and_the_ledger_says_what_it_moves():
    methods = ("mclmc-post", "grid-killed", "npe-basic", "npe-post")
    scores = tabulate(fit(method, k) for method in methods for k in range(4))["scores"]
    scores["r_hat"] = 1.0
    assert _beside_stuck_chains(scores) == {}
    scores.loc[0, ["r_hat", "xi_mean", "xi_sd"]] = 3, 0.001, 1e-6
    wider = _hybrid_against_mclmc(scores.pivot(index="repeat", columns="method"))["npe_wider"]
    assert wider.value == pytest.approx(4 / 3, rel=0.05)
    words = _beside_stuck_chains(scores)["xi_low_not_mixing"]
    assert "the 1 of 4 chains that do not mix it is 0.000 " in words


def test_a_sampler_run_on_a_few_series_is_compared_on_those_alone():
    scores = tabulate([*(fit("grid", k) for k in range(6)), fit("nuts", 0), fit("nuts", 1)])
    scores = scores["scores"]
    scores.loc[scores["method"] == "nuts", "xi_mean"] -= 0.5 * scores["xi_sd"]
    assert comparable_methods(scores) == ["grid"]
    assert largest_gap_from_grid(scores, ["nuts"]) == pytest.approx(0.5)
    assert np.isnan(largest_gap_from_grid(scores, []))


def test_a_run_that_has_not_converged_gives_no_estimate():
    fits = [fit("nuts", 0, ("Stuck.",)), fit("nuts", 1), fit("nuts", 2)]
    tables = tabulate(fits)
    assert tables["paths"].empty
    assert not tables["draws"]["converged"].any()
    assert (average_scores(tables["scores"])["fits"] == 2).all()


def test_the_killed_kernel_lowers_xi_only_where_the_variance_reaches_zero():
    xi = average_xi(estimate_xi(steps=300, repeats=3, seed=0)).set_index(["case", "kernel"])["xi"]
    assert xi["daily", "killed"] < 0.95 * xi["daily", "reflected"]
    assert xi["feller", "killed"] == pytest.approx(xi["feller", "reflected"], rel=0.05)


def test_the_share_of_the_shortfall_that_is_discretisation_error():
    means = {
        ("daily", "killed"): 0.9,
        ("continuous", "killed"): 0.6,
        ("continuous", "reflected"): 0.8,
    }
    rows = [(*key, mean + e, 1.0) for key, mean in means.items() for e in (-0.01, 0.01)]
    found = _low_xi(pd.DataFrame(rows, columns=["case", "kernel", "xi", "truth"]))
    assert found["xi_low_from_euler"].value == pytest.approx(0.75)
    assert found["xi_low_reflected"].value == pytest.approx(0.8)


def test_covering_too_often_counts_against_a_method():
    covered = pd.DataFrame({"always": 1.0, "right": np.arange(20) >= 2}, dtype=float)
    assert _nearer_nominal(covered).value == pytest.approx(-0.1)


def test_noise_of_variance_s2_costs_a_factor_of_exp_s2():
    noise = np.random.default_rng(0).normal(0, 0.5, 1000)
    ratios = pd.DataFrame({"summaries": "basic", "exact": 0.0, "particles": noise})
    assert _noise_cost(ratios).value == pytest.approx(np.exp(0.25), rel=0.05)
