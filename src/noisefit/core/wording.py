"""Users' text, times and counts as they appear in messages."""

from collections.abc import Callable
from typing import Any

import pandas as pd

_LONGEST_QUOTE = 70
_LONGEST_LIST = 20


def quoted(text: object) -> str:
    """`text` in quotes, on one short line, with no terminal codes and no backticks."""
    plain = "".join(
        letter if letter.isprintable() else " " for letter in str(text).replace("`", "'")
    )
    return f'"{plain}"' if len(plain) <= _LONGEST_QUOTE else f'"{plain[: _LONGEST_QUOTE - 1]}…"'


def quoted_path(path: object) -> str:
    """Like `quoted`, but a long path loses its start, since its end names the file."""
    text = str(path)
    return quoted(text if len(text) <= _LONGEST_QUOTE else f"…{text[1 - _LONGEST_QUOTE :]}")


def listed(items: Any, most: int = _LONGEST_LIST, show: Callable[[Any], object] = str) -> str:
    """A list or array as "a, b and c", or "a, b and 7 more" past `most`."""
    words = [str(show(item)) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def time_label(time: Any) -> str:
    if isinstance(time, pd.Timestamp):
        return str(time.date() if time == time.normalize() else time)
    return str(time)
