import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from leadline.formats.parquet import ParquetSource
from leadline.model.errors import InputError
from leadline.model.reasons import Reason


def written(folder, **columns):
    pq.write_table(pa.table(columns), folder / "a.parquet")
    return folder / "a.parquet"


def test_another_programs_names_and_types(tmp_path):
    source = ParquetSource(
        written(
            tmp_path,
            Lat=[51.5, 51.5, None],
            Lon=[3.25, 3.5, 3.75],
            Depth_ft=[10, 20, 30],
            Line=[7, 7, 7],
            Ping=[1000, 1000, 1001],
            Beam=[1.0, 2.0, 1.0],
            Rejected=[0, 1, 0],
            Time=np.array(["2024-03-15T10:00:00.000001234"] * 3, "M8[ns]"),
            quality=[[1], [2], [3]],
        )
    )
    (block,) = source.blocks("EPSG:4326")
    assert source.native_crs() == "EPSG:4326"
    assert block.easting[:2].tolist() == [3.25, 3.5]
    assert block.depth == pytest.approx([3.048, 6.096, 9.144])
    assert block.reason.tolist() == [Reason.NONE, Reason.EARLIER_FILTER, Reason.BAD_POSITION]
    assert block.line_names == ("7",) and block.in_ping_order and block.beam.tolist() == [1, 2, 1]
    assert block.time[0] == np.datetime64("2024-03-15T10:00:00.000001")
    assert block.quality is None


def test_ping_numbers_that_span_no_swath_are_not_ping_order(tmp_path):
    path = written(tmp_path, x=[5e5, 5e5], y=[4e6, 4e6], z=[9, 9], ping=[0, 2_000_000_000], beam=[0, 60_000])
    assert not next(ParquetSource(path).blocks(None)).in_ping_order


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="among the columns time, tide"):
        ParquetSource(written(tmp_path, time=[1], tide=[2.0]))
    with pytest.raises(InputError, match="must be numbers"):
        ParquetSource(written(tmp_path, x=["east"], y=[2.0], z=[3.0])).position()
    path = written(tmp_path, x=[5e5], y=[4e6], z=[3.0])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"a\.parquet: a cut or corrupt"):
        ParquetSource(path)
