import numpy as np

from leadline.bathymetry.cleaning.shapes import longest_strides


def test_a_wall_leads_down_in_short_steps_and_a_patch_hangs_free():
    # Suspects 0 to 3 stand one above another; 4 and 5 float together, 9 above the seabed.
    near = np.array([[1], [0], [1], [2], [5], [4]], np.int32)
    distances = np.array([[1], [1], [2], [1], [1], [1]], np.float32)
    stride = np.array([1, 2, 4, 5, 9, 10], np.float32)
    longest_strides(near, distances, stride)
    assert stride.tolist() == [1, 1, 2, 2, 9, 9]
