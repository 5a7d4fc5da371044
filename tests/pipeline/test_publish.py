"""A run is published study by study, holds no data, and is drawn from what git keeps of it."""

import json
import shutil
import subprocess
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from projects import CHECKOUT, Project, edited

from noisefit.core.errors import InputError
from noisefit.pipeline.publish import publish
from noisefit.pipeline.published import published_claims

PRICES = pd.Series(
    100 * np.exp(np.random.default_rng(0).normal(0, 0.01, 80).cumsum()),
    pd.bdate_range("2020-01-01", periods=80, name="date"),
    name="close",
).round(5)


def files_in(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    (project.folder / "secret").mkdir()
    PRICES.to_csv(project.folder / "secret/index.csv")
    config = {
        "preset": "smoke",
        "studies": ["hurst_function", "roughness"],
        "datasets": dict.fromkeys(["nasdaq", "vix", "nile", "digits"], False)
        | {"sp500": {"path": "secret/index.csv"}},
    }
    (project.folder / "config.yaml").write_text(json.dumps(config))
    project.run("results/smoke/report.html")
    return project.folder


@pytest.fixture
def folder(finished, tmp_path):
    with chdir(shutil.copytree(finished, tmp_path / "copy")):
        yield tmp_path / "copy"


def test_studies_join_one_by_one_and_no_data_or_path_is_copied(folder):
    assert publish("smoke", ["hurst_function"]).studies == ["hurst_function"]
    done = publish("smoke", ["roughness"])
    assert done.studies == ["hurst_function", "roughness"]
    assert "data/sp500.parquet" in done.left_out
    in_steps = files_in(folder / "results/published")
    assert done.size == sum(map(len, in_steps.values()))
    assert in_steps["claims.csv"].count(b"\nratio_") == 3
    assert "tables/hurst_function_examples.csv.gz" in in_steps
    assert not [name for name in in_steps if name.endswith(".parquet")]
    secrets = ["secret", str(folder), *map(str, PRICES)]
    assert not [s for s in secrets for text in in_steps.values() if s.encode() in text]
    shutil.rmtree(folder / "results/published")
    publish("smoke")
    assert files_in(folder / "results/published") == in_steps


def test_a_fresh_clone_draws_it_and_a_small_run_shows_its_verdicts(folder, tmp_path):
    (folder / "docs").mkdir()
    (folder / "docs/results.md").touch()
    assert "roughness" in Project(folder).noisefit("publish", "smoke")
    page = (folder / "docs/results.md").read_text()
    assert "preset: smoke" in page.partition("How the run was made")[2]
    assert "run: published" not in page
    shutil.copy(CHECKOUT / ".gitignore", folder)
    clone = tmp_path / "clone"
    for command in ("init -q", "add .gitignore results", f"checkout-index -a --prefix={clone}/"):
        subprocess.run(["git", *command.split()], check=True)
    before = files_in(clone / "results")
    assert before == {
        f"published/{k}": v for k, v in files_in(folder / "results/published").items()
    }

    said = Project(clone, PATH="").noisefit("redraw", "published")
    assert "The figure series is left out: it needs data that are not published" in said
    assert "The text of" not in said
    assert (clone / "results/published/figures/hurst_function_examples.svg").exists()
    assert before.items() <= files_in(clone / "results").items()

    assert published_claims({"preset": "quick", "run": "quick"}) == []
    with edited(folder / "results/published/config.yaml", "preset: smoke", "preset: paper"):
        Project(folder, PATH="").noisefit("redraw", "smoke")
    assert "At full size" in (folder / "results/smoke/report.html").read_text()


def test_our_own_published_run_is_drawn_whole_without_its_data(tmp_path):
    shutil.copytree(CHECKOUT / "results/published", tmp_path / "results/published")
    said = Project(tmp_path, PATH="").noisefit("redraw", "published")
    assert "The text of" not in said
    assert "not reproduced" in (tmp_path / "results/published/report.html").read_text()


def test_the_largest_extras_make_room_but_summaries_never_do(folder):
    whole = publish("smoke")
    tight = publish("smoke", most_bytes=whole.size - 1)
    assert tight.left_out.keys() - whole.left_out.keys() == {"tables/hurst_function_examples.csv"}
    before = files_in(folder / "results/published")
    with pytest.raises(InputError, match="summaries alone"):
        publish("smoke", most_bytes=1000)
    assert files_in(folder / "results/published") == before


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("published/config.yaml", "seed: 2022", "seed: 1", "other settings under 'seed'"),
        ("smoke/config.yaml", "nile: false", "mine: {path: secret/index.csv}", "your own"),
        ("smoke/records/collect_roughness.json", '"finished": ', '"finished": 9', "has run since"),
        ("smoke/config.yaml", "seed: 2022", "seed: 1", "do not match these settings"),
        ("smoke/tables/hurst_function_scores.csv", "0.", "0.0", "not as its job wrote it"),
        ("smoke/claims.csv", "ratio_", "edited_", "not as its job wrote it"),
    ],
)
def test_what_does_not_belong_is_refused(folder, file, old, new, cause):
    publish("smoke")
    with edited(folder / "results" / file, old, new), pytest.raises(InputError, match=cause):
        publish("smoke")


def test_a_report_of_some_studies_does_not_publish_the_others_without_their_claims(folder):
    Project(folder, PATH="").noisefit("redraw", "smoke", "--studies", "roughness")
    with pytest.raises(InputError, match="no study hurst_function"):
        publish("smoke")


def test_a_users_run_called_published_is_not_overwritten(folder):
    shutil.copytree("results/smoke", "results/published")
    with pytest.raises(InputError, match="Move it away"):
        publish("smoke")
