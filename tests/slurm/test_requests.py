"""What SLURM is asked for under each setting. The partitions are stopped, so nothing runs."""

import re

import pytest
from submissions import PROFILE, on_slurm, requests, slurm

pytestmark = pytest.mark.slurm


@pytest.fixture
def submit(tmp_path):
    project = on_slurm(tmp_path)

    def set_partitions(state):
        for partition in ("main", "cpu", "gpu", "brief"):
            slurm("scontrol", "update", f"partition={partition}", f"state={state}")

    def submit(*arguments):
        project.run(*PROFILE, "--immediate-submit", "--notemp", *arguments)
        return requests(project)

    submit.project = project
    set_partitions("down")
    yield submit
    slurm("scancel", "--me")
    set_partitions("up")


@pytest.mark.parametrize(
    ("settings", "partition", "gpus", "minutes"),
    [
        (["preset=paper"], "main", 0, 60),
        (["preset=quick", "device=cpu", "cluster={gpu: {partition: gpu}}"], "main", 0, 15),
        (["preset=paper", "device=cuda", "cluster={partition: brief}"], "brief", 1, 4),
    ],
)
def test_a_training_job(submit, settings, partition, gpus, minutes):
    (job,) = submit("vary_dbpt", "--config", "studies=[interpolation]", *settings)
    assert (job.partition, job.gpus, job.minutes) == (partition, gpus, minutes)


def test_paper_spreads_over_many_jobs_that_fit_their_partitions(submit):
    paper = ("--config", "preset=paper", "cluster={gpu: {partition: gpu, max_minutes: 200}}")
    listed = submit.project.run("-n", *paper)
    (submit.project.folder / "data").mkdir(exist_ok=True)
    for download in re.findall(r"^\s+output: (data/\S+)$", listed, re.MULTILINE):
        (submit.project.folder / download).touch()
    jobs = submit("--jobs", "10000", "--max-jobs-per-timespan", "10000/1s", *paper)
    assert any("write_report" in job.rules for job in jobs)
    assert sum(job.gpus for job in jobs) > 30
    assert max(job.minutes for job in jobs if job.gpus) == 200
    assert max(job.minutes for job in jobs) <= 600
    assert max(job.minutes for job in jobs if len(job.jobs) > 1) <= 50
