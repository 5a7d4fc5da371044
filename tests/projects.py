"""Running the pipeline as a user would, in a folder of its own."""

import multiprocessing
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCES = ["src", "workflow", "report", "profiles", "envs"]
SOURCE_FILES = ["Snakefile", "config.yaml", "pyproject.toml", "README.md", "LICENSE"]
_PATIENCE = 1200  # seconds
# Importing Snakemake takes a second, so each run is forked from one process that has done so.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["snakemake.cli", "snakemake_executor_plugin_slurm", "pytest"])


YFINANCE_STAND_IN = """
import os
import time
import pandas as pd

time.sleep = lambda seconds: None

def download(ticker, start, end, **options):
    with open("calls.txt", "a") as calls:
        print(ticker, file=calls)
    if os.path.exists("rate-limited"):
        return pd.DataFrame()
    days = pd.bdate_range(start, end, inclusive="left")
    return pd.DataFrame({("Close", ticker): range(1, len(days) + 1)}, days)
"""


def copy_sources(target):
    """With what is compiled and parsed, less the files that another worker may be writing."""
    unfinished = shutil.ignore_patterns("*.pyc.*", ".partial-*", "*.tmp.*")
    for folder in SOURCES:
        shutil.copytree(CHECKOUT / folder, target / folder, ignore=unfinished)
    for file in SOURCE_FILES:
        shutil.copy2(CHECKOUT / file, target)
    return target


@contextmanager
def edited(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    try:
        yield
    finally:
        path.write_text(text)


class Project:
    def __init__(self, folder, python=sys.executable, **environment):
        self.folder, self._python, self._environment = folder, python, environment
        folder.mkdir(exist_ok=True)

    def noisefit(self, *arguments, status=0):
        done = subprocess.run(
            [self._python, "-m", "noisefit", *arguments],
            cwd=self.folder,
            env=os.environ | self._environment,
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
            check=False,
        )
        output = done.stdout + done.stderr
        assert done.returncode == status, output[-6000:]
        return output

    def run(self, *arguments, status=0):
        # A cluster's runs need a Python that starts with tests/slurm/sitecustomize.py.
        is_submitted = "--profile" in arguments and "-n" not in arguments
        if self._python != sys.executable or is_submitted:
            return self.noisefit("run", *arguments, status=status)
        with tempfile.NamedTemporaryFile("r") as output:
            details = self.folder, os.environ | self._environment, arguments, output.name
            process = _FORKS.Process(target=_launch, args=details)
            process.start()
            process.join(_PATIENCE)
            process.kill()
            text = output.read()
        assert process.exitcode == status, text[-6000:]
        return text

    def dry_run(self, *arguments, status=0):
        return self.run("-n", *arguments, status=status)

    def pending(self, *arguments):
        """The jobs that a run would start, as "rule" or "rule.wildcard", by their logs' names."""
        output = self.dry_run(*arguments)
        return set(re.findall(r"^\s+log: .*/logs/(.*)\.log$", output, re.MULTILINE))


def _launch(folder, environment, arguments, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv[1:] = map(str, arguments)
    with Path(output).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    assert "noisefit" not in sys.modules
    runpy.run_module("noisefit.pipeline.launch", run_name="__main__")
