import numpy as np
import pandas as pd
import pytest

from noisefit.heston.model import POST_TRUTH, to_z
from noisefit.heston.posterior import Posterior
from noisefit.studies.heston_post.claims import _low_xi, _nearer_nominal, _noise_cost
from noisefit.studies.heston_post.fits import Fit, average_scores, tabulate
from noisefit.studies.heston_post.low_xi import average_xi, estimate_xi

TRUTH = np.linspace(0.01, 0.1, 50)


def fit(method, repeat=0, problems=()):
    """Parameters that are right, and a path that is a fifth too low with a band of 8% each way."""
    z = to_z(POST_TRUTH) + np.random.default_rng(repeat).normal(0, 0.1, (200, 5))
    paths = 0.8 * TRUTH * np.linspace(0.9, 1.1, 101)[:, None]
    posterior = Posterior(method, z, np.full(200, 1 / 200), paths, {"ess": 200}, problems)
    return Fit(method, repeat, TRUTH, posterior)


def test_scores_of_a_known_posterior():
    (score,) = tabulate([fit("grid")])["scores"].to_dict("records")
    assert score["peaks"] == pytest.approx(0.8)
    assert score["rmse"] == pytest.approx(0.2 * np.sqrt(np.mean(TRUTH**2)))
    assert (score["band_coverage"], score["xi_covered"]) == (0, 1)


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
    means = {("daily", "killed"): 0.9, ("continuous", "killed"): 0.6, ("daily", "reflected"): 1}
    rows = [(*key, mean + e, 1.0) for key, mean in means.items() for e in (-0.01, 0.01)]
    found = _low_xi(pd.DataFrame(rows, columns=["case", "kernel", "xi", "truth"]))
    assert found["xi_low_from_euler"].value == pytest.approx(0.75)


def test_covering_too_often_counts_against_a_method():
    covered = pd.DataFrame({"always": 1.0, "right": np.arange(20) >= 2}, dtype=float)
    assert _nearer_nominal(covered).value == pytest.approx(-0.1)


def test_noise_of_variance_s2_costs_a_factor_of_exp_s2():
    noise = np.random.default_rng(0).normal(0, 0.5, 1000)
    ratios = pd.DataFrame({"summaries": "basic", "exact": 0.0, "particles": noise})
    assert _noise_cost(ratios).value == pytest.approx(np.exp(0.25), rel=0.05)
