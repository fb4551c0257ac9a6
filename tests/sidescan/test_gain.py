import numpy as np
import pytest

from leadline.sidescan.preparation import prepare
from leadline.sidescan.prepared import PingState
from tests.flat_seabed import line, with_values


def test_the_seabed_is_level_at_every_range_and_altitude():
    waterfall = line(altitude=np.linspace(6, 14, 600))
    before = waterfall.port.copy()
    run = prepare(waterfall)
    for image in run.slant.values():
        assert image[:, 150:].reshape(6, 100, 14, 25).mean(axis=(1, 3)) == pytest.approx(1, abs=0.08)
        assert image[:, 10:50].mean() < 0.1
    assert np.array_equal(waterfall.port, before)


def test_a_long_wreck_and_a_shadow_off_the_record_keep_their_contrast():
    waterfall = line()
    waterfall.starboard[200:400, 180:220] *= 5
    waterfall.starboard[200:400, 220:] *= 0.1
    waterfall.port[100:106, 110:] *= 0.1
    waterfall.port[100:106, 100:110] *= 5
    slant = prepare(waterfall).slant
    assert slant["starboard"][200:400, 180:220].mean() > 4
    assert slant["starboard"][200:400, 220:].mean() < 0.15
    assert slant["starboard"][420:, 220:].mean() == pytest.approx(1, abs=0.15)
    assert slant["port"][100:106, 110:].mean() < 0.15


def test_a_pipeline_beside_the_track_and_a_cable_across_it_survive():
    waterfall = line()
    waterfall.port[:, 300:305] *= 4
    for side in waterfall.port, waterfall.starboard:
        side[400, 100:] *= 4
    port = prepare(waterfall).slant["port"]
    assert port[:, 300:305].mean() > 3
    assert port[400, 100:].mean() > 2.5


def test_a_change_of_gain_leaves_no_step():
    waterfall = line()
    for side in waterfall.port, waterfall.starboard:
        side[250:] *= 4
    run = prepare(waterfall)
    assert run.slant["port"][:, 110:].mean(axis=1) == pytest.approx(1, abs=0.2)
    assert (run.state == PingState.GOOD).all()


def test_blank_and_faint_pings_are_dropouts_but_mud_is_not():
    waterfall = line()
    for side in waterfall.port, waterfall.starboard:
        side[50:53] = 0
        side[100:130, 5:] *= 0.05
        side[300:400] *= 1 - 0.7 * np.hanning(100)[:, None].astype("f4")
    assert np.flatnonzero(prepare(waterfall).state).tolist() == [50, 51, 52, *range(100, 130)]


def test_a_dead_channel_is_no_side():
    waterfall = line()
    run = prepare(with_values(waterfall, port=0 * waterfall.port))
    assert list(run.slant) == ["starboard"]
    assert (run.state == PingState.GOOD).all()
