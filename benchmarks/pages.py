"""Writing measurements into the manual's pages."""

import os
import platform
import re
from pathlib import Path


def rewrite_measured(page: Path, text: str) -> None:
    before, _, after = re.split(r"<!-- /?measured -->\n", page.read_text("utf-8"))
    page.write_text(f"{before}<!-- measured -->\n{text}<!-- /measured -->\n{after}", "utf-8")


def machine() -> str:
    described = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    model = re.search(r"model name\s*: (.*)", described)
    return (
        f"{model[1] if model else platform.processor()} ({platform.machine()}), {os.cpu_count()} "
        f"cores, {platform.system()}, Python {platform.python_version()}"
    )
