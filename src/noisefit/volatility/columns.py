"""What a user's columns hold: prices, returns, bars, realised variance, or a portfolio's assets."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from noisefit.core.arrays import Floats
from noisefit.core.errors import InputError
from noisefit.core.wording import listed, quoted

KINDS = ("prices", "returns", "log-returns", "variance")
UNITS = ("shares", "percent")
Weights: TypeAlias = Mapping[Any, float] | pd.Series | str
_REALIZED = re.compile(r"rv\d*|reali[sz]edvar(iance)?")
_BAR = ("open", "high", "low", "close")
_MOST_EXPOSURE = 20.0
# Annual volatilities. Taken as shares, returns in per cent give a hundred times their own.
_HIGHEST_LIKELY, _HIGHEST_POSSIBLE = 1.2, 4.0
_SMALL_MOVE = 0.25  # Up to this, simple and log returns differ by an eighth at most.


@dataclass(frozen=True)
class Roles:
    """The columns that are used. `values` has one name, or one for each of the `weights`."""

    values: list[Any]
    bar: dict[str, Any]
    realized: Any = None
    weights: list[float] | None = None

    @property
    def names(self) -> list[Any]:
        extra = [] if self.realized is None else [self.realized]
        return list(dict.fromkeys([*self.values, *self.bar.values(), *extra]))


def _plain(name: Hashable) -> str:
    first = name[0] if isinstance(name, tuple) else name
    return re.sub(r"[\W_]+", "", str(first).lower())


def is_realized(name: Hashable) -> bool:
    return bool(_REALIZED.fullmatch(_plain(name)))


def is_adjusted_close(name: Hashable) -> bool:
    return _plain(name) in ("adjclose", "adjustedclose")


def find_roles(columns: pd.Index, realized: Hashable, weights: Weights | None) -> Roles:
    if columns.empty:
        raise InputError("The table has no columns.")
    if columns.has_duplicates:
        raise InputError(f"Two columns are named {quoted(columns[columns.duplicated()][0])}.")
    if weights is not None:
        if realized is not None:
            raise InputError("`realized` is for one asset, and cannot go with `weights`.")
        held = parse_weights(weights)
        names = [find_asset(columns, name) for name in held]
        if len(set(names)) < len(names):
            raise InputError("`weights` names one asset twice.")
        return Roles(names, {}, weights=list(held.values()))
    if realized is not None and realized not in columns:
        raise InputError(f"`realized` is {quoted(realized)}, which is none of {_shown(columns)}.")
    if realized is None and len(columns) > 1:
        realized = next(filter(is_realized, columns), None)
    others = [name for name in columns if realized is None or name != realized]
    if len(others) <= 1:
        return Roles(others, {}, realized) if others else Roles([realized], {})
    plain = {_plain(name): name for name in others}
    close = next(filter(is_adjusted_close, others), plain.get("close"))
    if close is None:
        raise InputError(
            f"Give one column of prices or returns, or open, high, low and close, or `weights` "
            f"for a portfolio. The columns are {_shown(columns)}."
        )
    has_range = {"high", "low", "close"} <= plain.keys() and realized is None
    return Roles([close], {k: plain[k] for k in _BAR if has_range and k in plain}, realized)


def parse_weights(weights: Weights) -> dict[Any, float]:
    """From a mapping, or text such as "AAPL=0.4,MSFT=-0.2". Weights of zero are left out."""
    example = "such as AAPL=0.4,MSFT=-0.2"
    pairs: list[Any]
    if isinstance(weights, str):
        parts = [part.rpartition("=") for part in re.split("[,;]", weights) if part.strip()]
        pairs = [(name.strip(), value.strip()) for name, _, value in parts]
    elif isinstance(weights, Mapping | pd.Series):
        pairs = list(weights.items())
    else:
        raise InputError(f"`weights` must give each asset's share by name, {example}.")
    held: dict[Any, float] = {}
    for name, value in pairs:
        try:
            per_cent = isinstance(value, str) and value.endswith("%")
            share = float(value[:-1]) / 100 if per_cent else float(value)
        except (TypeError, ValueError):
            share = math.nan
        if name == "" or not math.isfinite(share):
            shown = quoted(f"{name}={value}".lstrip("="))
            raise InputError(f"`weights` takes names and numbers, {example}, not {shown}.")
        if name in held:
            raise InputError(f"`weights` names {quoted(name)} twice.")
        held[name] = share
    if not 0 < (exposure := sum(map(abs, held.values()))) <= _MOST_EXPOSURE:
        raise InputError(
            f"`weights` are shares of the capital, {example}, but their sizes add up to "
            f"{exposure:g}. Divide amounts by the capital, and per cent by 100."
        )
    return {name: share for name, share in held.items() if share}


def find_asset(names: Iterable[Any], wanted: Any) -> Any:
    """The one of `names` that is `wanted`, in any case."""
    names = list(names)
    same = [name for name in names if name == wanted] or [
        name for name in names if str(name).strip().lower() == str(wanted).lower()
    ]
    if not same and (close := close_of(names, wanted)):
        return close
    if len(same) != 1:
        raise InputError(f"`weights` names {quoted(wanted)}, which is none of {_shown(names)}.")
    return same[0]


def close_of(names: list[Any], asset: Any) -> Any:
    """Its adjusted or plain close, where headers pair a field with an asset, as yfinance's do."""
    own = _plain(str(asset))
    for field in ("adjclose", "adjustedclose", "close"):
        if found := [name for name in names if _plain(str(name)) in (field + own, own + field)]:
            return found[0] if len(found) == 1 else None
    return None


