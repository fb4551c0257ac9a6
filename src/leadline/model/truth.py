"""What each simulated sounding really is."""

from dataclasses import dataclass

from leadline.model.soundings import Array


@dataclass(frozen=True)
class Truth:
    #: The `Reason` for which it is false, else 0.
    fault: Array
    #: False where a fault is too slight to tell from noise, or the sonar rejected the beam.
    scored: Array
    #: The number of the object that a true sounding lies on, else 0.
    object: Array
