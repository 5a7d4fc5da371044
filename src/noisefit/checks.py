"""Checks of arguments that the public functions share."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from noisefit.arrays import Floats
from noisefit.errors import InputError

OUTLIERS = ("ask", "keep", "drop")


def whole_number(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def positive_number(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"`{name}` must be a positive number, not {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Iterable[str]) -> None:
    if value not in list(choices):
        raise InputError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}.")


def known_format(path: object, version: int, latest: int) -> None:
    if version > latest:
        raise InputError(f"{path} was written by a later noisefit. Upgrade to open it.")


def real_array(values: ArrayLike) -> Floats:
    """The values as floats, with NaN wherever one is missing or masked."""
    try:
        array: np.ma.MaskedArray = np.ma.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"their type is {array.dtype}")
        missing = np.ma.getmaskarray(array) | pd.isna(array.data)
        return np.where(missing, np.nan, array.data).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The values must be an array of real numbers: {error}.") from None
