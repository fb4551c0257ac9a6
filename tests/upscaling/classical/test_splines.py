import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from leadline.upscaling.classical import splines
from tests.deep_seabed import hill_grid

GREENS = splines.finite_difference, splines.regularized, splines.continuous


@pytest.mark.parametrize("green", GREENS)
def test_a_spline_passes_through_the_data_and_keeps_a_plane(green):
    coarse = hill_grid(14, 15, cell=300)
    assert np.abs(splines.Spline(green, 5)(coarse)[2::5, 2::5] - coarse).max() < 0.01
    plane = np.add.outer(3 * (np.arange(60) + 0.5), np.arange(60) + 0.5)
    fine = splines.Spline(green, 4)(plane.reshape(15, 4, 15, 4).mean((1, 3)))
    assert np.abs(fine - plane)[20:40, 20:40].max() < 0.001


@pytest.mark.parametrize(("green", "metres"), [(splines.finite_difference, 0.05), (splines.continuous, 1)])
def test_it_solves_the_equation_of_a_plate_in_tension(green, metres):
    coarse, side, tension = hill_grid(21, 21, cell=300), 105, splines.TENSION
    along = 25 * sparse.diags([-1.0, -1.0, 2.0, -1.0, -1.0], [1 - side, -1, 0, 1, side - 1], (side, side))
    laplacian = sparse.kronsum(along, along)
    operator = ((1 - tension) * laplacian @ laplacian + tension * laplacian).tocsr()
    solved = np.full((side, side), np.nan)
    solved[2::5, 2::5] = coarse
    free = np.isnan(solved).ravel()
    solved.ravel()[free] = spsolve(operator[free][:, free], -operator[free][:, ~free] @ coarse.ravel())
    assert np.abs(splines.Spline(green, 5)(coarse) - solved)[40:65, 40:65].mean() < metres
