import pytest

from leadline.api.detect import detect
from leadline.contacts.model import load_model
from tests.shadowed_seabed import Box, line_past

pytest.importorskip("torch")

from leadline.evaluation.train_contacts import Lessons, train_contacts


def test_a_short_training_gives_a_model_that_detect_can_use(tmp_path):
    path = tmp_path / "model.npz"
    train_contacts(
        path, Lessons(range(2, 4), range(12, 14), range(0), range(22, 24), range(33, 34), 20_000, 100_000)
    )
    card = load_model(path).card
    assert set(card) == {"data", "licence", "split", "scores", "command"}
    assert Box(20, 50).miss(detect(line_past(Box(20, 50)), model=path, min_score=0.1)[0]) < 2
