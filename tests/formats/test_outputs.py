import pytest

from leadline.formats.outputs import check_output
from leadline.model.errors import OutputError


@pytest.mark.parametrize("name", ["decisions.sqlite", "survey.json", "soundings/soundings.parquet"])
def test_a_surveys_own_files_are_not_outputs(tmp_path, name):
    (tmp_path / "soundings").mkdir()
    for each in name, "mine.csv":
        (tmp_path / each).touch()
    (tmp_path / "survey.json").write_text('{"files": ["soundings/soundings.parquet"]}')
    check_output(tmp_path / "mine.csv", [])
    with pytest.raises(OutputError, match="is part of a survey"):
        check_output(tmp_path / name, [])
