"""Runs that released versions wrote (see run.yaml) can be drawn again, and are never changed."""

import base64
import html
import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from projects import Project, edited

from noisefit.cli.main import main
from noisefit.core.errors import InputError
from noisefit.data.stored import load_table, save_table
from noisefit.pipeline.config import load_config, read_yaml
from noisefit.pipeline.redraw import redraw

HERE = Path(__file__).parent
VERSIONS = ["0.1.0", "0.2.0"]
STORED = ("--configfile", "results/smoke/config.yaml")


@pytest.fixture(autouse=True)
def _no_pdf(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda command: None)


def unpacked(version, folder):
    with tarfile.open(HERE / version / "run.tar.gz") as archive:
        archive.extractall(folder / "results")
    return folder / "results/smoke"


def computed(run):
    parts = ("data/*", "work/**/*.*", "tables/*", "claims.csv", "config.yaml")
    return {file: file.read_bytes() for part in parts for file in run.glob(part)}


def text_of(run):
    page = (run / "report.html").read_text()
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


@pytest.mark.parametrize("version", VERSIONS)
def test_its_config_loads_with_every_setting(version, tmp_path):
    file = unpacked(version, tmp_path) / "config.yaml"

    def kept(then, now):
        if not isinstance(then, dict):
            return then == now
        return all(key in now and kept(value, now[key]) for key, value in then.items())

    assert kept(read_yaml(file), load_config({}, [file]))


@pytest.mark.parametrize("version", VERSIONS)
def test_it_is_drawn_again(version, tmp_path):
    run = unpacked(version, tmp_path)
    (run / "report.html").write_text("as it was")
    before = computed(run)
    done = redraw(run)
    assert {"plot_estimator_error", "plot_hurst_function_error", "write_report"} <= {*done.rules}
    assert computed(run) == before
    assert (run / f"report-{version}.html").read_text() == "as it was"
    text = text_of(run)
    assert f"noisefit {version} computed these results" in text
    assert load_table(run / "claims.csv")["claim"][0] in text
    assert [note for note in done.notes if note.startswith("The text of estimators")] == []
    assert version in json.loads((run / "provenance.json").read_text())["versions"]["noisefit"]


@pytest.mark.parametrize("version", VERSIONS)
def test_its_own_text_stays_whole_around_the_new_figures(version, tmp_path):
    run = unpacked(version, tmp_path)
    figure = '<figure><img src="old" />-f results/smoke/figures/{}.svg</figure>'
    page = "<h1>Title</h1>Its words." + figure.format("estimator_error") + figure.format("gone")
    (run / "report.html").write_text(page)
    (run / "report.tex").write_text("Its words.\\includegraphics[]{figures/gone.pdf}")
    redraw(run, studies=["estimators"])
    assert "Its words." not in text_of(run)
    assert not [note for note in redraw(run).notes if note.startswith("The text")]
    assert f"{version} computed these results and wrote this text" in text_of(run)
    drawn = base64.b64encode((run / "figures/estimator_error.svg").read_bytes()).decode()
    sources = re.findall(r'src="(?:data:[^,]*,)?(.*?)"', (run / "report.html").read_text())
    assert sources == [drawn, "old"]
    assert (run / "report.tex").read_text() == "Its words.(This figure is only in the page.)"
    assert (run / f"report-{version}.html").read_text() == page
    assert redraw(run).rules == []
    if version != "0.1.0":  # which recorded neither its settings nor checksums
        with edited(run / "config.yaml", "seed: ", "seed: 1"), pytest.raises(InputError):
            redraw(run)
        with edited(run / "claims.csv", "0.", "0.0"):
            redraw(run)
        assert "Its words." not in text_of(run)


@pytest.mark.parametrize("name", ["records/judge_claims.json", "provenance.json"])
def test_a_file_that_was_cut_short_is_named(name, tmp_path):
    run = unpacked("0.2.0", tmp_path)
    (run / name).write_bytes((run / name).read_bytes()[:50])
    if name == "provenance.json":
        (run / "config.yaml").unlink()
    with pytest.raises(InputError, match=f"{name} is damaged"):
        redraw(run)


def test_what_needs_a_column_that_the_run_lacks_is_left_out_with_a_word(tmp_path):
    run = unpacked("0.2.0", tmp_path)
    table = run / "tables/hurst_function_scores.csv"
    save_table(load_table(table).drop(columns="rmse"), table)
    notes = " ".join(redraw(run, studies=["hurst_function"]).notes)
    for told in (notes, text_of(run)):
        assert "The figure hurst_function_error is left out: the run's tables lack" in told
        assert "The text of hurst_function is left out" in told
    assert "noisefit redraw smoke hurst_function_examples" in text_of(run)


@pytest.mark.parametrize("version", VERSIONS)
def test_run_does_not_judge_it_by_this_versions_claims(version, tmp_path):
    unpacked(version, tmp_path)
    shutil.copy(HERE / "simulated.csv", tmp_path)
    project = Project(tmp_path)
    assert "Draw its report with noisefit redraw smoke" in project.dry_run(*STORED, status=2)
    assert {"read_series.simulated", "write_report"} < project.pending(*STORED, "-F")


@pytest.mark.parametrize("version", VERSIONS)
def test_an_edited_data_file_is_noticed(version, tmp_path, capsys):
    run, project = unpacked(version, tmp_path), Project(tmp_path)
    file = Path(shutil.copy(HERE / "simulated.csv", tmp_path))
    assert project.pending("plot_series_simulated", *STORED) == {"plot_series_simulated"}
    with edited(file, "value\n", "value\n0.5\n"):
        assert "simulated.csv has been edited" in project.dry_run(*STORED, status=2)
        assert main(["redraw", str(run)]) == 2
    assert "simulated.csv has been edited" in capsys.readouterr().err
