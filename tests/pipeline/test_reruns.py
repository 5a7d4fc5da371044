"""What a change reruns, in a copy of the sources that the tests may edit."""

import os
import shutil

import pytest
from projects import Project, copy_sources, edited

from noisefit import fgn
from noisefit.pipeline.config import load_config
from noisefit.pipeline.plan import whole_plan

CONFIG = """
preset: smoke
studies: [estimators, roughness]
estimators: {lengths: [32, 40], hurst: [0.3], repeats: 3}
datasets:
  sp500: false
  nasdaq: false
  vix: false
  first: {path: first.csv, kind: noise}
  second: {path: second.csv, kind: noise}
"""
TARGETS = [
    "results/smoke/figures/estimator_error.svg",
    "results/smoke/work/roughness/first.csv",
    "results/smoke/work/roughness/second.csv",
]
ESTIMATION = {"estimate_known_noise.32", "estimate_known_noise.40"}
SIMULATION = {"simulate_known_noise.32", "simulate_known_noise.40"}
SUMMARY = {"evaluate_estimators", "plot_estimator_error"}
ROUGHNESS = {"estimate_roughness.first", "estimate_roughness.second"}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return copy_sources(tmp_path_factory.mktemp("sources"))


@pytest.fixture(scope="module")
def project(sources, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"), PYTHONPATH=str(sources / "src"))
    (project.folder / "config.yaml").write_text(CONFIG)
    for name, values in zip(("first", "second"), fgn(40, 0.5, paths=2, seed=0), strict=True):
        (project.folder / f"{name}.csv").write_text("\n".join(["value", *map(str, values)]))
    project.run(*TARGETS)
    return project


def test_comments_docstrings_time_stamps_and_key_order_rerun_nothing(project, sources):
    for path in [*sources.rglob("*"), project.folder / "first.csv"]:
        os.utime(path)
    with (
        edited(sources / "src/noisefit/fractional/hurst/classical.py", '"""The', '# why\n"""New'),
        edited(sources / "workflow/scripts/report.py", "def plot", "# why\n\ndef plot"),
        edited(
            project.folder / "config.yaml", "hurst: [0.3], repeats: 3", "repeats: 3, hurst: [0.3]"
        ),
    ):
        assert project.pending(*TARGETS) == set()


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (
            "src/noisefit/fractional/hurst/classical.py",
            "1 - 4",
            "1 - 5",
            ESTIMATION | SUMMARY | ROUGHNESS,
        ),
        (
            "src/noisefit/studies/estimators/noise.py",
            "0.88",
            "0.87",
            SIMULATION | ESTIMATION | SUMMARY,
        ),
        (
            "src/noisefit/studies/estimators/figures.py",
            "0.8",
            "0.9",
            {"plot_estimator_error"},
        ),
        (
            "workflow/studies/estimators/scripts.py",
            "job.save(scores",
            "x = job.save(scores",
            SUMMARY,
        ),
        ("src/noisefit/studies/estimators/figures.py", "Nominal 95%", "Another figure", set()),
    ],
)
def test_changed_code_reruns_what_depends_on_it(project, sources, file, old, new, expected):
    with edited(sources / file, old, new):
        assert project.pending(*TARGETS) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("repeats: 3", "repeats: 4", SIMULATION | ESTIMATION | SUMMARY),
        ("preset: smoke", "preset: smoke\nseed: 1", SIMULATION | ESTIMATION | SUMMARY),
        ("[32, 40]", "[40]", SUMMARY),
        ("first.csv, kind: noise", "first.csv, kind: path", {"estimate_roughness.first"}),
        ("first.csv,", "first.csv, name: Renamed,", set()),
    ],
)
def test_a_changed_setting_reruns_what_depends_on_it(project, old, new, expected):
    with edited(project.folder / "config.yaml", old, new):
        assert project.pending(*TARGETS) == expected


def test_two_settings_that_swap_values_count_as_changed(tmp_path):
    project, target = Project(tmp_path), "results/quick/tables/fbm_paths.csv"
    project.run(target, "--config", "samplers={steps: 80, paths: 81}")
    assert project.pending(target, "--config", "samplers={steps: 80, paths: 81}") == set()
    assert project.pending(target, "--config", "samplers={steps: 81, paths: 80}")


