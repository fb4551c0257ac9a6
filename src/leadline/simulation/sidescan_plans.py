"""Any side-scan, towed in any way through any water, so that a model learns none of them in particular."""

import math

from leadline.simulation.chance import Random, between, happens, whole_between
from leadline.simulation.sidescan import SideScan
from leadline.simulation.sidescan_towing import Towing
from leadline.simulation.sidescan_water import Water


def random_sonar(random: Random) -> SideScan:
    slant_range = between(random, 20, 150)
    counts = [count for count in (512, 800, 1024, 1024, 1500, 2048) if 0.018 <= slant_range / count <= 0.15]
    bits = 8 if happens(random, 0.4) else 16
    compression = between(random, 0.45, 1) if happens(random, 0.3) else 1.0
    return SideScan(
        slant_range=slant_range,
        samples=int(random.choice(counts)),
        frequency=round(25e6 / slant_range, -4),
        # A surveyor who searches for cubic metres keeps the beam under 1.5 m at full range.
        beam_width=between(random, math.radians(0.2), min(math.radians(1.2), 1.5 / slant_range)),
        aperture=between(random, 0.04, 0.25),
        pulse=between(random, 0.7, 2.5),
        looks=int(random.choice([1, 1, 2, 2, 3, 5])),
        tilt=random.uniform(0.15, 0.55),
        spread=random.uniform(0.55, 1.3),
        side_lobes=random.uniform(0, 0.85),
        glare=between(random, 0.3, 30),
        fade=random.uniform(-22, 5),
        imbalance=random.normal(0, 1.5),
        noise=(between(random, 0.0005, 0.04), between(random, 0.02, 0.5)),
        crosstalk=between(random, 0.001, 0.02) * happens(random, 0.3),
        ringing=between(random, 0.1, 1.2),
        bits=bits,
        compression=compression,
        level=between(random, 0.04 if bits == 8 else 0.01, 0.45) ** compression,
    )


def random_towing(random: Random, sonar: SideScan) -> Towing:
    speed = random.uniform(1.2, 2.8)
    # The usual rule is 8 to 20% of the range; hull mounts and cautious pilots are higher.
    share = random.uniform(0.08, 0.2) if happens(random, 0.7) else random.uniform(0.2, 0.4)
    interval = 2 * sonar.slant_range / 1500 * between(random, 1, 2.5)
    logs_heading, advance = happens(random, 0.9), min(speed * interval, 0.45)
    crab = random.normal(0, 0.15 if happens(random, 0.15) else 0.02)
    return Towing(
        altitude=max(share * sonar.slant_range, 3),
        advance=advance,
        speed=speed,
        wander=between(random, 0.01, 0.2),
        yaw=between(random, 0.001, 0.012),
        roll=between(random, 0.003, 0.05),
        heave=between(random, 0.005, 0.15),
        crab=crab * logs_heading,
        swerve=random.uniform(0.3, 1.2) * random.choice([-1, 1]) * happens(random, 0.15),
        dropouts=between(random, 0.5, 4) * happens(random, 0.3),
        layback=between(random, 3, 60) * happens(random, 0.35),
        held=whole_between(random, 2, max(round(speed / advance), 2)) if happens(random, 0.4) else 1,
        fix_noise=between(random, 0.01, 0.3),
        heading_noise=between(random, 0.0005, 0.005),
        logs_altitude=happens(random, 0.55),
        logs_heading=logs_heading,
    )


def random_water(random: Random) -> Water:
    return Water(
        surface=between(random, 0.1, 5) * happens(random, 0.55),
        multiple=between(random, 0.01, 0.12) * happens(random, 0.25),
        refraction=between(random, 0.15, 0.8) * happens(random, 0.25),
        banding=between(random, 0.02, 0.25) * happens(random, 0.7),
        wake=between(random, 0.5, 4) * happens(random, 0.12),
        interference=between(random, 1, 20) * happens(random, 0.15),
    )
