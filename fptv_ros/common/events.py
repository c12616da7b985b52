"""What goes into the classifier. Stamps are integer nanoseconds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .arrays import Array
from .faults import Fault
from .geometry import Pose

SECOND = 1_000_000_000


class InOrder(partial[Array]):
    """A frame's `load` that depends on the loads before it, and so is not to be called early."""


class Frame(NamedTuple):
    """An image that is decoded only if it is needed.

    `load` returns 8-bit grey or BGR pixels, or raises `BadMessageError`. It is None for a frame
    that was shed.
    """

    stamp: int
    number: int
    load: Callable[[], Array] | None


class FrameIds(NamedTuple):
    """The TF names of the frame that poses are in, and of the vehicle's own."""

    fixed: str = "odom"
    vehicle: str = "base_link"


class Odometry(NamedTuple):
    """The vehicle's pose in the odometry frame."""

    stamp: int
    pose: Pose
    frame_id: str = "odom"
    child_frame_id: str = "base_link"


@dataclass(frozen=True)
class MotionFromCamera:
    """Says that no odometry will come, and that the frames which follow are to give the motion."""


class Fix(NamedTuple):
    """A GPS position in degrees."""

    stamp: int
    lat: float
    lon: float
    altitude: float = 0.0


class Announcement(NamedTuple):
    """The centre of a junction ahead, in the odometry frame, the vehicle's, or one on TF."""

    stamp: int
    x: float
    y: float
    frame_id: str = "odom"
    relative: bool = False  # set by the classifier, once it knows that this is the vehicle's frame
    z: float = 0.0


class Skipped(NamedTuple):
    """An input that could not be read, so that it is counted."""

    fault: Fault


class Finding(NamedTuple):
    """What was worked out about the inputs, such as the source of motion, for people to read."""

    subject: str
    account: Fault
