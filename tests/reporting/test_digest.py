from pathlib import Path

from noisefit.pipeline.config import load_config
from noisefit.pipeline.departures import departures, studies_left_out
from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.reporting.digest import markdown_digest
from noisefit.reporting.document import Run


def test_the_printed_settings_give_the_same_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("us.csv").touch()
    changes = {
        "preset": "paper",
        "studies": ["samplers"],
        "heston_post": {"chains": {"warmup": 700}},
        "datasets": {"aapl": {"path": "us.csv"}, "nile": False},
    }
    config = load_config(changes)
    assert departures(config) == changes
    assert "samplers" not in studies_left_out(config)
    assert "heston" in studies_left_out(config)


def test_users_text_stays_text_and_the_gpu_is_named(tmp_path):
    (tmp_path / "claims.csv").write_text("id,verdict\n")
    dataset = {"id": "a", "name": "x | <b>*y*", "extent": "", "origin": "", "own": False}
    rules = [
        {"rule": rule, "jobs": 1, "seconds": 1, "devices": [device]}
        for rule, device in [("train", "Big GPU"), ("plot", "CPU")]
    ]
    record = {"commits": [], "machines": [], "versions": {}, "data": {}, "rules": rules}
    config = {"run": "a", "preset": "quick", "studies": []}
    datasets = {"a": dataset | {"type": "series"}}
    run = Run(tmp_path, [str(tmp_path / "claims.csv")], config, datasets, {}, record)
    page = markdown_digest(run, REPORT_SOURCES, {"preset": "quick"}, ["heston"])
    assert r"| x \| \<b\>\*y\*<br>a |" in page
    assert "These rules used the GPU, Big GPU: `train`." in page
    assert "left out the studies `heston`." in page
