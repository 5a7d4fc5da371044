"""The worked example of docs/reproducing.md, in a folder of its own."""

import runpy
import tracemalloc

import numpy as np
import pandas as pd
from manual import blocks, commands, not_printed, programs
from projects import Project

import noisefit
from noisefit.cli.main import main

PAGE = "docs/reproducing.md"
# The figure shows simulated paths alone, so this only saves time.
NO_PRICES = "datasets: { sp500: false, nasdaq: false, wti: false }\n"


def test_a_published_figure_is_rebuilt_and_takes_a_new_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project, config = Project(tmp_path), tmp_path / "config.yaml"
    figure = tmp_path / "results/figure2/figures/synthetic_bands.svg"
    (study, model), (first, second) = blocks(PAGE, "yaml"), commands(PAGE)
    config.write_text(NO_PRICES + study)
    project.noisefit(*first)
    assert "Warped" in figure.read_text("utf-8")
    assert "deck" not in figure.read_text("utf-8")

    programs(PAGE)
    config.write_text(NO_PRICES + study + model)
    assert not_printed(PAGE, project.noisefit(*second)) == []
    assert "deck" in figure.read_text("utf-8")
    bands = pd.read_csv(tmp_path / "results/figure2/tables/synthetic_bands.csv")
    assert "hot_deck" in set(bands["model"])
    (scores,) = tmp_path.rglob("hot_deck.scores.parquet")
    assert pd.read_parquet(scores)["crps"].between(0, 1).all()
    assert "write_report" in project.pending()

    (tmp_path / "flow.csv").write_text("t,flow\n1,2.5\n2,3.5\n3,\n4,3.0\n5,2.0\n")
    assert main(["fill", "flow.csv", "--model", "hot_deck:HotDeck"]) == 0


def test_the_model_fills_a_long_series_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    programs(PAGE)
    model = runpy.run_path("hot_deck.py")["HotDeck"]()
    values = np.arange(2000.0)
    values[1000:1010] = np.nan
    tracemalloc.start()
    paths = model.fit(noisefit.Observations.series(values), seed=0).sample(5, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # A weight for each pair of points takes 32 MB.
    assert np.abs(paths[:, 1000:1010] - 1005).mean() < 80
