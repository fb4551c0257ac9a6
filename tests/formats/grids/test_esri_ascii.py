import gzip

import numpy as np
import pytest
from pyproj import CRS

from leadline.formats.grids.opening import open_grid
from leadline.model.errors import InputError

TEXT = """ncols 3
nrows 2
xllcorner 500000
yllcorner 6000000
cellsize 2.5
NODATA_value -1.5
-10.25 -11 -1.5
-13 -14 -15
"""


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.upper().replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TEXT.replace(" ", "\t").replace(".", ",").encode("utf-16"),
        TEXT.replace(" ", ",").encode(),
        TEXT.replace(" -14 ", "\n-14\n").encode(),
        TEXT.replace("corner 500000", "center 500001.25").replace("cellsize", "dx 2.5\ndy").encode(),
        gzip.compress(b"Survey of 2024\n" + TEXT.encode()),
    ],
)
def test_as_people_save_it(tmp_path, saved):
    path = tmp_path / ("a.asc.gz" if saved[0] == 0x1F else "a.txt")
    path.write_bytes(saved)
    (tmp_path / "a.prj").write_text(CRS(32631).to_wkt("WKT1_ESRI"))
    grid = open_grid(path)
    np.testing.assert_array_equal(grid.read(), [[10.25, 11, np.nan], [13, 14, 15]])
    assert (grid.window.box, grid.crs) == ((500_000, 6_000_000, 500_007.5, 6_000_005), "EPSG:32631")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" -15", "", "has 5 values, not the 3 by 2"),
        ("-14", "deep", "'deep' is no number"),
        ("cellsize 2.5\n", "", "header needs"),
        ("cellsize 2.5", "cellsize 0", "makes no sense"),
        ("cellsize 2.5", "cellsize -2.5", "makes no sense"),
        ("ncols 3", "ncols 30000000000", "too many"),
        ("ncols 3\nnrows 2", "ncols 200000\nnrows 200000", "has 6 values"),
    ],
)
def test_refusals(tmp_path, old, new, cause):
    (tmp_path / "a.asc").write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=rf"a\.asc: .*{cause}"):
        open_grid(tmp_path / "a.asc")
