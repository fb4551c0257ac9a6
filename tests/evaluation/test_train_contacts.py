from leadline.api.detect import detect
from leadline.contacts.model import SHIPPED, load_model, weights_for_training
from leadline.evaluation.contact_training import fitting, packing
from leadline.evaluation.contact_training.stages import Lessons
from leadline.evaluation.train_contacts import Recipe, make_model
from tests.labelled_frames import write_frames
from tests.shadowed_seabed import Box, line_past


def test_the_whole_recipe_in_brief_gives_a_model_that_detect_can_use(tmp_path):
    path, frames = tmp_path / "model.npz", write_frames(tmp_path / "frames", 5)
    lessons = Lessons(range(2, 4), range(12, 14), range(0), range(22, 24), 20_000, 100_000)
    networks = fitting.new_networks(0)
    packing.restore(networks, weights_for_training(SHIPPED))
    make_model(
        path,
        networks,
        frames,
        frames,
        Recipe(0.1, 0.1, 0.1, range(3, 4), range(4, 5), range(33, 34), lessons),
    )
    card = load_model(path).card
    assert len(card["courses"]) == 2 and len(card["trained_on"]) == 4
    assert Box(20, 50).miss(detect(line_past(Box(20, 50)), model=path, min_score=0.1)[0]) < 2
