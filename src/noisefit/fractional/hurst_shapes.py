"""The two Hurst functions of the synthetic experiment in Tong et al."""

from collections.abc import Callable
from typing import Any

from scipy.special import expit

HORIZON = 2.0

SIGMOIDS: dict[str, Callable[[Any], Any]] = {
    "falling": lambda t: 0.3 + 0.5 * expit(7 * (1 - t)),
    "rising": lambda t: 0.3 + 0.5 * expit(7 * (t - 1)),
}
