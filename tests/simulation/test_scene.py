from dataclasses import replace

import numpy as np
import pytest

from leadline.model.soundings import concatenate
from leadline.simulation import objects
from leadline.simulation.faults import FAULTS
from leadline.simulation.multibeam import ORIGIN
from leadline.simulation.plans import PLANS, named_plan
from leadline.simulation.scene import build_scene

PLAIN = replace(named_plan("harbour", 200_000), objects=(), rates={})


def survey(plan):
    scene = build_scene(plan, 4)
    lines, truth = scene.survey()
    soundings = concatenate(lines)
    seabed = scene.seabed.depths_at(soundings.easting - ORIGIN[0], soundings.northing - ORIGIN[1])
    return soundings, truth, seabed - soundings.depth


@pytest.mark.parametrize("name", sorted(set(PLANS) - {"tidal"}))
def test_true_soundings_lie_on_the_seabed(name):
    plan = named_plan(name, 60_000)
    _, truth, height = survey(plan)
    on_seabed = (truth.fault == 0) & (truth.object == 0)
    assert np.median(np.abs(height[on_seabed])) < 0.004 * plan.depth


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_moves_soundings_along_their_beams_at_about_its_rate(fault):
    true, _, _ = survey(PLAIN)
    soundings, truth, _ = survey(replace(PLAIN, rates={fault: 0.01 if fault == "clusters" else 0.05}))
    moved = truth.scored & (truth.fault == FAULTS[fault].reason)
    assert (truth.fault > 0).mean() == pytest.approx(0.01 if fault == "clusters" else 0.05, rel=0.6)
    assert np.median(np.abs(soundings.range - true.range)[moved]) > 0.1
    assert soundings.ray_east[moved] / soundings.range[moved] == pytest.approx(
        true.ray_east[moved] / true.range[moved], abs=0.005
    )


@pytest.mark.parametrize("build", objects.BUILDERS)
def test_each_object_is_heard_above_the_seabed(build):
    _, truth, height = survey(replace(PLAIN, objects=[build] * 6))
    assert len(np.unique(truth.object)) > 4
    assert height[truth.object > 0].max() > 0.3
