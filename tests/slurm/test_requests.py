"""What SLURM is asked for under each setting. Nothing runs."""

import re

import pytest
from submissions import PROFILE, on_slurm, requests, slurm

pytestmark = pytest.mark.slurm


@pytest.fixture
def _stopped_partitions():
    def set_state(state):
        for partition in ("main", "brief"):
            slurm("scontrol", "update", f"partition={partition}", f"state={state}")

    set_state("down")
    yield
    slurm("scancel", "--me")
    set_state("up")


@pytest.mark.usefixtures("_stopped_partitions")
@pytest.mark.parametrize(
    ("settings", "partition", "gpus", "minutes"),
    [
        (["preset=paper"], "main", 0, 15),
        (["preset=quick", "device=cpu", "cluster={gpu: {partition: gpu}}"], "main", 0, 4),
        (["preset=paper", "device=cuda", "cluster={partition: brief}"], "brief", 1, 4),
    ],
)
def test_a_training_job(tmp_path, settings, partition, gpus, minutes):
    project = on_slurm(tmp_path)
    options = [*PROFILE, "--immediate-submit", "--notemp"]
    project.run("vary_dbpt", *options, "--config", "studies=[interpolation]", *settings)
    (job,) = requests(project)
    assert (job.partition, job.gpus, job.minutes) == (partition, gpus, minutes)


def test_paper_spreads_over_many_jobs_that_fit_their_partitions(tmp_path):
    cluster = "cluster={gpu: {partition: gpu, max_minutes: 100}}"
    output = on_slurm(tmp_path).dry_run(*PROFILE, "--config", "preset=paper", cluster)
    assert "rule write_report:" in output
    # The jobs of a group are indented further.
    alone, grouped = (re.findall(rf"^ {{{n}}}resources: (.*)", output, re.M) for n in (4, 8))

    def minutes(lines):
        return [int(re.search(r"runtime=(\d+)", line)[1]) for line in lines if "lanes" in line]

    training = [line for line in alone if "gpu=1" in line]
    assert len(training) > 20
    assert all("slurm_partition=gpu" in line for line in training)
    assert max(minutes(training)) == 100
    assert max(minutes(alone)) <= 600
    assert max(minutes(grouped)) <= 15
