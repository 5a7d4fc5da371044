import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _only_on_the_slurm_made_for_tests():
    if os.environ.get("SLURM_CONF") != f"{os.environ.get('NOISEFIT_TEST_SLURM')}/slurm.conf":
        pytest.skip("needs the SLURM that `make test-slurm` starts")
