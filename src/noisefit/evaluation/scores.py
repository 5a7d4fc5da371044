"""Scores of predictions that come as samples.

`samples` has the draws on its first axis, and `truth` the shape of one draw. Each score is per
point, in that shape, so that the caller chooses which points to average. Lower is better.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from noisefit.core.arrays import Floats

MASS_FLOOR = 1e-12
DENSITY_FLOOR = 1e-4  # per unit of scale: about a normal's at 4 sds, where samples run out
_DEGREES = np.array([2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 1000.0])
_PRIOR_SAMPLES = 3.0


def crps(samples: Floats, truth: Floats) -> Floats:
    """The unbiased estimate of the continuous ranked probability score, in the data's units."""
    if len(samples) == 1:
        return np.abs(samples[0] - truth)
    # The spread sums values, not differences, so a large level would cost it digits.
    errors, count = np.sort(samples - truth, axis=0), len(samples)
    spread = np.tensordot(2 * np.arange(count) - count + 1, errors, axes=1) / (count * (count - 1))
    return np.abs(errors).mean(axis=0) - spread


def squared_error(samples: Floats, truth: Floats) -> Floats:
    """Of the samples' mean."""
    return (samples.mean(axis=0) - truth) ** 2


def covered(samples: Floats, truth: Floats, level: float) -> NDArray[np.bool_]:
    """Whether the central interval holds the truth. Its ends count as inside."""
    # At these positions a further draw falls inside at the stated rate, however few the samples.
    low, high = np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    slack = 1e-9 * (high - low + np.ptp(truth))
    return (low - slack <= truth) & (truth <= high + slack)


def covered_share(samples: Floats, truth: Floats, level: float) -> Floats:
    """Like `covered`, but a truth that ties with samples counts by the share of the tie inside.

    No interval on few-valued data can hold exactly `level`. This averages to it all the same if
    the samples are calibrated, because it spreads each tie evenly over its ranks.
    """
    ties = np.abs(samples - truth) <= 1e-12 * np.ptp(truth)
    first = np.sum((samples < truth) & ~ties, axis=0) / (len(samples) + 1)
    width = (ties.sum(axis=0) + 1) / (len(samples) + 1)
    inside = np.minimum(first + width, (1 + level) / 2) - np.maximum(first, (1 - level) / 2)
    return np.maximum(inside, 0) / width


def histogram_nll(samples: Floats, truth: Floats, width: float, origin: float = 0.0) -> Floats:
    """Minus the log of the share of samples in the truth's bin. Add log(width) for a density.

    Bins have edges at `origin` plus multiples of `width`, so models given the same two share
    them. An empty bin counts as `MASS_FLOOR`, which makes the score depend on the sample count.
    """
    same_bin = np.floor((samples - origin) / width) == np.floor((truth - origin) / width)
    return -np.log(np.maximum(same_bin.mean(axis=0), MASS_FLOOR))


def log_score(samples: Floats, truth: Floats, scale: Floats | float = 1.0) -> Floats:
    """Minus the log of the density at the truth plus `DENSITY_FLOOR`, both in units of `scale`.

    A kernel estimate alone has no tails beyond the last sample, and a normal fit alone would rob
    skewed and heavy-tailed forecasts. So Student's t is fitted to the samples, and multiplied by
    how many more of them lie near the truth than it expects (after Hjort and Glad, 1995). The
    floor is the same for all, so that one miss, whose density no sample can tell, decides nothing.
    """
    errors = (samples - truth) / scale
    low, centre, high = np.quantile(errors, [0.1, 0.5, 0.9], axis=0)
    widths = np.multiply.outer(0.5 / special.stdtrit(_DEGREES, 0.9), np.maximum(high - low, 1e-3))
    fits = [
        _log_student((errors - centre) / width, degrees).mean(axis=0) - np.log(width)
        for degrees, width in zip(_DEGREES, widths, strict=True)
    ]
    best = np.argmax(fits, axis=0)
    degrees, width = _DEGREES[best], np.take_along_axis(widths, best[None], axis=0)[0]
    # On this axis the kernel widens in the tails, as the samples thin out.
    at, places = np.arcsinh(-centre / width), np.arcsinh((errors - centre) / width)
    bandwidth = 0.5 * len(samples) ** -0.2
    found = np.exp(-0.5 * ((places - at) / bandwidth) ** 2).sum(axis=0)
    nodes, weights = np.polynomial.hermite_e.hermegauss(15)
    around = np.add.outer(at, bandwidth * nodes)
    heights = np.exp(_log_student(np.sinh(around), degrees[..., None])) * np.cosh(around)
    expected = len(samples) * bandwidth * (heights @ weights)
    density = np.exp(_log_student(centre / width, degrees)) / width
    return -np.log(density * (found + _PRIOR_SAMPLES) / (expected + _PRIOR_SAMPLES) + DENSITY_FLOOR)


def _log_student(x: Floats, degrees: Floats) -> Floats:
    constant = -special.betaln(0.5, degrees / 2) - 0.5 * np.log(degrees)
    return constant - (degrees + 1) / 2 * np.log1p(x**2 / degrees)


def mean_scores(samples: Floats, truth: Floats, scale: float = 1.0) -> dict[str, float]:
    """The scores that every table has, averaged over points. Errors are in units of `scale`."""
    ordered = np.sort(samples, axis=0)  # One sort takes less than NumPy's search for quantiles.
    return {
        "crps": float(crps(samples, truth).mean() / scale),
        "mse": float(squared_error(samples, truth).mean() / scale**2),
        "cover80": float(covered(ordered, truth, 0.80).mean()),
        "cover95": float(covered(ordered, truth, 0.95).mean()),
    }


def average_ranks(scores: pd.DataFrame) -> pd.Series:
    """For models in rows and scores in columns, each model's mean rank. The lowest ranks 1."""
    return scores.rank().mean(axis=1)
