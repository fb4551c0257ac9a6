from itertools import combinations

import numpy as np
import pytest

from leadline.model.errors import InputError, OptionError
from leadline.upscaling.method import Pair
from leadline.upscaling.methods import METHODS, fitted, method_named
from tests.deep_seabed import hill_grid, means_of

LEARNERS = [name for name, method in METHODS.items() if method.learns]


def pair_of(fine, factor=3):
    return Pair(means_of(fine, factor), fine, True)


def rmse(upscaler, pair):
    return np.sqrt(np.mean((upscaler(pair.coarse) - pair.fine)[12:-12, 12:-12] ** 2))


@pytest.fixture(scope="module")
def trained():
    return dict(fitted(list(METHODS), [pair_of(hill_grid(180, 180, shortest=400))], 3))


@pytest.fixture(scope="module")
def unseen():
    return pair_of(hill_grid(120, 132, east=20_000, shortest=400))


def test_the_papers_twelve_are_there_and_no_two_agree(trained, unseen):
    assert len(set(METHODS) - {"mean-preserving"}) == 12
    results = [upscaler(unseen.coarse) for upscaler in trained.values()]
    assert all(each.shape == unseen.fine.shape and each.dtype == "f4" for each in results)
    assert min(np.abs(one - other).max() for one, other in combinations(results, 2)) > 0.1


@pytest.mark.parametrize("name", LEARNERS)
def test_learning_beats_interpolation_on_unseen_ground_and_keeps_the_means(name, trained, unseen):
    assert rmse(trained[name], unseen) < rmse(trained["mean-preserving"], unseen)
    assert np.abs(means_of(trained[name](unseen.coarse), 3) - unseen.coarse).max() < 0.01


@pytest.mark.parametrize("name", METHODS)
def test_a_tile_with_its_halo_equals_the_whole_and_level_ground_stays_level(name, trained, unseen):
    upscaler, reach = trained[name], trained[name].reach
    tile = upscaler(unseen.coarse[10 - reach : 20 + reach, 10 - reach : 20 + reach])
    inner = tile[3 * reach : -3 * reach, 3 * reach : -3 * reach]
    assert np.abs(inner - upscaler(unseen.coarse)[30:60, 30:60]).max() < 0.01
    assert np.abs(upscaler(np.full((1, 2), 4000, "f4")) - 4000).max() < 0.01


@pytest.mark.parametrize("name", LEARNERS)
def test_plain_arrays_give_the_same_model_and_cut_ones_are_refused(name, trained, unseen):
    arrays = trained[name].arrays()
    assert np.array_equal(METHODS[name].stored(arrays, 3)(unseen.coarse), trained[name](unseen.coarse))
    with pytest.raises((ValueError, LookupError)):
        METHODS[name].stored({**arrays, "projection": arrays["projection"][:, :1]}, 3)


@pytest.mark.parametrize("factor", [2, 15])
def test_another_sensors_noise_is_smoothed_and_not_kept(factor):
    fine = hill_grid(30 * factor, 30 * factor, cell=200 / factor, shortest=2000)
    noisy = means_of(fine, factor) + np.random.default_rng(0).normal(0, 30, (2, 30, 30)).astype("f4")
    upscalers = dict(fitted(["bicubic", "gr"], [Pair(noisy[0], fine, False)], factor))
    plain, learnt = (rmse(each, Pair(noisy[1], fine, False)) for each in upscalers.values())
    assert learnt < 0.8 * plain


def test_training_on_level_ground_teaches_nothing(unseen):
    level = Pair(np.full((13, 13), 500, "f4"), np.full((39, 39), 500, "f4"), True)
    plain = METHODS["mean-preserving"].fit([], 3)(unseen.coarse)
    for _, upscaler in fitted(LEARNERS, [level], 3):
        assert np.abs(upscaler(unseen.coarse) - plain).max() < 0.1


def test_too_few_patches_are_named():
    with pytest.raises(InputError, match="64 whole patches"):
        METHODS["a+"].fit([pair_of(hill_grid(30, 30))], 3)


def test_names_are_read_as_people_type_them():
    typed = "NE + LS", "ne_nnls", "A+", "aplus", "SIT 1990", "Network"
    assert [method_named(text) for text in typed] == ["ne+ls", "ne+nnls", "a+", "a+", "sit-1990", "network"]
    with pytest.raises(OptionError, match="give one of network, bicubic"):
        method_named("sit")
