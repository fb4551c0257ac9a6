from dataclasses import replace

import numpy as np
import pytest

from leadline.contacts.lessons import read_lessons, write_lessons
from leadline.contacts.ranking import Ranker
from leadline.model.errors import InputError
from tests.formats.test_contact_writers import WRECK


def candidates(scores, features, detector="one"):
    return [
        replace(WRECK, source=f"{number}.png", score=score, features=row.astype("f4"), detector=detector)
        for number, (score, row) in enumerate(zip(scores, features, strict=True))
    ]


def rock_field(seed, detector="one"):
    """Rocks that the detector takes for objects, but that its features tell from them."""
    random = np.random.default_rng(seed)
    real = np.arange(300) < 40
    features = random.normal(size=(300, 16)) + 2 * real[:, None] * (np.arange(16) < 4)
    return candidates(random.uniform(0.1, 0.9, 300), features, detector), real


def reviewed(ranker, real, until):
    verdicts = {}
    while sum(verdicts.values()) < until:
        number = int(ranker.rank(verdicts).likeliest[0])
        verdicts[number] = bool(real[number])
    return verdicts


def test_with_no_verdicts_it_is_the_detectors_ranking():
    ranking = Ranker(candidates([0.1, 0.9, 0.45], np.eye(3))).rank({})
    assert (ranking.likeliest.tolist(), ranking.least_sure[0]) == ([1, 2, 0], 2)
    assert ranking.probability == pytest.approx([0.1, 0.9, 0.45]) and ranking.remaining == pytest.approx(1.45)


def test_verdicts_lead_to_the_objects_sooner_and_say_when_few_are_left():
    contacts, real = rock_field(1)
    ranker = Ranker(contacts)
    verdicts = reviewed(ranker, real, 36)
    assert len(verdicts) < 80  # The scores alone would take about 270.
    verdicts |= {number: bool(real[number]) for number in ranker.rank(verdicts).likeliest[:100].tolist()}
    ranking = ranker.rank(verdicts)
    assert ranking.remaining_range[0] <= real[ranking.likeliest].sum() <= ranking.remaining_range[1] < 20


def test_a_verdict_can_be_taken_back_and_their_order_is_of_no_account():
    ranker = Ranker(rock_field(1)[0])
    first = ranker.rank({3: True, 99: False})
    ranker.rank({3: False, 99: False, 7: True})
    assert np.array_equal(ranker.rank({99: False, 3: True}).probability, first.probability)
    assert sorted(first.likeliest) == sorted(first.least_sure) == sorted(set(range(300)) - {3, 99})


def test_the_estimate_holds_through_a_long_review():
    random = np.random.default_rng(3)
    scores = random.beta(0.4, 2, 3000)
    real, ranker = random.random(3000) < scores, Ranker(candidates(scores, random.normal(size=(3000, 32))))
    for count in (50, 300, 1200):
        ranking = ranker.rank({int(number): bool(real[number]) for number in np.argsort(-scores)[:count]})
        low, high = ranking.remaining_range
        assert low <= real[ranking.likeliest].sum() <= high
    assert ranking.remaining == pytest.approx(real[ranking.likeliest].sum(), rel=0.5)


def test_contacts_with_no_features_and_none_at_all():
    assert Ranker([]).rank({}).remaining_range == (0, 0)
    for others in ([], rock_field(1)[0]):
        ranking = Ranker([WRECK, replace(WRECK, score=1.0), *others]).rank({1: True})
        assert WRECK.score < ranking.probability[0] < 1


def test_lessons_help_the_next_survey_but_not_another_detector(tmp_path, caplog):
    contacts, real = rock_field(1)
    write_lessons(tmp_path / "a.npz", Ranker(contacts).lessons(dict(enumerate(real.tolist()[:120]))))
    lessons = read_lessons(tmp_path / "a.npz")
    taught = Ranker(rock_field(2)[0], lessons)
    assert real[taught.rank({}).likeliest[:40]].sum() >= 30 and not caplog.text
    assert len(taught.lessons({0: True}).real) == 121
    strangers = rock_field(2, "other")[0]
    assert np.array_equal(Ranker(strangers, lessons).rank({}).likeliest, Ranker(strangers).rank({}).likeliest)
    assert "another detector" in caplog.text
    (tmp_path / "a.npz").write_bytes((tmp_path / "a.npz").read_bytes()[:500])
    with pytest.raises(InputError, match=r"a\.npz: is damaged"):
        read_lessons(tmp_path / "a.npz")


def test_a_dismissal_lowers_its_neighbour_on_the_map_though_another_line_showed_it():
    contacts = [
        replace(WRECK, source=f"{n}.xtf", northing=5e6 + north) for n, north in enumerate((0, 2, 300))
    ]
    _, near, far = Ranker(contacts).rank({0: False}).probability
    assert near < far < WRECK.score
