"""Running the pipeline as a user would, in a folder of its own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCES = ["src", "workflow", "report", "profiles", "envs"]
SOURCE_FILES = ["Snakefile", "config.yaml", "pyproject.toml", "README.md", "LICENSE"]


def copy_sources(target):
    for folder in SOURCES:
        shutil.copytree(
            CHECKOUT / folder, target / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in SOURCE_FILES:
        shutil.copy2(CHECKOUT / file, target)
    return target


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
            timeout=1200,
            check=False,
        )
        output = done.stdout + done.stderr
        assert done.returncode == status, output[-6000:]
        return output

    def run(self, *arguments, status=0):
        return self.noisefit("run", *arguments, status=status)

    def pending(self, *arguments):
        """The jobs that a run would start, as "rule" or "rule.wildcard", by their logs' names."""
        return set(
            re.findall(r"^\s+log: .*/logs/(.*)\.log$", self.run("-n", *arguments), re.MULTILINE)
        )
