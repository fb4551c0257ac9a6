import shutil

import pytest

import leadline
from tests.survey.review.surveys import CELL


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The lines of a small multibeam survey, and that survey before any decision."""
    folder = tmp_path_factory.mktemp("multibeam")
    lines = leadline.simulate("harbour", folder / "raw", soundings=150_000).lines
    return lines, leadline.process(lines, folder / "survey", cell=CELL).output


@pytest.fixture
def lines(simulated):
    return simulated[0]


@pytest.fixture
def survey(simulated, tmp_path):
    return shutil.copytree(simulated[1], tmp_path / "survey")
