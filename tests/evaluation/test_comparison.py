import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from noisefit.evaluation.comparison import (
    block_mean,
    block_ratio,
    p_best,
    paired_tests,
    time_blocks,
)


def test_overlapping_cases_share_a_block_only_on_one_clock():
    starts = np.array([100, 0, 10, 30, 0])
    blocks = time_blocks(starts, starts + 20, ["dates"] * 4 + ["rows"])
    assert blocks.tolist() == [2, 0, 0, 1, 3]


def test_a_chain_is_cut_and_many_blocks_are_merged():
    starts = np.arange(0, 300, 5)
    assert np.bincount(time_blocks(starts, starts + 20, ["a"] * 60)).tolist() == [12] * 5
    assert np.bincount(time_blocks(starts, starts + 1, ["a"] * 60)).tolist() == [3] * 20


def test_blocks_of_one_give_the_t_test_and_holms_correction():
    scores = pd.DataFrame(np.random.default_rng(0).normal([0, 0.5, 1, 2], size=(12, 4)))
    pairs = paired_tests(scores, range(12))
    tests = [stats.ttest_rel(scores[row.model], scores[row.rival]) for row in pairs.itertuples()]
    np.testing.assert_allclose(pairs[["low", "high"]], [t.confidence_interval() for t in tests])
    holm = multipletests([test.pvalue for test in tests], method="holm")[1]
    np.testing.assert_allclose(pairs["p_adjusted"], holm)
    assert p_best(pairs)[0] == 1
    assert p_best(pairs)[3] < 0.01


def test_copies_of_a_case_add_no_certainty():
    first, second = np.random.default_rng(1).gamma(3, size=(2, 10))
    thrice = np.tile(first, 3), np.tile(second, 3), np.tile(range(10), 3)
    assert block_mean(*thrice[::2]) == pytest.approx(block_mean(first, range(10)))
    assert block_ratio(*thrice) == pytest.approx(block_ratio(first, second, range(10)))


def test_too_few_blocks_decide_nothing_and_twins_are_tied():
    scores = pd.DataFrame({"a": np.arange(8.0), "twin": np.arange(8.0), "b": np.arange(8.0) + 9})
    assert p_best(paired_tests(scores, np.arange(8) // 2)).isna().all()
    assert (p_best(paired_tests(scores, range(8))) > 0.5).to_dict() == {
        "a": True,
        "twin": True,
        "b": False,
    }


def equally_good_forecasts(rng, stride, cases=40, models=4):
    """Absolute 20-step errors on two series that move together, with calm and wild stretches.

    Each model is off by a random walk of its own, so none is better.
    """
    days = stride * cases + 20
    volatility = np.exp(0.5 * np.repeat(rng.normal(size=days // 100 + 1), 100)[:days])
    shocks = rng.standard_t(5, (3, days, 1 + models)) * volatility[:, None]
    levels = (0.95 * shocks[0] + 0.3 * shocks[1:]).cumsum(axis=1)
    starts = stride * np.arange(cases)
    moves = np.concatenate(levels[:, starts + 20] - levels[:, starts])
    return pd.DataFrame(np.abs(moves[:, :1] - 0.5 * moves[:, 1:])), np.tile(starts, 2)


@pytest.mark.parametrize("stride", [8, 40])
def test_the_size_holds_under_overlap_shared_dates_and_several_rivals(stride):
    rng, rejected = np.random.default_rng(2), []
    for _ in range(100):
        scores, starts = equally_good_forecasts(rng, stride)
        blocks = time_blocks(starts, starts + 20, ["dates"] * len(starts))
        rejected.append([p_best(paired_tests(scores, b)) < 0.05 for b in (blocks, scores.index)])
    size, size_if_independent = np.mean(rejected, axis=(0, 2))
    assert 0.005 < size < 0.065
    assert size_if_independent > 0.12