def test_an_edited_file_reruns_only_what_used_it_even_with_an_old_time_stamp(project):
    with edited(project.folder / "second.csv", "value\n", "value\n0.5\n"):
        os.utime(project.folder / "second.csv", (0, 0))
        assert project.pending(*TARGETS) == {"read_series.second", "estimate_roughness.second"}


def test_a_remade_input_counts_though_it_is_then_deleted(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "config.yaml").write_text(CONFIG)
    (tmp_path / "first.csv").write_text("\n".join(["value", *map(str, fgn(40, 0.5, seed=0)[0])]))
    project.run(TARGETS[1])
    series = tmp_path / "results/smoke/data/first.parquet"
    with edited(tmp_path / "first.csv", "value\n", "value\n0.5\n"):
        project.run("results/smoke/data/first.parquet")
        series.unlink()
        assert project.pending(TARGETS[1]) == {"read_series.first", "estimate_roughness.first"}


def test_a_table_for_each_data_set_is_asked_for_so_that_a_deleted_one_is_remade():
    settings = {"preset": "smoke", "datasets": {"my-own": {"path": "absent.csv"}}}
    plan = whole_plan(load_config(settings, folder_file=False))
    tables = {plan.table(name) for name in ("filled_my-own", "fbm_paths", "roughness")}
    assert tables <= set(plan.deliverables())
    assert not [file for file in plan.deliverables() if "{" in file or "filled_nile" in file]


def test_deleting_the_snakemake_folder_hides_no_change(project):
    shutil.rmtree(project.folder / ".snakemake")
    with edited(project.folder / "config.yaml", "repeats: 3", "repeats: 4"):
        assert project.pending(*TARGETS) == SIMULATION | ESTIMATION | SUMMARY


def test_snakemakes_other_store_of_history_changes_nothing(project):
    database = (*TARGETS, "--persistence-backend", "db")
    assert project.pending(*database) == set()
    with edited(project.folder / "config.yaml", "repeats: 3", "repeats: 4"):
        assert project.pending(*database) == SIMULATION | ESTIMATION | SUMMARY


def test_on_request_only_time_stamps_count(project):
    with edited(project.folder / "config.yaml", "repeats: 3", "repeats: 4"):
        assert project.pending(*TARGETS, "--rerun-triggers", "mtime") == set()


def test_a_folder_that_an_earlier_version_ran_in_works_without_its_results(tmp_path):
    (tmp_path / ".snakemake").mkdir()
    (tmp_path / ".snakemake/metadata").symlink_to("../results/.history")
    assert "evaluate_eigenvalues" in Project(tmp_path).pending("plot_eigenvalues")


def test_a_damaged_store_of_parsed_files_changes_nothing(project):
    (project.folder / ".snakemake/parsed_files.json").write_text('{"cut sh')
    assert project.pending(*TARGETS) == set()


def test_a_jobs_result_does_not_depend_on_the_other_jobs_or_the_runs_name(project):
    alone = "results/alone/work/known_noise_40.parquet"
    project.run(alone, "--config", "run=alone", "estimators={lengths: [40]}")
    among_others = project.folder / alone.replace("alone", "smoke")
    assert (project.folder / alone).read_bytes() == among_others.read_bytes()


def test_a_rerun_is_followed_by_no_other_even_without_our_profile(tmp_path):
    project, target = Project(tmp_path), "results/quick/tables/fbm_paths.csv"
    plain = (target, "--workflow-profile", "none", "--cores", "1", "--persistence-backend", "db")
    for steps in (80, 81):
        assert "1 of 1 steps" in project.run(*plain, "--config", f"samplers={{steps: {steps}}}")
    assert project.pending(*plain, "--config", "samplers={steps: 81}") == set()
    assert project.pending(*plain, "--config", "samplers={steps: 80}")


def test_a_typo_stops_the_run_before_any_work(tmp_path):
    output = Project(tmp_path).run("--config", "estimators={repeat: 5}", status=2)
    assert "Did you mean 'repeats'" in output
    assert "Traceback" not in output
    assert not (tmp_path / "results").exists()
