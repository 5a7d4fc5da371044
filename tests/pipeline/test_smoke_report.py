"""The whole smoke preset, built once."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from pages import faults, opened
from projects import Project

from noisefit.data.stored import load_json, load_table, save_table
from noisefit.pipeline.config import read_yaml
from noisefit.pipeline.locations import REPORT_SOURCES
from noisefit.pipeline.provenance import describe_datasets
from noisefit.pipeline.studies import all_studies
from noisefit.reporting.document import Run
from noisefit.reporting.html import html_report

SMOKE = ("--config", "preset=smoke")
STUDIES = all_studies()


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """`make test` names a folder, so that `make test-slurm` can compare its tables with these."""
    named = os.environ.get("NOISEFIT_SMOKE_FOLDER")
    project = Project(Path(named) if named else tmp_path_factory.mktemp("smoke") / "a folder")
    project.noisefit("run", *SMOKE)
    return project


@pytest.fixture(scope="module")
def results(project):
    return project.folder / "results" / "smoke"


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.run(*SMOKE)
    assert project.pending("--configfile", "results/smoke/config.yaml") == set()


@pytest.mark.parametrize("width", [1200, 700, 390])
def test_the_page_has_no_broken_image_link_or_formula(results, width):
    with opened(results / "report.html", width) as page:
        assert faults(page) == []
        assert page.locator("figure img").count() == len(list(results.glob("figures/*.svg")))
        assert page.locator("math mfrac").count() > 5
        assert page.locator("h2").first.inner_text() == "What to use when"
        assert page.locator("h3").last.inner_text() == "Claims"
        assert page.locator("figure").first.bounding_box()["y"] < 1500 * 1200 / width
        page.locator("h3").last.scroll_into_view_if_needed()
        assert (page.locator("nav.contents").bounding_box()["y"] == 0) == (width == 1200)


def test_the_check_of_the_page_can_fail(tmp_path):
    broken = '<img src="absent.svg" alt="x"><a href="#absent">x</a><math><mi>\\frac</mi></math>'
    (tmp_path / "page.html").write_text(broken)
    with opened(tmp_path / "page.html") as page:
        assert [fault.split(":")[0] for fault in faults(page)] == ["image", "link", "formula"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_pdf_is_whole(results):
    log = (results / "logs" / "compile_report.log").read_text()
    assert "undefined" not in log
    assert r"Overfull \vbox" not in log
    assert "Missing character" not in log
    assert not re.findall(r"Overfull .* in alignment.*", log)
    text = subprocess.check_output(["pdftotext", results / "report.pdf", "-"], text=True)
    assert f"Figure {len(list(results.glob('figures/*.pdf')))}:" in text
    assert "Figure 1:" in text.partition("\f")[0]


def test_the_ledger_decides_exact_claims_and_not_those_of_toy_samples(results):
    claims = pd.read_csv(results / "claims.csv")
    assert ",".join(claims).startswith(
        "id,source,claim,published,measured,low,high,rule,verdict,tier"
    )
    headline = claims.query("tier == 'headline'")
    assert 10 <= len(headline) <= 20
    assert headline["unit"].notna().all()
    assert "not testable" not in set(headline["verdict"])
    claims = claims.set_index("id")
    assert claims.index.is_unique
    assert claims.loc["sparse_gp_brownian", "verdict"] == "reproduced"
    assert claims.loc["sparse_gp_rough", "verdict"] == "not reproduced"
    assert claims.loc["ratio_more_paths", "verdict"] == "inconclusive"
    assert claims.query("verdict == 'inconclusive'")["rule"].str.contains("Undecided: ").all()


def test_provenance_covers_every_job_before_the_report(results):
    provenance = json.loads((results / "provenance.json").read_text())
    ran = {log.name.split(".")[0] for log in results.glob("logs/*.log")}
    assert {rule["rule"] for rule in provenance["rules"]} == ran - {
        "write_report",
        "compile_report",
        "write_results",
    }
    assert len(provenance["data"]["nile"]) == 64
    assert "numpy" in provenance["versions"]


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_alone_needs_no_new_work_and_makes_a_whole_report(
    project, results, study, tmp_path, monkeypatch
):
    output = project.dry_run(*SMOKE, f"studies=[{study}]")
    rules = set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE))
    assert rules <= {
        "judge_claims",
        "plot_headline_claims",
        "write_report",
        "compile_report",
        "all",
        "default",
    }
    inputs = re.search(r"rule write_report:\n +input: (.*)", output)[1].split(", ")

    # The report as that rule would write it, from only those inputs and the study's own claims.
    monkeypatch.chdir(tmp_path)
    folder = Path("results/smoke")
    folder.mkdir(parents=True)
    for part in ("data", "figures", "tables", "work"):
        (folder / part).symlink_to(results / part)
    files = REPORT_SOURCES.glob(f"{study}/claims.yaml")
    own = [claim["id"] for file in files for claim in read_yaml(file)]
    claims = load_table(results / "claims.csv")
    save_table(claims[claims["id"].isin(own)], folder / "claims.csv")
    captions = load_json(results / "records/write_report.json")["settings"]["captions"]
    captions = {
        name: captions[name] for name in captions if f"{folder}/figures/{name}.svg" in inputs
    }
    config = read_yaml(results / "config.yaml") | {"studies": [study]}
    datasets, provenance = describe_datasets(folder, config), load_json(results / "provenance.json")
    page = html_report(Run(folder, inputs, config, datasets, captions, provenance), REPORT_SOURCES)
    assert page.count("<figure") == len(captions)
    assert ("<h3>Claims</h3>" in page) == bool(own)


def test_snakemakes_own_report(project):
    project.run("--report", "view.html", *SMOKE)
    assert "eigenvalues.svg" in (project.folder / "view.html").read_text()


def test_the_printed_command_rebuilds_one_figure_byte_for_byte(project, results):
    command = "--configfile results/smoke/config.yaml -f results/smoke/figures/eigenvalues.svg"
    assert f"noisefit run {command}" in re.sub("<[^>]*>", "", (results / "report.html").read_text())
    files = [*results.glob("figures/*"), *results.glob("tables/*"), results / "report.html"]
    before = {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}
    project.run(*command.split())
    rewritten = {file.name for file in files if file.stat().st_mtime_ns != before[file][0]}
    assert rewritten == {"eigenvalues.svg", "eigenvalues.pdf"}
    assert all(file.read_bytes() == before[file][1] for file in files)


def test_the_results_page_has_the_headline_verdicts_and_leaves_the_run_alone(project, results):
    project.run("docs/results.md", *SMOKE)
    page = (project.folder / "docs" / "results.md").read_text()
    shown = re.findall(r"\| (reproduced|not reproduced|inconclusive) \|$", page, re.MULTILINE)
    verdicts = load_table(results / "claims.csv").query("tier == 'headline'")["verdict"]
    assert sorted(shown) == sorted(verdicts)
    assert project.pending(*SMOKE) == set()


@pytest.mark.parametrize("preset", ["quick", "paper"])
def test_the_other_presets_resolve_and_only_paper_downloads(tmp_path, preset):
    jobs = Project(tmp_path).pending("--config", f"preset={preset}")
    assert "write_report" in jobs
    assert any(job.startswith("download_") for job in jobs) == (preset == "paper")
