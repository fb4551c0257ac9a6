import numpy as np

from leadline.evaluation.contact_practice import practice_scene


def test_a_seed_gives_the_same_scene():
    first, again = practice_scene(3), practice_scene(3)
    assert first.objects == again.objects != practice_scene(4).objects
    assert np.array_equal(first.lines[0].port, again.lines[0].port)


def test_the_objects_are_as_small_and_their_ground_as_rough_as_the_measure_says():
    counted = [thing for seed in range(30) for thing in practice_scene(seed).objects if thing.counted]
    assert min(thing.volume for thing in counted) >= 1
    assert np.median([thing.volume for thing in counted]) < 2.5
    assert np.mean([thing.ground in ("sand waves", "rock") for thing in counted]) > 0.3
