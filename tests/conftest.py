from pathlib import Path

import pytest
from hypothesis import settings

# The same examples on every run, and no deadline, since a first call may compile.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real survey files, which lies beside the repository and is no part of it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real survey files in ../shared/data are absent")
    return folder
