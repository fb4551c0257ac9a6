"""A side-scan towed along the lines of a multibeam scene, over the same seabed and objects."""

from dataclasses import replace

import numpy as np

from leadline.simulation import seabed
from leadline.simulation.planted import Planted, measure, seen_from
from leadline.simulation.scene import Scene
from leadline.simulation.sidescan import ScanLine, SideScan
from leadline.simulation.sidescan_bottom import make_bottom, patches, sediment
from leadline.simulation.sidescan_targets import fish, stones
from leadline.simulation.sidescan_towing import Towing, tow
from leadline.simulation.sidescan_water import Water

#: Metres of water beyond which a scene has no side-scan.
DEEPEST = 100.0


def scan_scene(scene: Scene) -> tuple[list[ScanLine], list[Planted]]:
    """The lines, and the scene's objects in the order of their numbers."""
    random, plan, cell = np.random.default_rng([scene.seed, 2]), scene.plan, scene.seabed.cell
    sonar = SideScan(slant_range=max(2.5 * plan.depth, 12.0), samples=1024, aperture=0.08, looks=3)
    # The multibeam's swing stands for the weather.
    swing, altitude = plan.sonar.motion, min(0.22 * sonar.slant_range, 0.8 * plan.depth)
    towing = Towing(
        altitude=altitude,
        advance=sonar.slant_range / 320,
        speed=2.0,
        yaw=0.1 * swing,
        roll=0.5 * swing,
        heave=0.1 * swing * altitude,
        dropouts=2.0 * (swing > 0.05),
        layback=0.6 * plan.depth,
        held=3,
    )
    water = Water(surface=10 * swing, refraction=200 * plan.refraction, banding=1.5 * swing)
    rocky = patches(random, 200, 0.7, 4) * (seabed.rock in plan.landforms)
    rippled, depths = patches(random, 200, 0.3, 3), scene.seabed.depths
    # Mud settles in the deeps, and leaves sand on the banks.
    backscatter = sediment(random, cell) ** 0.25 * np.exp(-0.3 * (depths - depths.mean()) / depths.std())
    finishes = np.tile([1.5, 2.0, 0.0], (len(scene.solids), 1))  # Steel, stone and concrete.
    bottom = make_bottom(random, scene.seabed, scene.solids, finishes, backscatter, rocky, rippled)
    passages = [tow(random, scene.seabed, track, towing) for track in scene.tracks]
    middle = np.mean([(passage.easting.mean(), passage.northing.mean()) for passage in passages], axis=0)
    bottom = bottom.with_solids(
        *stones(random, scene.seabed, random.normal(middle, sonar.slant_range, (200, 2)))
    )
    scans = []
    for number, passage in enumerate(passages):
        school = fish(random, scene.seabed, random.normal(middle, 0.7 * sonar.slant_range, 2), altitude)
        scans.append(ScanLine(bottom.with_solids(*school), sonar, water, passage, (scene.seed, number, 2)))
    objects = []
    for number, build in enumerate(plan.objects, 1):
        thing = measure(build.__name__, scene.solids[scene.solids["object"] == number], scene.seabed)
        objects.append(replace(thing, lines=seen_from(thing, passages, sonar.slant_range)))
    return scans, objects
