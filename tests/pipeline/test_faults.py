"""Runs that are killed, interrupted, starved or doubled end with the tables of an unbroken one."""

import html
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from projects import CHECKOUT, Project
from tables import differences

from noisefit.pipeline.config import preset

# Each of the 4 runs is a piece of 2 fits, so the 5th fit finds two pieces finished.
CONFIG = f"""
preset: smoke
studies: [optimisation]
optimisation: {{batch: 1, leave_out: {list(preset("smoke")["models"])}}}
models: {{mine: "flaky_models:Unlucky"}}
"""
TABLE = "results/smoke/tables/optimisation.csv"
LOG = "results/smoke/logs/optimise._shared.log"


class Disturbed(Project):
    def __init__(self, folder):
        super().__init__(folder, FAULT_AT="5")
        self.results, self._started = folder / "results/smoke", []
        shutil.copy(CHECKOUT / "tests/flaky_models.py", folder)
        (folder / "config.yaml").write_text(CONFIG)

    def finish(self, target=TABLE, *arguments, status=0):
        return self.run(target, "--cores", "1", *arguments, status=status)

    def start(self, target=TABLE, **environment):
        """In a process group of its own, as a terminal would start it."""
        process = subprocess.Popen(
            [sys.executable, "-m", "noisefit", "run", target, "--cores", "1"],
            cwd=self.folder,
            env=os.environ | self._environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A test that was started in the background inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._started.append(process)
        return process

    def start_and_hold(self):
        """A run whose job waits for a signal, half way through its work."""
        process = self.start(FAULT="wait")
        self.wait_for("waiting", process)
        return process

    def wait_for(self, pattern, process):
        deadline = time.monotonic() + 600
        while not any(self.folder.glob(pattern)):
            assert process.poll() is None, process.stdout.read()
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def stop_all(self):
        for process in self._started:
            if process.poll() is None:
                kill_all(process)

    def resumed_pieces(self):
        return (self.folder / LOG).read_text().count("Resuming from the checkpoint")

    def leftovers(self):
        return [*self.results.rglob(".partial-*"), *self.results.glob("checkpoints/*")]


def ended(process):
    output = process.communicate(timeout=600)[0]
    assert process.returncode != 0, output
    return output


def script_of(process):
    """The Python process of the job that this run is running."""
    children = psutil.Process(process.pid).children(recursive=True)
    return next(child for child in children if "python" in child.name())


def kill_all(process):
    run = psutil.Process(process.pid)
    for each in [run, *run.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    ended(process)


@pytest.fixture
def project(tmp_path):
    project = Disturbed(tmp_path)
    yield project
    project.stop_all()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = Disturbed(tmp_path_factory.mktemp("unbroken"))
    project.finish()
    assert project.resumed_pieces() == 0
    return project.results


def test_a_killed_training_job_resumes_to_the_same_result(project):
    config = "{preset: smoke, studies: [image_completion], image_completion: {steps_on_nines: 300}}"
    (project.folder / "config.yaml").write_text(config)
    target = "results/smoke/work/image_completion/sevens.parquet"
    log = project.results / "logs/complete_sevens.log"
    project.finish(target)
    pictures, curve = (project.folder / target).read_bytes(), log.read_text().splitlines()
    (project.folder / target).unlink()

    process = project.start(target, NOISEFIT_CHECKPOINT_SECONDS="0.1")
    pattern = "results/smoke/checkpoints/complete_sevens/*/job.npz"
    project.wait_for(pattern, process)
    # On a busy machine, the first checkpoint comes before the curve's first line.
    while not log.read_text() and process.poll() is None:
        time.sleep(0.01)
    next(project.folder.glob(pattern)).unlink()
    project.wait_for(pattern, process)
    script_of(process).kill()
    assert "results/smoke/logs/complete_sevens.log" in ended(process)
    assert not (project.folder / target).exists()

    project.finish(target)
    notice, *rest = log.read_text().splitlines()
    assert notice.startswith("Resuming from the checkpoint")
    assert 0 < len(rest) < len(curve)
    assert rest == curve[-len(rest) :]
    assert (project.folder / target).read_bytes() == pictures
    assert not project.leftovers()


def test_a_killed_run_finishes_once_unlocked(project, unbroken):
    kill_all(project.start_and_hold())
    # As if a writer that is not ours had been caught half way.
    half = project.results / "work/optimisation/_shared.parquet"
    half.write_bytes((unbroken / "work/optimisation/_shared.parquet").read_bytes()[:500])
    assert "--unlock" in project.finish(status=1)
    project.run("--unlock")
    project.finish()
    assert project.resumed_pieces() == 2
    assert differences(project.results, unbroken) == []
    assert not project.leftovers()


def test_ctrl_c_leaves_no_lock_and_a_damaged_checkpoint_is_redone(project, unbroken):
    process = project.start_and_hold()
    job = script_of(process)
    os.killpg(process.pid, signal.SIGINT)
    output = ended(process)
    assert "optimise _shared was interrupted" in output
    assert "Traceback" not in output
    assert not job.is_running()
    first, _ = project.results.glob("checkpoints/*/*/*.npz")
    first.write_bytes(first.read_bytes()[:-100])
    project.finish()
    assert "is damaged, so its work starts afresh" in (project.folder / LOG).read_text()
    assert project.resumed_pieces() == 1
    assert differences(project.results, unbroken) == []


def test_a_full_disk_fails_the_job_with_its_cause_and_loses_nothing(project, unbroken):
    """A limit on the size of files stands in for it, and stops the log as well."""
    output = ended(project.start(FAULT="full disk"))
    assert (
        f"optimise _shared failed: OSError: [Errno 27] File too large\nIts log is {LOG}" in output
    )
    assert not [*project.results.rglob(".partial-*"), *project.results.rglob("*.parquet")]
    project.finish()
    assert project.resumed_pieces() == 2
    assert differences(project.results, unbroken) == []


def test_too_little_memory_is_no_failure_of_the_model(project):
    output = ended(project.start(FAULT="no memory"))
    assert "optimise _shared failed: MemoryError: Unable to allocate" in output
    assert f"Its log is {LOG}" in output
    assert "flaky_models.py" in (project.folder / LOG).read_text()
    assert not (project.folder / TABLE).exists()


def test_a_run_is_refused_twice_but_works_beside_one_of_another_name(project, unbroken):
    process = project.start_and_hold()
    before = {path: path.read_bytes() for path in project.results.glob("[cl]*/**/*.[nl]*")}
    assert len(before) == 3  # the log and two checkpoints
    assert "--unlock" in project.finish(status=1)
    project.finish(TABLE.replace("smoke", "other"), "--config", "run=other")
    assert {path: path.read_bytes() for path in before} == before
    script_of(process).send_signal(signal.SIGUSR1)
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0, output
    assert differences(project.results, unbroken) == []
    assert differences(project.folder / "results/other", unbroken) == []


def test_two_cores_and_more_jobs_give_the_same_numbers(project, unbroken):
    (project.folder / "split.yaml").write_text("optimisation: {split: {mine: 2}}")
    project.run(TABLE, "--cores", "2", "--configfile", "split.yaml")
    assert len(list(project.results.glob("logs/optimise.*"))) == 3
    assert differences(project.results, unbroken) == []


def test_the_report_shows_a_failed_model_with_its_cause_beside_the_others(project):
    images = np.random.default_rng(0).integers(256, size=(2, 8, 8), dtype=np.uint8)
    np.savez(project.folder / "noise.npz", images=images)
    config = {
        "preset": "smoke",
        "studies": ["interpolation", "image_completion", "optimisation"],
        "datasets": dict.fromkeys(preset("smoke")["datasets"], False)
        | {"noise": {"path": "noise.npz", "type": "images"}},
        "models": dict.fromkeys(preset("smoke")["models"], False)
        | {
            "steady": "flaky_models:Steady",
            "broken": {"use": "flaky_models:Flaky", "settings": {"chance": 1}},
        },
    }
    (project.folder / "config.yaml").write_text(json.dumps(config))
    project.finish("results/smoke/report.html")
    page = (project.results / "report.html").read_text()
    text = " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())
    cause = "LinAlgError: *singular* <matrix>"
    for finding in [
        "Failures in image completion. broken.",
        f"Failed: broken, in 2 of 2 repeats on Synthetic GP. Cause: {cause}",
        f"Failed: broken, in 2 of 2 images of noise with 8 pixels seen. Cause: {cause}",
        f"in 2 of 2 runs on the Schwefel function. Cause: At evaluation 4: {cause}",
    ]:
        assert finding in text
    assert len(re.findall(r"steady [\d.,]+ ± [^a-z]* broken failed", text)) == 3
    assert "Failed: steady" not in text
