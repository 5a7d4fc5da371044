import numpy as np
import pytest
from scipy import stats

from noisefit.evaluation.uncertainty import paired_difference, paired_ratio


def test_paired_intervals_match_the_t_test_and_cover_a_ratio():
    rng = np.random.default_rng(2)
    shared = rng.gamma(4, size=(400, 40))
    first, second = (factor * shared * rng.gamma(9, 1 / 9, shared.shape) for factor in (0.8, 1))
    expected = stats.ttest_rel(first[0], second[0]).confidence_interval()
    assert paired_difference(first[0], second[0])[1:] == pytest.approx(tuple(expected))
    held = [low < 0.8 < high for _, low, high in map(paired_ratio, first, second)]
    assert np.mean(held) == pytest.approx(0.95, abs=0.035)
