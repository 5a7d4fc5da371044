"""What commands print and write."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from noisefit.errors import InputError


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_section(title: str, lines: Iterable[str], *, wrap: bool = True) -> None:
    """A title and its indented lines, wrapped on a terminal. Empty sections are left out."""
    lines = [re.sub(r"`(time|outliers|encoding|step|ahead)`", r"--\1", line) for line in lines]
    width = min(shutil.get_terminal_size().columns, 100) if wrap and sys.stdout.isatty() else None
    body = [
        textwrap.fill(line, width, initial_indent="  ", subsequent_indent="    ")
        if width
        else f"  {line}"
        for line in lines
    ]
    if body:
        text = "\n".join([title, *body, ""])
        print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def output_paths(folder: Path, names: Iterable[str], input_file: str) -> dict[str, Path]:
    """Where each file will go. Call it before the work, so that a refusal costs nothing."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"`out` must be a folder, and {folder} is a file.")
    paths = {name: folder / name for name in names}
    for path in paths.values():
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file must go. Choose another `out`.")
        if _is_input(path, input_file):
            raise InputError(f"Writing {path} would overwrite the input. Choose another `out`.")
    return paths


def _is_input(path: Path, input_file: str) -> bool:
    with suppress(OSError):  # either may not exist, and standard input need not be a file
        source = sys.stdin.fileno() if input_file == "-" else Path(input_file).expanduser()
        return os.path.samestat(os.stat(source), path.stat())  # noqa: PTH116
    return False
