"""A drive that is a list of image files, each with its stamp and pose."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.pixels import BitDepth, decode_file, is_deep, looks_like_image
from fptv_ros.common.errors import BadMessageError, FptvError
from fptv_ros.common.events import Fix, Frame, InOrder, MotionFromCamera, Odometry, Skipped
from fptv_ros.common.faults import Cause
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.choice import Motion
from fptv_ros.pipeline import Event

from .base import check_motion

log = logging.getLogger(__name__)


class Gap(Cause):
    """What one entry of the list lacks."""

    STAMP = "a frame's stamp is blank"
    POSE = "a frame's pose is missing"
    FILE = "a frame file is missing, empty or unreadable"


@dataclass
class FrameList:
    """Lists indexed by frame number. None marks a line that is blank, or a drive with no poses."""

    name: str
    camera: Camera | None
    files: dict[int, Path]
    stamps: Sequence[int | None]
    poses: Sequence[Pose | None] | None
    fixes: Sequence[tuple[float, float, float] | None] = ()
    frame_count: int | None = None
    created: int | None = None
    _by_gps = False

    def __post_init__(self) -> None:
        self.has_motion, self.has_lens = self.poses is not None, self.camera is not None
        counts = {
            "images": max(self.files) + 1,
            **({} if self.poses is None else {"poses": len(self.poses)}),
            "stamps": len(self.stamps),
        }
        self._end = min(counts.values())
        self.frame_count = sum(number < self._end for number in self.files)
        listed = ", ".join(f"{count} {kind}" for kind, count in counts.items())
        if min(self.files) >= self._end:
            raise FptvError(f"{self.name}: no image has both a stamp and a pose ({listed})")
        if len(set(counts.values())) > 1:
            log.warning("%s has %s; using the first %d", self.name, listed, self._end)

    def moved_by(self, motion: str) -> "FrameList":
        """Take the motion from the source that a user chose, and return this drive."""
        recorded = ("odometry", "pose") * self.has_motion + ("gps",) * bool(self.fixes)
        check_motion(self.name, motion, recorded)
        self._by_gps = motion == "gps"
        self.has_motion &= motion != "camera"
        return self

    def events(self) -> Iterator[Event]:
        """Yield the calibration, and then each frame after its pose and fix."""
        if not (self.has_motion or self._by_gps):
            yield MotionFromCamera()
        if self.camera:
            yield self.camera
        gps = Motion("gps") if self._by_gps else None
        first, depth = next(filter(looks_like_image, self.files.values()), None), BitDepth()
        later = InOrder if first and is_deep(first) else partial
        for number in range(min(self.files), self._end):
            stamp, file = self.stamps[number], self.files.get(number)
            if stamp is None:
                yield Skipped(Gap.STAMP())
                continue
            if self.fixes and (fix := self.fixes[number]):
                yield Fix(stamp, *fix)
                yield from gps.take(Fix(stamp, *fix)) if gps else ()
            if self.poses and self.has_motion and not gps:
                pose = self.poses[number]
                yield Odometry(stamp, pose) if pose else Skipped(Gap.POSE())
            if file and looks_like_image(file):
                yield Frame(stamp, number, later(decode_file, file, depth))
            else:
                yield Skipped(Gap.FILE())


def image_size(files: dict[int, Path]) -> tuple[int, int]:
    """Return the width and height of the first frame that can be decoded."""
    for file in files.values():
        try:
            height, width = decode_file(file).shape[:2]
        except BadMessageError:
            continue
        return width, height
    raise FptvError(f"{next(iter(files.values())).parent}: none of the frames can be decoded")
