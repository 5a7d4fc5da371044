import shutil
import sys

from noisefit.errors import InputError
from noisefit.pipeline.config import load_config
from noisefit.pipeline.plan import Plan, file_checksums, keep_history_with_results

try:
    config.update(load_config(config, workflow.config_settings.configfiles))
except InputError as error:
    print(f"noisefit: {error}", file=sys.stderr)
    raise SystemExit(2)

keep_history_with_results()
plan = Plan(config)
ENVIRONMENT = workflow.basedir + "/envs/noisefit.yaml"


wildcard_constraints:
    dataset=r"[A-Za-z0-9_-]+",
    model=r"[A-Za-z0-9_-]+",
