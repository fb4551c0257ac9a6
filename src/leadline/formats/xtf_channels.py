"""Where the traces lie in the packets of an XTF file."""

from typing import NamedTuple

import numpy as np

from leadline.formats import xtf_records as xtf
from leadline.formats.sonar.records import structs
from leadline.model.soundings import Array


class Walk(NamedTuple):
    #: Of every trace: its packet, its channel, where its header is, and its number of samples.
    packet: Array
    channel: Array
    at: Array
    samples: Array
    #: Of every packet: whether it holds what it claims, and whether its channels' numbers are the header's.
    sound: Array
    numbered: Array


def find_traces(data: Array, starts: Array, ends: Array, claimed: Array, infos: Array, padded: bool) -> Walk:
    """`claimed` is each packet's number of traces, and `infos` has one `CHANNEL_INFO` a channel."""

    def walk(by_number: Array) -> Walk:
        sound = (claimed <= len(infos)) & (ends - starts >= xtf.PING_BYTES)
        at, previous, numbered = starts + xtf.PING_BYTES, np.full(len(starts), -1), by_number.copy()
        found = [np.empty((4, 0), "i8")]
        for slot in range(int(claimed[sound].max(initial=0))):
            packet = np.flatnonzero(sound & (claimed > slot))
            heads = structs(data, at[packet], xtf.CHANNEL)
            number = heads["number"].astype("i8")
            described = (number < len(infos)) & (infos["sample_bytes"].take(number, mode="clip") > 0)
            numbered[packet] &= described & (number != previous[packet])
            previous[packet] = number
            channel = np.where(numbered[packet], number, slot)
            sample_bytes, fixed = (infos[name][channel].astype("i8") for name in ("sample_bytes", "samples"))
            # Files from before 1998 count their samples in the file's header alone.
            room = (ends[packet] - at[packet]) // (claimed[packet] - slot) - xtf.CHANNEL_BYTES
            old = (heads["samples"] == 0) & (np.abs(room - fixed * sample_bytes) < 64)
            count = np.where(old, fixed, heads["samples"])
            found.append(np.stack([packet, channel, at[packet], count]))
            size = count * sample_bytes
            at[packet] += xtf.CHANNEL_BYTES + (size + -size % 64 if padded else size)
            sound[packet] = at[packet] <= ends[packet]
        packet, channel, where, count = np.hstack(found)
        return Walk(packet, channel, where, count, sound, numbered)

    first = walk(np.ones(len(starts), bool))
    # Channels whose numbers are blank, or count from 1, come in the header's order.
    return first if first.numbered.all() else walk(first.numbered)
