import yaml

from noisefit.evaluation.verdicts import judge_claims
from noisefit.pipeline.job import running
from noisefit.pipeline.locations import REPORT_SOURCES

with running() as job:
    files = [REPORT_SOURCES / "claims" / f"{study}.yaml" for study in job.settings["studies"]]
    claims = [claim for file in files for claim in yaml.safe_load(file.read_bytes())]
    job.save(claims=judge_claims(claims, job.load("evidence")))
