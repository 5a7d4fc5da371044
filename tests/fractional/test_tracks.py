"""Particle tracks with known motion and localisation error."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from noisefit import InputError, estimate_hurst_tracks, fgn, plot


def simulated(count, points, hurst, noise, *, dimensions=2, sizes=1.0, seed=0):
    """`(tracks, points, dimensions)`, with steps of standard deviation `sizes`."""
    rng = np.random.default_rng(seed)
    steps = fgn(points, hurst, paths=count * dimensions, seed=rng).reshape(count, dimensions, -1)
    paths = steps.cumsum(axis=2).transpose(0, 2, 1) * np.reshape(sizes, (-1, 1, 1))
    return paths + rng.normal(0, noise, paths.shape)


def as_table(tracks, interval=1):
    frames = [pd.DataFrame(t, interval * np.arange(len(t)), ["x", "y"]) for t in tracks]
    return pd.concat(dict(enumerate(frames)), names=["particle", "t"]).dropna()


@pytest.mark.parametrize(("hurst", "dimensions"), [(0.3, 3), (0.5, 2), (0.8, 1)])
def test_500_noisy_tracks_of_10_points(hurst, dimensions):
    found = estimate_hurst_tracks(simulated(500, 10, hurst, 0.5, dimensions=dimensions))
    assert found.hurst == pytest.approx(hurst, abs=0.05)
    assert found.low < hurst < found.high
    assert found.noise_low < 0.5 < found.noise_high
    assert found.diffusion_low < 0.5 < found.diffusion_high
    assert found.msd_alpha < 2 * hurst - 0.1
    assert not found.differ
    assert found.msd["fitted"].to_numpy() == pytest.approx(found.msd["observed"], rel=0.1)


def test_every_form_of_the_same_tracks_gives_the_same_answer():
    tracks = simulated(30, 12, 0.6, 0.3)
    tracks[::3, 4] = np.nan
    expected, table = estimate_hurst_tracks(tracks), as_table(tracks)
    forms = (
        list(tracks),
        dict(enumerate(tracks.tolist())),
        table.sample(frac=1, random_state=0).sort_index(level=0, sort_remaining=False),
        table.groupby(level=0),
        1e-9 * tracks + 1e-6,
        table.assign(z=0.0),
    )
    for form in forms:
        assert estimate_hurst_tracks(form).hurst == pytest.approx(expected.hurst, abs=1e-5)
    rounded = table.rename(index=lambda frame: round(frame / 30, 3), level=1)
    timed = estimate_hurst_tracks(rounded)
    assert timed.hurst == pytest.approx(expected.hurst)
    assert timed.diffusion == pytest.approx(expected.diffusion * 30**expected.alpha, rel=0.1)


def test_slow_long_tracks_among_fast_short_ones_are_not_subdiffusion():
    slow, fast = (
        simulated(60, 40, 0.5, 0.3, sizes=0.2),
        simulated(300, 7, 0.5, 0.3, sizes=2, seed=1),
    )
    found = estimate_hurst_tracks([*slow, *fast])
    assert found.low < 0.5 < found.high < found.low + 0.15
    assert 0.15 < found.noise_low < 0.3 < found.noise_high < 0.5
    assert not found.differ
    assert found.tracks["diffusion"][:60].median() == pytest.approx(0.02, rel=0.3)
    assert found.msd_alpha < 0.9


def test_tracks_that_differ_widen_the_interval_and_keep_their_own_h():
    tracks = np.vstack([simulated(8, 300, h, 0.3, seed=i) for i, h in enumerate((0.3, 0.7))])
    found = estimate_hurst_tracks(tracks)
    assert found.differ
    assert found.spread == pytest.approx(0.2, abs=0.05)
    assert found.low < 0.45 < 0.55 < found.high
    assert found.tracks["hurst"].to_numpy() == pytest.approx(np.repeat([0.3, 0.7], 8), abs=0.1)
    assert "differ by more than chance" in str(found)


def test_intervals_cover_and_like_tracks_seldom_differ():
    found = [estimate_hurst_tracks(simulated(25, 20, 0.4, 0.6, seed=seed)) for seed in range(30)]
    assert np.mean([each.low < 0.4 < each.high for each in found]) > 0.85
    assert sum(each.differ for each in found) <= 1


@pytest.mark.parametrize("shared", [True, False])
def test_drift_is_not_superdiffusion(shared):
    velocity = np.random.default_rng(0).normal(0, 0.7, (1 if shared else 100, 1, 2)) + 0.5 * shared
    found = estimate_hurst_tracks(simulated(100, 40, 0.5, 0.4) + velocity * np.arange(40)[:, None])
    assert found.low < 0.5 < found.high
    assert ("flow" if shared else "own drift") in str(found)


def test_a_known_exposure_gives_the_localisation_error_itself():
    fine = simulated(200, 30 * 8, 0.5, 0.0, sizes=8**-0.5).reshape(200, 30, 8, 2)
    tracks = fine.mean(axis=2) + np.random.default_rng(1).normal(0, 0.5, (200, 30, 2))
    known = estimate_hurst_tracks(tracks, exposure=1)
    assert known.noise == pytest.approx(0.5, rel=0.1)
    for found in (known, estimate_hurst_tracks(tracks)):
        assert found.low < 0.5 < found.high


def test_uneven_times():
    rng, frames = np.random.default_rng(0), []
    for track in simulated(40, 600, 0.8, 0.0):
        rows = np.sort(rng.choice(600, 20, replace=False))
        frames.append(pd.DataFrame(track[rows], rows + rng.random(20) / 100))
    assert estimate_hurst_tracks(frames).hurst == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    "track", [simulated(1, 5, 0.5, 0)[0], simulated(1, 300, 0.5, 0.5)[0, :, 0]]
)
def test_one_track_is_its_own_row_and_plots(track):
    found = estimate_hurst_tracks([track])
    assert found.low < 0.5 < found.high
    assert list(found.tracks.loc[0, ["hurst", "low"]]) == [found.hurst, found.low]
    assert len(plot(found).axes) == 4


def test_a_track_that_cannot_be_used_keeps_its_row_and_says_why():
    good = simulated(3, 20, 0.5, 0.1)
    split = pd.DataFrame(good[0], [0, 1, 2, 2, *range(4, 20)])
    tracks = {"a": good[1], "short": good[2, :4], "split": split, "still": np.ones((9, 2))}
    found = estimate_hurst_tracks(tracks)
    assert found.tracks["hurst"].notna().tolist() == [True, False, False, False]
    assert found.tracks["refusal"].str.findall("fewer|one time|no movement")[1:].all()
    assert found.hurst == estimate_hurst_tracks([good[1]]).hurst


@pytest.mark.parametrize(
    ("tracks", "options", "cause"),
    [
        ([], {}, "list of arrays"),
        (3.0, {}, "list or a table"),
        ([np.ones((9, 2)), np.ones((9, 3))], {}, "same number of dimensions"),
        ([np.ones((2, 50))], {}, "one to three coordinates"),
        ([[1, 2, 4], []], {}, "fewer than 5 points"),
        ([[np.nan] * 9], {}, "fewer than 5 points"),
        ([[1, 2, 4, np.inf, 3, 8]], {}, "infinite"),
        ([["a"] * 9], {}, "real numbers"),
        (pd.DataFrame(np.eye(9, 3)), {}, "index of track and time"),
        ([np.eye(9, 2)], {"exposure": 20}, "share of the frame"),
        ([np.eye(9, 2)], {"frame_interval": 0}, "positive"),
    ],
)
def test_refusals_name_the_cause(tracks, options, cause):
    with pytest.raises(InputError, match=cause):
        estimate_hurst_tracks(tracks, **options)


def test_real_molecules_show_the_error_that_their_detector_reports(reference_data):
    spots = pd.read_csv(reference_data / "benchmarks" / "saspt_tracks.csv.gz")
    found = estimate_hurst_tracks(spots.set_index(["trajectory", "frame"])[["x", "y"]])
    assert found.noise == pytest.approx(spots["x_err"].median(), rel=0.4)
    first = found.msd.iloc[:8]
    assert first["fitted"].to_numpy() == pytest.approx(first["observed"], rel=0.25)


@pytest.mark.parametrize("hurst", [0.5, 0.75])
def test_dim_and_immobile_particles_are_not_subdiffusion(hurst):
    rng = np.random.default_rng(3)
    sizes = rng.lognormal(0, 0.4, 500) * (rng.random(500) > 0.3)
    errors = rng.lognormal(np.log(0.4), 0.4, (500, 1, 1))
    tracks = simulated(500, 16, hurst, 0, sizes=sizes) + errors * rng.normal(size=(500, 16, 2))
    found = estimate_hurst_tracks(tracks)
    assert found.low < hurst < found.high < found.low + 0.1
    assert not found.differ
    assert found.noise_low < np.sqrt(np.mean(errors**2)) < found.noise_high
    assert found.diffusion_low < np.mean(sizes**2) / 2 < found.diffusion_high
    assert np.corrcoef(found.tracks["diffusion"], sizes**2)[0, 1] > 0.7
    assert found.msd["fitted"].to_numpy() == pytest.approx(found.msd["observed"], rel=0.15)


def test_wrong_links_are_missed_frames_and_bursts_of_speed_are_not():
    rng, tracks = np.random.default_rng(4), simulated(300, 20, 0.5, 0.3)
    wrong = rng.random((300, 20, 1)) < 0.02
    found = estimate_hurst_tracks(tracks + wrong * rng.normal(0, 8, tracks.shape))
    assert found.low < 0.5 < found.high
    assert 0.6 * wrong.sum() < tracks[..., 0].size - found.points < 1.1 * wrong.sum()
    steps = rng.normal(size=(300, 20, 2))
    steps[:, 8:11] *= 10
    assert estimate_hurst_tracks(steps.cumsum(axis=1)).points == 300 * 20


def test_the_mean_of_many_unlike_exponents_has_no_bias_from_interpolation():
    tracks = [*simulated(700, 20, 0.65, 0), *simulated(700, 20, 0.85, 0, seed=1)]
    found = estimate_hurst_tracks(tracks, model="pure")
    assert found.differ
    assert found.hurst == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_confined_particles_of_unlike_speed_are_called_confined(seed):
    rng = np.random.default_rng(seed)
    paths = lfilter([1], [1, -0.85], rng.normal(size=(300, 55, 2)), axis=1)[:, 30:]
    tracks = paths * rng.lognormal(0, 0.5, (300, 1, 1)) + rng.normal(0, 0.3, paths.shape)
    found = estimate_hurst_tracks(tracks)
    assert found.probabilities["reversion"] > 0.8
    assert found.hurst == pytest.approx(0.5, abs=0.1)


def test_blur_among_particles_of_unlike_speed_is_not_superdiffusion():
    rng = np.random.default_rng(5)
    fine = rng.normal(0, 0.25, (300, 15 * 16, 2)).cumsum(axis=1) * rng.lognormal(
        0, 0.7, (300, 1, 1)
    )
    tracks = fine.reshape(300, 15, 16, 2).mean(axis=2) + rng.normal(0, 0.25, (300, 15, 2))
    found = estimate_hurst_tracks(tracks)
    assert found.low < 0.5 < found.high
    assert found.probabilities["blur"] > 0.8


def filmed(tracks, stage, seed=0):
    """As a table, each from a random frame of a film whose stage has this path."""
    count, points, _ = tracks.shape
    rng = np.random.default_rng(seed)
    frames = rng.integers(len(stage) - points + 1, size=(count, 1)) + np.arange(points)
    index = pd.MultiIndex.from_arrays([np.arange(count).repeat(points), frames.ravel()])
    spots = pd.DataFrame((tracks + stage[frames]).reshape(len(index), -1), index)
    return spots[rng.random(len(spots)) > 0.05]


@pytest.mark.parametrize(
    "stage",
    [
        fgn(100, 0.9, paths=2, seed=1).T.cumsum(axis=0),
        np.random.default_rng(1).normal(0, 1.5, (100, 2)),
        2 * np.sin(0.9 * np.arange(100)[:, None] + [0, 1]),
    ],
    ids=["drifts", "jitters", "vibrates"],
)
def test_a_moving_stage_changes_neither_h_nor_d(stage):
    tracks = simulated(200, 20, 0.5, 0.5)
    still, found = (estimate_hurst_tracks(filmed(tracks, path)) for path in (0 * stage, stage))
    assert "stage" not in str(still)
    assert "was removed frame by frame" in " ".join(found.notes)
    assert found.hurst == pytest.approx(still.hurst, abs=0.015)
    assert found.diffusion == pytest.approx(still.diffusion, rel=0.05)


def test_immobile_particles_on_a_moving_stage_stay_immobile():
    mobile = np.arange(200) % 3 > 0
    stage = fgn(100, 0.9, paths=2, seed=2).T.cumsum(axis=0)
    found = estimate_hurst_tracks(filmed(simulated(200, 20, 0.5, 0.1, sizes=1.0 * mobile), stage))
    assert found.low < 0.5 < found.high
    assert found.tracks["diffusion"][~mobile].median() < 0.005


def test_a_moving_stage_under_few_tracks_is_named_and_copies_are_refused():
    stage = np.random.default_rng(1).normal(0, 2, (200, 2))
    found = estimate_hurst_tracks(simulated(3, 200, 0.5, 0.3) + stage)
    assert "too few of them to remove" in " ".join(found.notes)
    with pytest.raises(InputError, match="copies of one motion"):
        estimate_hurst_tracks([stage] * 6)


def test_a_link_to_another_particle_does_not_inflate_d_and_heavy_tails_are_kept():
    rng, tracks = np.random.default_rng(6), simulated(300, 20, 0.5, 0.3)
    leaps = (rng.random((300, 20, 1)) < 0.01) * rng.normal(0, 12, tracks.shape)
    found = estimate_hurst_tracks(tracks + leaps.cumsum(axis=1))
    assert found.low < 0.5 < found.high
    assert found.diffusion_low < 0.5 < found.diffusion_high
    assert 0.9 * 6000 < found.points < 6000
    heavy = estimate_hurst_tracks(rng.standard_t(3, tracks.shape).cumsum(axis=1))
    assert "longest part" not in " ".join(heavy.notes)
