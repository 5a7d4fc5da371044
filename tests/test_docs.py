"""The manual's examples run and print what it shows, its settings are valid, and its links work."""

import doctest
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from manual import ANALYSES, PAGES, blocks, commands, not_printed, programs, run_examples
from projects import CHECKOUT
from snakemake.cli import get_argument_parser, parse_config

import noisefit
from noisefit.cli.main import build_parser
from noisefit.heston.engines import ENGINES
from noisefit.heston.model import BARMAZ_TRUTH, simulate
from noisefit.heston.posterior import Posterior
from noisefit.pipeline.config import load_config
from noisefit.pipeline.schema import config_schema

OTHER_TESTS = "".join(
    test.read_text("utf-8") for test in CHECKOUT.glob("tests/**/*.py") if test != Path(__file__)
)
RETURNS = 120


def has_examples(page):
    """A page that other tests name is run by them."""
    runnable = blocks(page, "python") or any(words[0] in ANALYSES for words in commands(page))
    return runnable and (page == "README.md" or f'"{page}"' not in OTHER_TESTS)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    """Small files of the names that the manual gives to the reader's own."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    returns = simulate(BARMAZ_TRUTH, BARMAZ_TRUTH.theta, RETURNS + 1, seed=1)[0][0]
    days = pd.bdate_range("2024-01-01", periods=len(returns), name="Date")
    prices = pd.Series(100 * np.exp(returns.cumsum()), days, name="Close").round(4)
    prices.to_csv("prices.csv")
    prices[:40].to_csv("btc.csv")
    readings = pd.Series(20 + rng.normal(size=16).cumsum(), name="value").round(2)
    readings[5] = np.nan
    minutes = pd.date_range("2024-05-13", periods=16, freq="5min", name="time")
    readings.set_axis(minutes).drop(minutes[9]).to_csv("sensor.csv")
    readings.set_axis(days[:16]).to_csv("flow.csv")
    readings.set_axis(pd.date_range("2023", periods=16, freq="MS")).to_excel("sales.xlsx")
    walks = rng.normal(size=(2, 40, 2)).cumsum(axis=1).round(2)
    walks[1, 7, 1] = -9999
    stations = [pd.DataFrame(walk, days[:40].rename("date"), ["temp", "wind"]) for walk in walks]
    pd.concat(stations, keys=["A", "B"], names=["station"]).to_csv("stations.csv")
    return {"values": readings.to_numpy(), "pixels": np.where(np.eye(6), np.nan, rng.random(6))}


def shorten_slow_engines(monkeypatch):
    """Too short to converge, which the engines' own tests check. These check the calls."""
    from noisefit.heston.npe.training import train_flow

    def small_flow(prior, steps, dt, **options):
        return train_flow(prior, RETURNS, dt, simulations=2000, updates=5, **options)

    short = {"chains": 2, "warmup": 100, "draws": 50, "most_draws": 50, "halvings": 1}
    monkeypatch.setattr(noisefit, "train_flow", small_flow)
    monkeypatch.setitem(ENGINES, "mclmc", partial(ENGINES["mclmc"], **short))
    monkeypatch.setitem(ENGINES, "npe", partial(ENGINES["npe"], particles=16, paths=32))
    monkeypatch.setattr(Posterior, "require_converged", lambda posterior: posterior)


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)])
def test_examples_run(page, users_folder, monkeypatch):
    if "noisefit.train_flow" in PAGES[page]:
        shorten_slow_engines(monkeypatch)
    run_examples(page, {"noisefit": noisefit, **users_folder})


def test_output_that_a_page_no_longer_gives_is_noticed():
    (shown,) = blocks("docs/tracks.md", "text")
    assert not_printed("docs/tracks.md", shown.replace("\n    ", " ")) == []
    for old, new in [("alpha = 0.63", "alpha = 0.68"), ("298", "297"), ("not clearly", "clearly")]:
        assert len(not_printed("docs/tracks.md", shown.replace(old, new))) == 1


@pytest.mark.parametrize("page", ["reproducing", "tracks", "filling-gaps", "volatility"])
def test_each_worked_example_shows_its_output_and_a_picture(page):
    assert blocks(f"docs/{page}.md", "text", "console")
    assert re.search(r"^!\[.+\]\(\S+\.png\)$", PAGES[f"docs/{page}.md"], re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) or blocks(page, "yaml")])
def test_pipeline_commands_and_settings_are_valid(page, users_folder):
    """Other tests run the pipeline itself."""
    programs(page)
    for words in commands(page):
        if words[0] == "run":
            load_config(parse_config(get_argument_parser().parse_args(words[1:]).config))
        else:
            build_parser().parse_args(words)
    for text in blocks(page, "yaml"):
        settings = yaml.safe_load(text)
        if isinstance(settings, dict) and settings.keys() & config_schema()["properties"].keys():
            load_config(settings)


@pytest.mark.parametrize(
    "name",
    ["fbm", "mbm", "estimate_hurst", "estimate_hurst_tracks", "fill_gaps", "inpaint", "minimise"],
)
def test_docstring_examples(name):
    (example,) = doctest.DocTestFinder().find(getattr(noisefit, name))
    results = doctest.DocTestRunner().run(example)
    assert results.attempted
    assert not results.failed


def test_the_api_page_lists_the_public_names():
    listed = re.findall(r"^\| `([A-Za-z_]+)(?:\(.*?\))?` \|", PAGES["docs/api.md"], re.MULTILINE)
    assert sorted(listed) == sorted(noisefit.__all__)


def test_links_lead_to_files_and_headings():
    broken = []
    for page, text in PAGES.items():
        for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (CHECKOUT / page).parent / file if file else CHECKOUT / page
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append((page, file, heading))
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
