"""Several shifts in level are not long memory, and long memory is not several shifts."""

import re

import numpy as np
import pytest
from scipy.signal import lfilter

from noisefit import estimate_hurst, fgn
from noisefit.fractional.hurst.contrasts import Contrasts
from noisefit.fractional.hurst.shifts import ShiftRegression, Shifts, propose_shifts

ROWS = np.arange(1000)
LEVELS = 1.2 * (ROWS >= 250) + 1.5 * (ROWS >= 520) - 2 * (ROWS >= 800)


def test_the_odds_of_each_set_match_dense_algebra():
    rng, contrasts = np.random.default_rng(0), Contrasts(np.arange(60.0), [slice(0, 60)])
    shifts = Shifts(np.array([30, 12, 45]), np.zeros(2), 2.5)
    data, variances = rng.normal(size=58), rng.uniform(0.5, 2, len(contrasts.counts))
    columns = contrasts.of(shifts.columns(60))

    def evidence(count):
        covariance = np.diag(variances[contrasts.band]) + 2.5 * columns[:count].T @ columns[:count]
        quadratic = data @ np.linalg.solve(covariance, data)
        return -(np.linalg.slogdet(covariance)[1] + 58 * np.log(quadratic)) / 2

    found = ShiftRegression(contrasts, shifts, data).log_odds(1 / variances[None], 58)[0]
    assert found == pytest.approx([evidence(2) - evidence(0), evidence(3) - evidence(0)])


@pytest.mark.parametrize(("hurst", "phi"), [(0.5, 0), (0.5, 0.5), (0.75, 0)])
def test_three_shifts_leave_h_as_it_is_without_them(hurst, phi):
    noise = lfilter([(1 - phi**2) ** 0.5], [1, -phi], fgn(1000, hurst, paths=12, seed=0))
    found = [estimate_hurst(row + LEVELS, kind="noise") for row in noise]
    assert sum(each.low < hurst < each.high for each in found) >= 10
    assert np.mean([each.hurst for each in found]) == pytest.approx(hurst, abs=0.05)


@pytest.mark.parametrize("rise", [0, 8])
def test_large_shifts_are_named_with_their_rows_and_make_no_path(rise):
    noise = np.random.default_rng(1).normal(size=1000)
    found = estimate_hurst(noise + 10 * LEVELS + rise * ROWS / 1000)
    assert found.kind == "noise"
    assert found.hurst == pytest.approx(estimate_hurst(noise).hurst, abs=0.02)
    named = re.search(r"by (.+) near 250, (.+) near 520 and (.+) near 800", found.findings[-1])
    assert list(map(float, named.groups())) == pytest.approx([12, 15, -20], abs=0.5)
    assert (noise + 10 * LEVELS + rise * ROWS / 1000 - found.analysed["removed"]).std() < 1.05


def test_a_rough_path_that_jumps_is_still_a_path():
    assert estimate_hurst(fgn(1000, 0.3, seed=3)[0].cumsum() + 10 * LEVELS).kind == "path"


def test_long_memory_keeps_its_h():
    found = [estimate_hurst(row, kind="noise") for row in fgn(1000, 0.85, paths=20, seed=2)]
    assert sum(each.low < 0.85 < each.high for each in found) >= 18
    assert not any("shifts in level" in str(each) for each in found)


def test_spikes_and_bursts_of_volatility_are_no_shifts():
    from arch.data import sp500

    returns = np.diff(np.log(sp500.load()["Close"].to_numpy()))
    for values in (returns, np.abs(returns), np.random.default_rng(0).standard_cauchy(1000)):
        assert propose_shifts(np.arange(float(len(values))), values) is None
