"""The benchmark's verdicts, on made-up measurements. Nothing is timed here."""

import pytest
from projects import CHECKOUT


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT)
    from benchmarks import frame

    return frame


def test_a_ratio_of_times_allows_for_what_each_call_yields(frame):
    found = {
        "ours": frame.Measurement(0, 10, 2, frame.Quality("", amount=400)),
        "peer": frame.Measurement(0, 20, 10, frame.Quality("", amount=100)),
    }
    warm, cold = (frame.Row("", "ours", "peer", 10, basis) for basis in ("warm", "cold"))
    assert (warm.ratio(found), cold.ratio(found)) == pytest.approx((20, 8))
    assert (warm.met(found), cold.met(found)) == (True, False)


@pytest.mark.parametrize(("last", "met"), [(0.9, True), (1.1, False)])
def test_a_target_on_errors_needs_a_lower_one_in_every_case(frame, last, met):
    found = {
        "ours": frame.Measurement(0, 1, 1, frame.Quality("", errors=[0.1, 0.1, last])),
        "peer": frame.Measurement(0, 1, 1, frame.Quality("", errors=[1, 1, 1])),
    }
    assert frame.Row("", "ours", "peer", 2, "error").met(found) is met
