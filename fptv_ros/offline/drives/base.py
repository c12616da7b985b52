"""What every reader of drives takes and returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from fptv_ros.common.errors import FptvError
from fptv_ros.pipeline import Event

from .sidecars.choice import Sidecars

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


class Drive(Protocol):
    """Anything that can be played from its start, any number of times."""

    name: str
    frame_count: int | None  # for progress bars

    def events(self) -> Iterator[Event]:
        """Yield the drive's inputs in recorded order."""


class Recording(Drive, Protocol):
    """A drive as it was read, which may lack what the classifier needs."""

    has_motion: bool  # Without it, the events have `MotionFromCamera` and no `Odometry`.
    has_lens: bool  # False where it is known that there is no `Camera` among them
    created: int | None  # the date of its first frame as a stamp, where the stamps are not dates


@dataclass(frozen=True)
class Selection:
    """What a user chose of a drive. `topics` holds a bag's topics by the node's input names."""

    camera: str | None = None
    topics: Mapping[str, str] = field(default_factory=dict)
    motion: str = "auto"
    rectified: bool | None = None
    fov: float | None = None  # degrees across, for a video or images
    colour: bool = True  # False lets frames be grey, which is faster
    sidecars: Sidecars = field(default_factory=Sidecars)
    spelling: str = "--{} {}"  # how an option and its value are typed where the user chose


def check_motion(name: str, motion: str, recorded: Sequence[str] = ()) -> None:
    """Refuse a source of motion that a drive does not have."""
    if motion not in (allowed := ("auto", *recorded, "camera")):
        option = {"gps": "--gps", "pose": "--poses", "odometry": "--poses"}.get(motion)
        hint = f", or a file by {option}" if option else ""
        raise FptvError(f"{name}: has no {motion} for motion; give {', '.join(allowed)}{hint}")
