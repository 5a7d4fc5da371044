"""Confinement between hard walls is not subdiffusion, and subdiffusion is not confinement."""

import numpy as np
import pytest

from noisefit import estimate_hurst_tracks, fgn
from noisefit.fractional.hurst.contrasts import Contrasts, Reference
from noisefit.fractional.hurst.families import PATH, Family, models_at, signal_variances


def reflected(paths, width, rng):
    """Folded into a box, from a place anywhere in it."""
    starts = width * rng.uniform(0, 2, (len(paths), 1, paths.shape[2]))
    return np.abs((paths + starts) % (2 * width) - width)


def unlike_speeds(hurst, rng, count=200, points=20):
    """Free paths in two dimensions, and each one's diffusion coefficient."""
    steps = fgn(points, hurst, paths=2 * count, seed=rng).reshape(count, 2, points).mT
    sizes = rng.lognormal(0, 0.5, count)
    return steps.cumsum(axis=1) * sizes[:, None, None], sizes**2 / 2


@pytest.mark.parametrize("width", [3, 10])
@pytest.mark.parametrize("times", [np.arange(12.0), np.array([0.0, 1, 2, 5, 6, 8, 9, 13])])
def test_contrasts_have_the_variances_of_reflected_brownian_motion(times, width):
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(40_000, 14, 1)).cumsum(axis=1)
    paths = reflected(walks, width, rng)[:, times.astype(int), 0]
    contrasts = Contrasts(times, [slice(0, len(times))], Reference(0.5, 0.5), slopes=True)
    families = [Family(1.0, PATH, walls=True)]
    model = models_at(families, np.zeros(1, int), np.zeros((1, 4)))
    model = model._replace(reversion=np.exp([-(np.pi**2) / (2 * width**2)]))
    observed = contrasts.sums(np.mean(contrasts.of(paths) ** 2, axis=0)) / contrasts.counts
    assert signal_variances(contrasts, families, model)[0] == pytest.approx(observed, rel=0.03)


@pytest.mark.parametrize(
    ("width", "spread", "missed"), [(4, 0, 0), (6, 0, 0.1), (6, 0.3, 0), (10, 0, 0)]
)
def test_brownian_tracks_of_unlike_speed_between_walls(width, spread, missed):
    rng = np.random.default_rng(0)
    paths, diffusion = unlike_speeds(0.5, rng)
    tracks = reflected(paths, width * rng.lognormal(0, spread, (200, 1, 1)), rng)
    tracks += rng.normal(0, 0.3, tracks.shape)
    tracks[rng.random((200, 20)) < missed] = np.nan
    found = estimate_hurst_tracks(tracks)
    assert found.low < 0.5 < found.high < found.low + 0.15
    assert found.diffusion_low < diffusion.mean() < found.diffusion_high
    assert found.noise_low < 0.3 < found.noise_high
    assert "Walls" in str(found)
    assert found.msd_alpha < 0.8
    assert found.tracks["hurst"].median() == pytest.approx(0.5, abs=0.08)
    assert np.corrcoef(np.log(found.tracks["diffusion"]), np.log(diffusion))[0, 1] > 0.8
    assert found.msd["fitted"].to_numpy() == pytest.approx(found.msd["observed"], rel=0.12)


@pytest.mark.parametrize("hurst", [0.3, 0.4])
def test_subdiffusion_of_unlike_speeds_needs_no_walls(hurst):
    rng = np.random.default_rng(1)
    paths = unlike_speeds(hurst, rng, count=400)[0]
    found = estimate_hurst_tracks(paths + rng.normal(0, 0.3, paths.shape))
    assert found.low < hurst < found.high < 0.5
    assert found.probabilities["walls"] < 0.1
