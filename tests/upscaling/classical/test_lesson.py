import numpy as np
from scipy import ndimage

from leadline.upscaling.classical.lesson import Lesson
from leadline.upscaling.classical.patches import difference_filters
from leadline.upscaling.interpolation import bicubic
from leadline.upscaling.method import Pair
from tests.deep_seabed import hill_grid, means_of


def test_features_are_differences_of_the_bicubic_surface():
    window = hill_grid(9, 9, cell=200) - 3000
    fine, expected = bicubic(window, 2).astype("f8"), []
    for weights in [-0.5, 0, 0, 0, 0.5], [0.5, 0, -1, 0, 0.5]:
        expected += [ndimage.correlate1d(fine, weights, axis)[6:12, 6:12] for axis in (0, 1)]
    assert np.allclose(2 * window.ravel() @ difference_filters(2), np.ravel(expected), atol=1e-3)


def test_each_whole_patch_comes_in_eight_turns_with_its_own_detail():
    """With detail that is a linear function of the coarse cells, one regression must fit every turn."""
    coarse = means_of(hill_grid(120, 120), 2)
    fine = ndimage.gaussian_filter(bicubic(coarse, 2), 1)
    fine[:12] = fine[-12:] = fine[:, :12] = fine[:, -12:] = np.nan
    lesson = Lesson([Pair(coarse, fine, False)], 2)
    assert len(np.unique(lesson.features, axis=0)) == 8 * 46**2
    assert lesson.unexplained.std() < 0.1 * lesson.detail.std()
