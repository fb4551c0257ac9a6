import numpy as np
from scipy import ndimage

from leadline.substrate.planes import TRUNCATION, block_means, resampled, sampled, smoothed

PLANES = np.random.default_rng(4).normal(size=(2, 24, 32)).astype("f4")
HOLED = np.where(PLANES > 1, np.nan, PLANES)


def test_means_leave_out_holes():
    def blurred(values):
        return ndimage.gaussian_filter(values.astype("f8"), (0, 2, 2), mode="constant", truncate=TRUNCATION)

    np.testing.assert_allclose(
        smoothed(HOLED, 2), blurred(np.nan_to_num(HOLED)) / blurred(PLANES <= 1), atol=1e-5
    )
    np.testing.assert_allclose(
        block_means(HOLED, 4), np.nanmean(HOLED.reshape(2, 6, 4, 8, 4), (2, 4)), atol=1e-5
    )


def test_blocks_are_interpolated_between_their_centres():
    expected = ndimage.zoom(PLANES, (1, 4, 4), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(resampled(PLANES, 4, np.arange(96), np.arange(128)), expected, atol=1e-5)
    rows, columns = np.array([0, 17, 95]), np.array([127, 40, 3])
    np.testing.assert_allclose(sampled(PLANES, 4, rows, columns), expected[:, rows, columns].T, atol=1e-5)
