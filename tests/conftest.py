import os
from pathlib import Path

import pytest
from hypothesis import settings

from noisefit.core.process import tune_process

tune_process()
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of third-party data (real/, exports/, oracles/), which is not distributed."""
    folder = os.environ.get("NOISEFIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("needs third-party data: set NOISEFIT_REFERENCE_DATA to its folder")
    return Path(folder).resolve()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")