def _shown(names: Any) -> str:
    return listed(names, show=quoted)


def guess_kind(values: Floats, names: list[Any]) -> str:
    """Returns change sign often and have little memory. `values` has a column for each name."""
    first = values[~np.isnan(values[:, 0]), 0]
    if len(names) == 1 and is_realized(names[0]):
        return "variance"
    if _like_gross_returns(first):
        raise InputError(
            "These values lie around 1 and have no memory, like gross returns. Subtract 1 from "
            "them, or set `kind` to prices."
        )
    if (
        len(first) < 3
        or not 0.15 < np.mean(first < 0) < 0.85
        or first[1:] @ first[:-1] > 0.6 * (first @ first)
    ):
        return "prices"
    return "log-returns" if all("log" in _plain(name) for name in names) else "returns"


def _like_gross_returns(values: Floats) -> bool:
    moves = values - 1
    if len(values) < 30 or values.min() <= 0 or not 0.15 < np.mean(moves < 0) < 0.85:
        return False
    return bool(moves[1:] @ moves[:-1] < 0.3 * (moves @ moves))


def guess_units(values: Floats, names: list[Any], kind: str, periods_per_year: float) -> str:
    """From their size. A name settles a doubt, or raises one: it never overrules the size."""
    # pandas' pct_change gives shares.
    named = all(re.search("pct(?!.?ch)|per.?cent|%", str(name).lower()) for name in names)
    squares = values if kind == "variance" else values**2
    as_shares = math.sqrt(np.median(np.nanmean(squares, axis=0)) * periods_per_year)
    # One day's tenfold rise would make shares look like per cent, and hide 99% of the risk.
    usual = 1.48 * math.sqrt(np.median(squares[squares > 0]) * periods_per_year) if as_shares else 0
    beyond_shares = np.nanmin(values) <= -1
    if as_shares > _HIGHEST_POSSIBLE and (beyond_shares or usual > _HIGHEST_POSSIBLE):
        return "percent"
    if named and (beyond_shares or usual > _HIGHEST_LIKELY):
        return "percent"
    if as_shares < _HIGHEST_LIKELY and not (named or beyond_shares):
        return "shares"
    what = "variances of one period" if kind == "variance" else "returns"
    raise InputError(
        f"These {what} give a volatility of {as_shares:.0%} a year as shares of 1, and "
        f"{as_shares / 100:.1%} as per cent. Set `units` to shares or to percent."
    )


def require_known_compounding(shares: Floats, names: list[Any]) -> None:
    """Where the difference matters, simple returns are not assumed."""
    largest = np.nanmax(np.abs(shares))
    if largest > _SMALL_MOVE and not all("simple" in _plain(name) for name in names):
        raise InputError(
            f"These look like returns, and one is as large as {largest:.0%}, so it matters how "
            "they compound. Set `kind` to returns if they are simple, or to log-returns."
        )


def range_variance(bar: Mapping[str, Floats]) -> Floats:
    """Garman and Klass's (1980) variance of a bar, or Parkinson's (1980) where it has no open.

    A bar that has no width, or whose close lies outside it, gives NaN.
    """
    with np.errstate(all="ignore"):
        high, low, close = (np.log(bar[name]) for name in ("high", "low", "close"))
        opening = np.log(bar.get("open", np.full(len(close), np.nan)))
        width = high - low

        def inside(price: Floats) -> Any:
            return np.abs(price - (high + low) / 2) <= 0.55 * width

        with_open = width**2 / 2 - (2 * math.log(2) - 1) * (close - opening) ** 2
        variance = np.where(inside(opening), with_open, width**2 / (4 * math.log(2)))
        return np.where(np.isfinite(width) & (width > 0) & inside(close), variance, np.nan)


def require_variance(measures: Floats, returns: Floats) -> None:
    """A realised volatility has no scale that gives it away, but it moves half as much in logs."""
    both = np.isfinite(measures) & np.isfinite(returns)
    blocks = both.sum() // 20
    if blocks < 10:
        return
    x, y = (
        np.log(values[both][: 20 * blocks].reshape(blocks, 20).mean(axis=1))
        for values in (measures, returns**2)
    )
    if np.ptp(x) == 0:
        raise InputError("`realized` never changes, so it measures nothing. Leave it out.")
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    if slope > max(1.6, 1 + 4 * math.sqrt(covariance[0, 0])):
        raise InputError(
            "`realized` looks like a volatility: the returns' variance moves as its power "
            f"{slope:.1f}. Give its square."
        )


def require_same_period(measures: Floats, returns: Floats) -> None:
    """A measure that is dated a period early would let every forecast see its own day."""
    both = pd.DataFrame({"measure": np.log(measures), "size": np.abs(returns)})
    local = both.rolling(21, center=True, min_periods=5).mean()
    measure, size = both["measure"] - local["measure"], both["size"] / local["size"]
    if (count := (measure * size).count()) < 100:
        return
    own, following = measure.corr(size), measure.corr(size.shift(-1))
    if following > max(own, 0) + 4 * math.sqrt(2 / count):
        raise InputError(
            "`realized` goes with the size of the next row's return, and not with its own row's, "
            "so forecasts would see the future. Move it one row later."
        )
