from pathlib import Path

import pytest
import yaml

from noisefit.pipeline.config import config_as_yaml, load_config
from noisefit.pipeline.locations import WORKFLOW_ROOT


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_file(text, **overrides):
    Path("config.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(overrides)


@pytest.mark.parametrize("preset", ["smoke", "quick", "paper"])
def test_a_saved_config_gives_the_same_run(preset):
    config = load_config({"preset": preset})
    assert config["run"] == preset
    assert load_config(yaml.safe_load(yaml.safe_dump(config))) == config


def test_later_layers_win_key_by_key():
    config = with_file("preset: smoke\nseed: 1\nestimators: {repeats: 7}", seed=2)
    assert (config["seed"], config["estimators"]["repeats"]) == (2, 7)
    assert config["estimators"]["lengths"] == [128]
    assert config["datasets"]["nile"]["package"] == "nile"


def test_values_as_yaml_and_the_command_line_deliver_them():
    config = with_file(
        "estimators: {repeats: 1e3}\nrun: 2024", samplers={"hurst": ["0.3"], "steps": "90"}
    )
    assert config["estimators"]["repeats"] == 1000
    assert config["run"] == "2024"
    assert (config["samplers"]["hurst"], config["samplers"]["steps"]) == ([0.3], 90)
    assert load_config({"studies": "roughness"})["studies"] == ["roughness"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    assert with_file("seed: 5\r\ndatasets:\r\n".encode(encoding))["seed"] == 5


def test_the_commented_examples_of_the_shipped_file_work():
    Path("prices.csv").touch()
    Path("my_file.py").touch()
    text = (WORKFLOW_ROOT / "config.yaml").read_text()
    for start in ("run:", "estimators:", "models:", "datasets:", "cluster:"):
        text = text.replace(f"# {start}", start)
    lines = [
        line[2:] if line.startswith("#   ") and ":" in line else line for line in text.split("\n")
    ]
    config = with_file("\n".join(lines[lines.index("preset: quick") :]))
    assert config["models"]["mine"]["use"] == "my_file:MyModel"
    assert config["datasets"]["my_prices"]["name"] == "S&P 500, my copy"
    assert config["datasets"]["nasdaq"] is False
    assert config["cluster"]["gpu"] == {"partition": "gpu"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead: 1", "no setting 'sead'. Did you mean 'seed'"),
        ("estimators: {repeat: 5}", "'estimators.repeat'. Did you mean 'repeats'"),
        ("preset: quik", "Did you mean 'quick'"),
        ("studies: [sampler]", "Did you mean 'samplers'"),
        ("estimators: {repeats: 2.5}", "estimators.repeats"),
        ("estimators: {hurst: [.nan]}", "estimators.hurst"),
        ("run: ../elsewhere", "letters, digits"),
        ("version: 2", "later noisefit"),
        ("seed: 1\nseed: 2", "'seed' appears twice .* line 2"),
        ("seed: [1", "not valid YAML"),
        ("- a list", "top level"),
        ("datasets: {a b: {path: x}}", "letters, digits"),
        ("datasets: {mine: x.csv}", "path: FILE"),
        ("datasets: {mine: {colum: a}}", "Did you mean 'column'"),
        ("datasets: {mine: {name: a}}", "'mine' needs a `path`"),
        ("datasets: {mine: {ticker: A}}", "needs `start` and `end`"),
        ("datasets: {nile: {start: 2024-02-30}}", "no date"),
        ("datasets: {Nile: {package: nile}}", "only in case"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        with_file(text)


def test_stock_codes_keep_their_zeros_and_data_sets_their_order():
    Path("mine.yaml").write_text(
        "datasets: {z: {package: nile}, 000010: {path: ., column: 000002}}"
    )
    config = load_config({}, [Path("mine.yaml")])
    assert config["datasets"]["000010"]["column"] == "000002"
    order = list(config["datasets"])
    again = with_file(config_as_yaml(config))
    assert (again, list(again["datasets"])) == (config, order)


def test_a_runs_own_config_names_no_cluster():
    on_cluster = load_config({"cluster": {"account": "physics"}})
    assert config_as_yaml(on_cluster) == config_as_yaml(load_config({}))


def test_a_runs_own_config_leaves_out_what_its_preset_has_gained_since():
    stored = load_config({"preset": "smoke"})
    del stored["datasets"]["nile"], stored["models"]["gp"]
    Path("results/old/records").mkdir(parents=True)
    Path("results/old/config.yaml").write_text(config_as_yaml(stored))
    config = load_config({}, [Path("results/old/config.yaml")])
    assert (config["datasets"]["nile"], config["models"]["gp"]) == (False, False)
    assert config["datasets"]["sp500"] == stored["datasets"]["sp500"]
