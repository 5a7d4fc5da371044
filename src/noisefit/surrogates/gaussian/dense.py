"""One Gaussian process, chosen from a grid by restricted likelihood, with dense algebra."""

from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from noisefit.arrays import Floats
from noisefit.errors import InputError
from noisefit.surrogates.base import State
from noisefit.surrogates.gaussian import kriging
from noisefit.surrogates.gaussian.kernels import KERNELS
from noisefit.surrogates.observations import Observations

MOST_POINTS = 5000
_SERIES_LENGTHS = np.geomspace(0.01, 2, 20)  # of the span
_SERIES_NOISES = (1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)  # of the amplitude
_IMAGE_LENGTHS = np.array([1, 1.5, 2.2, 3.3, 5, 8, 14])  # pixels
_IMAGE_NOISES = (1e-4, 1e-2)


def refuse_if_large(data: Observations) -> None:
    if data.seen.size > MOST_POINTS:
        raise InputError(
            f"This model takes up to {MOST_POINTS:,} points, not {data.seen.size:,}. The default "
            "`model` takes long series."
        )


def best_fit(kernel: str, data: Observations, versions: Floats) -> State:
    """The best length, noise and `version` of the values, (versions, seen points, channels).

    Channels share a kernel, and each has its own mean and amplitude.
    """
    refuse_if_large(data)
    known = data.points[data.seen]
    distances, columns = cdist(known, known), np.concatenate(list(versions), axis=-1)
    varying = np.ptp(data.seen_values, axis=0) > 0
    best, state = -np.inf, {}
    for length, noise in _candidates(data):
        errors, log_sd = kriging.innovations(_gamma(kernel, distances, length, noise), columns)
        errors = errors.reshape(len(versions), data.channels, -1)
        scores = kriging.log_likelihood(errors, log_sd)[:, varying].sum(axis=1)
        # Two points fit every candidate equally. Then prefer a middling length and no noise.
        scores -= 1e-4 * (np.log(10 * length) ** 2 + np.log(noise) + np.arange(len(versions)))
        if scores.max() > best:
            best, version = scores.max(), scores.argmax()
            state = {
                "length": np.array(length),
                "noise": np.array(noise),
                "version": np.array(version),
                "sd": np.sqrt(kriging.amplitude(errors[version])),
            }
    return state


def posterior(
    kernel: str, state: State, data: Observations, known: Floats
) -> tuple[Floats, Floats]:
    """The mean over the grid, and the hidden points' Cholesky factor at unit amplitude."""
    points = np.concatenate([data.points[data.seen], data.points[~data.seen]])
    gamma = _gamma(kernel, cdist(points, points), float(state["length"]), float(state["noise"]))
    mean = np.empty(data.values.shape)
    mean[data.seen] = known
    mean[~data.seen], factor = kriging.conditional(gamma, known)
    return mean, factor


def draw_paths(
    kernel: str,
    state: State,
    data: Observations,
    known: Floats,
    paths: int,
    rng: np.random.Generator,
) -> Floats:
    mean, factor = posterior(kernel, state, data, known)
    noise = rng.standard_normal((paths * data.channels, len(factor))) @ factor.T
    drawn = np.repeat(mean[None], paths, axis=0)
    drawn[:, ~data.seen] += state["sd"] * noise.reshape(paths, data.channels, -1).swapaxes(1, 2)
    return drawn


def _candidates(data: Observations) -> list[tuple[float, float]]:
    if len(data.axes) == 2:
        return list(product(_IMAGE_LENGTHS / (max(data.shape) - 1), _IMAGE_NOISES))
    # A densely seen series can show lengths below the usual shortest.
    spacing = 1 / data.seen.sum()
    shorter = [
        length for length in _SERIES_LENGTHS[0] / 1.5 ** np.arange(1, 12) if length > spacing
    ]
    return list(product([*shorter, *_SERIES_LENGTHS], _SERIES_NOISES))


def _gamma(kernel: str, distances: Floats, length: float, noise: float) -> Floats:
    gamma = KERNELS[kernel](distances / length) + noise
    np.fill_diagonal(gamma, 0)
    return gamma
