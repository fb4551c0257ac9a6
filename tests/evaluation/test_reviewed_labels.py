import pytest

from leadline.api.process import process
from leadline.evaluation.reviewed_labels import opened_labels
from leadline.formats.xtf_writer import write_xtf
from leadline.model.errors import InputError
from leadline.survey.review.items import Reviewer
from leadline.survey.review.session import Review
from tests.shadowed_seabed import Box, line_past


def test_verdicts_become_labels_and_unjudged_contacts_never_become_seabed(tmp_path):
    boxes = Box(20, 40), Box(-20, 50), Box(20, 170), Box(25, 300)
    write_xtf(tmp_path / "a.xtf", [line_past(*boxes, pings=1700)])
    process(tmp_path / "a.xtf", tmp_path / "harbour")
    with (
        pytest.raises(InputError, match="harbour: none of its contacts"),
        opened_labels(tmp_path / "harbour"),
    ):
        pass
    review, by = Review(tmp_path / "harbour"), Reviewer("A")
    items = [min(review.items(), key=lambda item, box=box: box.miss(item.contact)) for box in boxes]
    review.decide(items[0].id, "relabel", by, label="mine_like")
    review.decide(items[0].id, "confirm", by)
    review.decide(items[1].id, "dismiss", by), review.decide(items[2].id, "dismiss", by)
    with opened_labels(tmp_path / "harbour") as pictures:
        assert [(one.survey, one.kinds) for one in pictures] == [("harbour", ("mine_like",)), ("harbour", ())]
        assert pictures[0].boxes[0, 1] > pictures[0].shape[1] / 2
    assert not pictures[0].path.exists()
