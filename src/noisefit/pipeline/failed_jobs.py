"""The last words of a run that failed, after Snakemake's own pages of output."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_NO_CAUSE = (
    "it left no error in its log. It could not start (see above) or was killed, perhaps for "
    "lack of memory or time."
)


def explain_failures(failed: Iterable[Any]) -> None:
    """Of a cluster's group of jobs, those that started and did not finish are named."""
    lines = []
    for unit in failed:
        for job in filter(_was_cut_short, unit.jobs) if unit.is_group() else [unit]:
            name, log = " ".join([job.rule.name, *job.wildcards]), Path(job.log[0])
            lines.append(f"\n{name} failed: {_cause(name, log)}\nIts log is {log}")
    print(*sorted(lines), "", sep="\n", file=sys.stderr)


def _was_cut_short(job: Any) -> bool:
    log = Path(job.log[0])
    record = log.parents[1] / "records" / f"{log.stem}.json"
    return log.exists() and not (record.exists() and record.stat().st_mtime >= log.stat().st_mtime)


def _cause(name: str, log: Path) -> str:
    text = log.read_text("utf-8", "replace") if log.exists() else ""
    _, found, cause = text.rpartition(f"{name} failed: ")
    return re.split(r"\nIts log is ", cause)[0].strip() if found else _NO_CAUSE
