import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import toeplitz

from noisefit.fractional.covariance import (
    fbm_covariance,
    fgn_autocovariance,
    harmonisable_mbm_covariance,
    increment_covariance,
    riemann_liouville_covariance,
)
from noisefit.fractional.hurst_shapes import SIGMOIDS

HURST = st.floats(0.02, 0.98)


@pytest.mark.parametrize(
    ("hurst", "variance", "covariance", "lag_one"),
    [
        (0.1, 2.2545946401, 0.5834925185, -0.4256508225),
        (0.3, 1.2296213383, 0.5682014920, -0.2421417167),
        (0.7, 0.8472800032, 0.4075337324, 0.3195079108),
        (0.9, 0.7057029812, 0.3120192939, 0.7411011266),
    ],
)
def test_reference_values(hurst, variance, covariance, lag_one):
    assert riemann_liouville_covariance([0.5, 1], hurst)[1] == pytest.approx([covariance, variance])
    assert fgn_autocovariance(2, hurst) == pytest.approx([1, lag_one])


def test_reference_values_for_a_varying_h():
    times, hurst = [0.5, 1], [0.3, 0.8]
    assert riemann_liouville_covariance(times, hurst)[0, 1] == pytest.approx(0.6204204108)
    assert harmonisable_mbm_covariance(times, hurst)[0, 1] == pytest.approx(0.3770221727)
    times = np.array([0.5, 1, 2])
    covariance = riemann_liouville_covariance(times, SIGMOIDS["falling"](times))
    assert np.diag(covariance) == pytest.approx([0.26471909, 0.95924953, 1.86374424])
    assert np.diag(covariance, 1) == pytest.approx([0.35964123, 0.77755349])


@given(HURST, HURST, st.floats(1e-3, 0.9999))
def test_riemann_liouville_equals_its_hypergeometric_form(early, late, s):
    a, b = mpmath.mpf(early) + 0.5, mpmath.mpf(late) + 0.5
    exact = s**a * mpmath.hyp2f1(1 - b, 1, a + 1, s) / (a * mpmath.gamma(a) * mpmath.gamma(b))
    found = riemann_liouville_covariance([s, 1], [early, late])[0, 1]
    assert found == pytest.approx(float(exact), rel=1e-9)


def test_close_times_whose_exponents_sum_to_one():
    assert riemann_liouville_covariance([0.999, 1], [0.5 - 1e-15, 0.5])[0, 1] == pytest.approx(
        0.999
    )


@given(HURST)
def test_fbm_fgn_and_the_harmonisable_mbm_agree(hurst):
    times = np.arange(1, 51)
    covariance = fbm_covariance(times, hurst)
    assert harmonisable_mbm_covariance(times, hurst) == pytest.approx(covariance)
    noise = toeplitz(fgn_autocovariance(50, hurst))
    assert increment_covariance(covariance) == pytest.approx(noise, abs=1e-10)


@pytest.mark.parametrize("hurst", [0.05, 0.6, 0.99])
def test_long_lags_lose_no_digits(hurst):
    with mpmath.workdps(50):
        k, power = mpmath.mpf(99_999), 2 * mpmath.mpf(hurst)
        exact = float(((k + 1) ** power - 2 * k**power + (k - 1) ** power) / 2)
    assert fgn_autocovariance(100_000, hurst)[-1] == pytest.approx(exact, rel=1e-12, abs=0)
