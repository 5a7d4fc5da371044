"""Compiled code follows the source that it inlines."""

import os
import shutil
import subprocess
import sys

import pytest
from projects import edited

from noisefit.core.compiled import _EACH_TIME, _ONCE
from noisefit.core.source import PACKAGE

CALLER = """
import numba
from noisefit.core.compiled import compiled
from noisefit.heston.model import Parameters, transition_moments

numba.njit(lambda: 0)()  # the user's own, of which nothing is said

@compiled
def variance():
    return 0.04

@compiled
def next_mean(p):
    return transition_moments(p, variance(), -0.05, 0.0)[0]

mean = next_mean(Parameters(mu=0.0, kappa=2.0, theta=0.04, xi=0.5, rho=-0.8))
print(mean, sum(next_mean.stats.cache_hits.values()))
"""


@pytest.fixture
def copy(tmp_path):
    package = tmp_path / "noisefit"
    shutil.copytree(PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "caller.py").write_text(CALLER)
    return package


def run_caller(package, **environment):
    """The mean, the number of cache hits, and the lines of standard error."""
    inherited = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", "-c", "import noisefit.caller"],
        env=inherited | {"PYTHONPATH": str(package.parent), **environment},
        cwd=package.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    mean, hits = done.stdout.split()
    return round(float(mean), 9), int(hits), done.stderr.splitlines()


def test_an_edit_to_an_inlined_formula_is_compiled_anew_with_a_word(copy):
    assert run_caller(copy) == (0.06, 0, [_ONCE])
    assert run_caller(copy) == (0.06, 1, [])
    with edited(copy / "heston" / "model.py", "+ p.rho * p.xi *", "- p.rho * p.xi *"):
        assert run_caller(copy) == (0.02, 0, [_ONCE])


def test_a_later_process_parses_no_source_again(copy):
    run_caller(copy)
    code = "import noisefit.core.source as s; s._parse = None; import noisefit.caller"
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    subprocess.run([sys.executable, "-B", "-c", code], env=environment, check=True)


def test_it_runs_where_no_cache_can_be_written(copy):
    # A file in a folder's place stops root too, whom permissions do not.
    (blocked := copy / "__pycache__").touch()
    nowhere = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert run_caller(copy, **nowhere) == (0.06, 0, [_EACH_TIME])
