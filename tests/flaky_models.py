"""Models that go wrong on purpose. Tests copy this file into a project, as a user's own."""

import os
import resource
import signal
import threading
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from noisefit.surrogates.base import Surrogate

_FITS = count(1)


@dataclass(frozen=True)
class Steady(Surrogate):
    """White noise about a level that every fit draws anew."""

    def learn(self, data, rng):
        return {"level": np.array(rng.uniform())}

    def draw(self, state, data, paths, rng):
        return state["level"] + rng.standard_normal((paths, *data.values.shape))


@dataclass(frozen=True)
class Flaky(Steady):
    """`Steady`, but for the fits whose level is below `chance`."""

    how: str = "raises"
    chance: float = 0.3

    def learn(self, data, rng):
        state = super().learn(data, rng)
        if self._goes_wrong(state, "raises"):
            raise np.linalg.LinAlgError("*singular* <matrix>")
        return state

    def draw(self, state, data, paths, rng):
        drawn = super().draw(state, data, paths, rng)
        return drawn * np.nan if self._goes_wrong(state, "draws NaN") else drawn

    def exact_mean(self, state, data):
        return data.values * np.nan if self._goes_wrong(state, "has no mean") else None

    def _goes_wrong(self, state, how):
        return self.how == how and state["level"] < self.chance


@dataclass(frozen=True)
class Unlucky(Steady):
    """At a job's fit number FAULT_AT, the environment's FAULT strikes. Neither is a setting."""

    def learn(self, data, rng):
        fault = (
            os.environ.get("FAULT") if next(_FITS) == int(os.environ.get("FAULT_AT", "0")) else None
        )
        if fault == "wait":
            released = threading.Event()
            signal.signal(signal.SIGUSR1, lambda *_: released.set())
            Path("waiting").touch()
            while not released.wait(0.1):  # a signal that reaches another thread wakes nothing
                pass
        elif fault == "full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        elif fault == "no memory":
            np.empty(2**58, np.uint8)
        return super().learn(data, rng)
