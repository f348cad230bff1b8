import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real ink, which is not part of the project."""
    if not os.environ.get("TENPAST_DATA"):
        pytest.skip("needs real ink: set TENPAST_DATA to its folder")
    return Path(os.environ["TENPAST_DATA"]).resolve()
