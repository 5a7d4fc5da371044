"""What a benchmark is made of, and how its verdict is reached."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".peers"

Data = Mapping[str, Any]
Call = Callable[[int], Any]


@dataclass(frozen=True)
class Quality:
    """How good a side's results were.

    `amount` is what one call yields, where sides differ in that. `errors` has one for each case.
    """

    accuracy: str
    amount: float = 1.0
    errors: Sequence[float] = ()


class Timed(NamedTuple):
    """What a call returns if another program did the work and timed it, by each clock."""

    result: Any
    seconds: Mapping[str, float]


Judge = Callable[[Data, list[Any]], Quality]


@dataclass(frozen=True)
class Side:
    """One way to do the work, measured in `processes` fresh processes of its own.

    `start` imports what it needs and returns the call to time, which is given its own number.
    Call 0 is the cold one, and `warm_calls` follow. `judge` gets the results of them all.
    """

    start: Callable[[Data], Call]
    judge: Judge
    warm_calls: int
    processes: int = 1


@dataclass(frozen=True)
class Measurement:
    """Seconds, as medians, for one side."""

    imports: float
    cold: float
    warm: float
    quality: Quality


@dataclass(frozen=True)
class Row:
    """Two sides compared. The ratio on `basis` should be `target` or more, if there is one."""

    label: str
    ours: str
    peer: str
    target: float | None = None
    basis: Literal["warm", "cold", "error"] = "warm"

    def ratio(self, found: Mapping[str, Measurement], basis: str | None = None) -> float:
        """The peer's cost over ours. For errors, one over the mean of ours over the peer's."""
        ours, peer, basis = found[self.ours], found[self.peer], basis or self.basis
        if basis == "error":
            return float(1 / np.mean(np.divide(ours.quality.errors, peer.quality.errors)))
        own, other = (getattr(side, basis) / side.quality.amount for side in (ours, peer))
        return other / own

    def met(self, found: Mapping[str, Measurement]) -> bool | None:
        """A target on errors also asks for a lower one in every case."""
        if self.target is None:
            return None
        lower = np.less(found[self.ours].quality.errors, found[self.peer].quality.errors).all()
        return bool(self.ratio(found) >= self.target and (self.basis != "error" or lower))


@dataclass(frozen=True)
class Work:
    """`inputs` runs once, in another process than any side, so it warms nothing.

    `lacks` names what an optional peer needs, if that is absent.
    """

    sides: Mapping[str, Side]
    rows: Sequence[Row]
    accuracy: str
    inputs: Callable[[], Data] = field(default=dict)
    cores: int = 1
    lacks: Callable[[], str | None] = lambda: None
