"""An installed wheel on SLURM, with a download, awkward names and a file edited in mid-run."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from projects import CHECKOUT
from submissions import PROFILE, on_slurm, requests, wait_for

from noisefit.data.stored import load_series

pytestmark = pytest.mark.slurm

COLUMN = """it's "$(touch ran)" `touch ran` \\ 价格"""
OFFLINE_NODES = """
import os
import pandas as pd

def download(ticker, start, end, **options):
    assert "SLURM_JOB_ID" not in os.environ
    return pd.DataFrame({("Close", ticker): 1.0}, pd.bdate_range(start, end, inclusive="left"))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, CHECKOUT], check=True)
    (site / "yfinance.py").write_text(OFFLINE_NODES)
    return site


@pytest.fixture
def project(tmp_path, site):
    project = on_slurm(tmp_path / "my $(touch ran) work", site)
    heading = COLUMN.replace('"', '""')
    rows = "".join(f"2024-01-0{day},{day % 4},{day**2}\n" for day in range(1, 8))
    (project.folder / "my data.csv").write_text(f'date,other,"{heading}"\n{rows}', "utf-8")
    return project


def test_the_nodes_get_the_settings_that_the_run_started_with(project):
    file = project.folder / "my settings.yaml"
    file.write_text("{preset: paper, run: mine, datasets: {own: {path: my data.csv}}}")
    column = "datasets=" + json.dumps({"own": {"column": COLUMN}})
    targets = [f"results/mine/data/{name}.json" for name in ("own", "sh600000")]
    with ThreadPoolExecutor() as pool:
        arguments = [*targets, *PROFILE, "--configfile", file.name, "--config", column]
        running = pool.submit(project.run, *arguments)
        wait_for(lambda: requests(project), running)
        file.unlink()
        later = project.folder / "config.yaml"
        later.write_text(yaml.safe_dump({"datasets": {"sh600000": {"path": "absent.csv"}}}))
        output = running.result()

    assert "_workflow/profiles/slurm" in output
    series = load_series(project.folder / "results/mine/data/own.parquet")
    assert list(series) == [day**2 for day in range(1, 8)]
    assert not (project.folder / "ran").exists()
    assert [job.rules for job in requests(project)] == [{"read_series"}, {"take_prices"}]
    assert list(project.folder.glob("data/prices_*"))


def test_a_failure_on_a_node_shows_its_cause_and_log(project):
    dataset = "datasets={own: {path: my data.csv, column: absent}}"
    target = "results/quick/data/own.json"
    output = project.run(target, *PROFILE, "--retries", "0", "--config", dataset, status=1)
    assert "read_series own failed" in output
    assert "results/quick/logs/read_series.own.log" in output


def test_a_folder_that_the_jobs_would_misread_is_refused(tmp_path):
    project = on_slurm(tmp_path / "it's $(touch ran)")
    assert "Run in another folder" in project.run(*PROFILE, status=2)
    assert requests(project) == []
