"""numba's compiler, with a cache that follows all the source that a function inlines.

numba checks only the file that defines a function, so a change to a formula or a constant in
another module would leave the old machine code in use. It names a cache file after the function,
and here that name carries the hash of every module that the function's own module reaches.
"""

import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.event import Event, Listener, register

from noisefit.core.source import reach

_ONCE = "noisefit is compiling for this machine, which takes a few seconds. Later runs skip this."
_EACH_TIME = (
    "noisefit is compiling for this machine, which takes a few seconds. To keep the result for "
    "later runs, set NUMBA_CACHE_DIR to a folder that can be written."
)


class _Notice(Listener):
    """Explains the first wait of a process. numba reports only what its cache lacks."""

    def __init__(self) -> None:
        self.messages: dict[object, str] = {}  # by compiled function
        self._said = False

    def on_start(self, event: Event) -> None:
        if not self._said and (message := self.messages.get(event.data["dispatcher"])):
            self._said = True
            logging.getLogger(__name__).warning(message)

    def on_end(self, event: Event) -> None:
        pass


_NOTICE = _Notice()
register("numba:compile", _NOTICE)


def compiled_with(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator like `numba.njit(**options)`. Division by zero gives inf, as in NumPy."""
    options = {"error_model": "numpy", **options}

    def compile_lazily(function: Callable[..., Any]) -> Any:
        function.__qualname__ += "_" + reach(Path(inspect.getfile(function))).code[:16]
        try:
            dispatcher, message = numba.njit(cache=True, **options)(function), _ONCE
        except RuntimeError:  # Nowhere to write a cache, as in a read-only container.
            dispatcher, message = numba.njit(**options)(function), _EACH_TIME
        _NOTICE.messages[dispatcher] = message
        return dispatcher

    return compile_lazily


compiled = compiled_with()
