import pytest

import leadline


@pytest.mark.parametrize("name", ["missing", "empty", "file.txt"])
def test_what_is_no_survey_is_refused_and_left_as_it_was(tmp_path, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "file.txt").write_text("words")
    with pytest.raises(leadline.LeadlineError, match=f"{name}.*survey"):
        leadline.review(tmp_path / name, browser=False, ready=pytest.fail)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "file.txt"]
