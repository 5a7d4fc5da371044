import numpy as np
import pytest
from scipy.linalg import expm

from noisefit.evaluation.scores import covered_share
from noisefit.surrogates.chain import MarkovChain, is_few_valued
from noisefit.surrogates.observations import Observations
from noisefit.surrogates.series_model import Channel


def test_paths_have_the_joint_law_that_enumeration_gives():
    shares = np.array([0.5, 0.3, 0.2])
    flow = np.array([[0, 0.3, 0.05], [0.3, 0, 0.15], [0.05, 0.15, 0]])
    state = {"levels": np.arange(3.0), "shares": shares, "flow": flow}
    state |= {"rates": np.array([0.7]), "weights": np.ones(1)}
    times = np.array([0, 1, 1.5, 3, 3.5])
    channel = Channel(times, np.array([1, 4]), np.array([0, 2, 3]), np.array([0.0, 2.0]))
    generator = 0.7 * (flow - np.diag(flow.sum(axis=1))) / shares[:, None]
    a, b, c, d = (expm(generator * step) for step in np.diff(times))
    joint = np.einsum("i,i,j,jk,k->ijk", shares, a[:, 0], b[0], c, d[:, 2])
    joint /= joint.sum()

    paths = MarkovChain().draw_channel(state, channel, 40_000, np.random.default_rng(0))
    counts = np.histogramdd(paths, bins=[np.arange(4) - 0.5] * 3)[0]
    np.testing.assert_allclose(counts / 40_000, joint, atol=0.006)
    means = MarkovChain().channel_marginals(state, channel, np.array([0.5])).mean
    assert means[2] == pytest.approx(joint.sum(axis=(0, 1)) @ np.arange(3))


def test_the_time_spent_on_over_a_gap_is_calibrated():
    rng, held = np.random.default_rng(0), []
    for _ in range(100):
        truth = np.cumsum(rng.random(160) < 0.08) % 2.0
        data = Observations.series(truth).only(np.abs(np.arange(160) - 80) > 10)
        totals = MarkovChain().fit(data).sample(100, rng).sum(axis=(1, 2))
        held.append(covered_share(totals, truth.sum(), 0.8))
    assert np.mean(held) == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 1] * 6, True),
        ([0] * 19 + [1], True),
        ([1, 1, 2, 3, 3, 2] * 3, True),
        (sorted([1, 2, 3, 4] * 10), False),
        ([1, 2, 1], False),
        ([0] * 20 + [0.3, 1.7, 2.2], False),
        (list(range(30)) * 9, False),
    ],
)
def test_few_valued_means_that_a_new_level_is_unlikely(values, expected):
    assert is_few_valued(np.array(values, dtype=float)) == expected
