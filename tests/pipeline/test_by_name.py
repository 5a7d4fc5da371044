"""Listing studies and figures, and asking for them and for profiles by name."""

import json
import re
import subprocess
import sys

import pytest
from projects import CHECKOUT, Project

from noisefit.cli.main import main
from noisefit.pipeline.launch import with_shipped_profiles

TWO_STUDIES = ("--config", "preset=smoke", "studies=[samplers, estimators]")


def test_the_list_names_each_study_figure_and_run_and_starts_nothing(tmp_path):
    (tmp_path / "results/smoke/figures").mkdir(parents=True)
    (tmp_path / "results/smoke/figures/eigenvalues.svg").touch()
    project = Project(tmp_path)
    output = project.noisefit("list", "--json", *TWO_STUDIES)
    listing = json.loads(output)
    studies = {study["name"]: study["on"] for study in listing["studies"]}
    assert [name for name in studies if studies[name]] == ["samplers", "estimators"]
    assert studies["heston"] is False
    assert [f["name"] for f in listing["figures"] if f["built"]] == ["eigenvalues"]
    drawn = {job for job in project.pending(*TWO_STUDIES) if job.startswith("plot_")}
    assert drawn == {f"plot_{figure['name']}" for figure in listing["figures"]}

    text = project.noisefit("list", *TWO_STUDIES)
    assert "samplers: Sampling fractional noise\n" in text
    assert "* eigenvalues " in text
    assert "Runs in results/: smoke (no report yet)" in text
    assert [path.name for path in tmp_path.glob("results/smoke/*/*")] == ["eigenvalues.svg"]


def test_one_study_or_one_figure_builds_only_what_it_needs(tmp_path):
    project = Project(tmp_path)
    figure = project.pending("plot_eigenvalues", *TWO_STUDIES)
    assert figure == {"evaluate_eigenvalues", "plot_eigenvalues"}
    study = project.pending("study_samplers", *TWO_STUDIES)
    assert figure | {"plot_fbm_paths", "measure_sampler_claims"} < study
    assert not [job for job in study if "estimat" in job or "report" in job]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("plot_eigenvalue", "no figure eigenvalue. Did you mean eigenvalues?"),
        ("samplers", "Did you mean study_samplers?"),
        ("study_heston", "heston is switched off"),
    ],
)
def test_a_wrong_name_is_explained(tmp_path, target, message):
    assert message in Project(tmp_path).dry_run(target, *TWO_STUDIES, status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --config preset=smoke study_samplers", "Names go before --config."),
        ("list --configfile absent.yaml", "no config file absent.yaml"),
    ],
)
def test_a_slip_in_the_settings_is_explained(tmp_path, arguments, message):
    assert message in Project(tmp_path).noisefit(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("datasets={mine: {path: absent.csv}}", "'mine' does not exist"),
        ("models={mine: 'absent:Model'}", "no module absent"),
    ],
)
def test_an_absent_file_or_model_is_named_before_any_work(tmp_path, setting, message):
    settings = ("--config", "preset=smoke", "studies=[gap_filling]", setting)
    assert message in Project(tmp_path).dry_run(*settings, status=2)


def test_another_workflow_can_import_this_one_as_the_catalogue_does(tmp_path):
    example = re.search(r"```python\n(.*?)```", (CHECKOUT / "config/README.md").read_text(), re.S)[
        1
    ]
    (tmp_path / "Snakefile").write_text(example.replace("path/to/noisefit", str(CHECKOUT)))
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    table = "results/smoke/tables/eigenvalues.csv"
    subprocess.run([*command, table], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / table).exists()
    planned = subprocess.check_output([*command, "--dry-run"], cwd=tmp_path, text=True)
    assert "results/smoke/report.html" in planned
    assert "rule evaluate_eigenvalues" not in planned


def test_redraw_says_where_a_run_must_be(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["redraw", "paper"]) == 2
    assert "results/paper holds no finished run" in capsys.readouterr().err
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/config.yaml").touch()
    assert main(["redraw", "paper"]) == 2
    assert "in a folder called results" in capsys.readouterr().err


def test_a_shipped_profile_is_found_unless_the_user_has_one_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = str(CHECKOUT / "profiles/slurm")
    assert with_shipped_profiles(["slurm", "--profile", "slurm"]) == ["slurm", "--profile", shipped]
    assert with_shipped_profiles(["--profile=slurm"]) == [f"--profile={shipped}"]
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").touch()
    assert with_shipped_profiles(["--profile", "slurm"]) == ["--profile", "slurm"]
