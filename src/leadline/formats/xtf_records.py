"""The records of Triton's eXtended Triton Format, revision 41, as far as side-scan needs them."""

from leadline.formats.sonar.records import layout

MAGIC = 0xFACE
SONAR_PACKET = 0
DEGREES = 3
GROUND_RANGE = 2
#: Types of channel.
PORT_CHANNEL, STARBOARD_CHANNEL = 1, 2

FILE_HEADER_BYTES, CHANNEL_INFO_AT, CHANNEL_INFO_BYTES = 1024, 256, 128
PING_BYTES, CHANNEL_BYTES = 256, 64

FILE_HEADER = layout(
    "<",
    format=(0, "u1"),
    system=(1, "u1"),
    program=(2, "S8"),
    version=(10, "S8"),
    nav_units=(164, "u2"),
    sonar_channels=(166, "u2"),
    bathymetry_channels=(168, "u2"),
)

CHANNEL_INFO = layout(
    "<",
    type=(0, "u1"),
    number=(1, "u1"),
    correction=(2, "u2"),
    unipolar=(4, "u2"),
    sample_bytes=(6, "u2"),
    samples=(8, "u4"),
    name=(12, "S16"),
    frequency=(32, "f4"),
    sample_format=(74, "u1"),
    end=(CHANNEL_INFO_BYTES - 1, "u1"),
)

PING = layout(
    "<",
    magic=(0, "u2"),
    type=(2, "u1"),
    channels=(4, "u2"),
    size=(10, "u4"),
    year=(14, "u2"),
    month=(16, "u1"),
    day=(17, "u1"),
    hour=(18, "u1"),
    minute=(19, "u1"),
    second=(20, "u1"),
    hundredths=(21, "u1"),
    number=(28, "u4"),
    sound_speed=(32, "f4"),
    ship_speed=(120, "f4"),
    ship_heading=(124, "f4"),
    ship_y=(128, "f8"),
    ship_x=(136, "f8"),
    speed=(152, "f4"),
    y=(160, "f8"),
    x=(168, "f8"),
    cable_out=(182, "u2"),
    layback=(184, "f4"),
    depth=(192, "f4"),
    altitude=(196, "f4"),
    heading=(212, "f4"),
    cable_hundredths=(249, "u1"),
)

CHANNEL = layout(
    "<",
    number=(0, "u2"),
    slant_range=(4, "f4"),
    delay=(12, "f4"),
    duration=(16, "f4"),
    frequency=(26, "u2"),
    samples=(42, "u4"),
    weight=(58, "i2"),
)

#: Packets of navigation alone, by type.
FIXES = {
    42: layout("<", y=(33, "f8"), x=(41, "f8")),
    107: layout("<", y=(23, "f8"), x=(31, "f8")),
}
