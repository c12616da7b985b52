"""Recorded drives, each read as a stream of the core's events."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fptv_ros.common.errors import FptvError
from fptv_ros.messages.inputs import CHOOSABLE

from .base import Recording, Selection
from .kitti_odometry import read_odometry_sequence
from .kitti_raw import read_raw_drive

BAG_SUFFIXES = (".bag", ".db3", ".mcap", ".zstd")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts")


class Reader(NamedTuple):
    """A kind of drive. It is recognised by any of `marks` in a folder, or by a file's suffix."""

    kind: str
    marks: tuple[str, ...]
    suffixes: tuple[str, ...]
    read: Callable[[Path, Selection], Recording]


def _read_bag(path: Path, selection: Selection) -> Recording:
    from .bag import BagDrive  # noqa: PLC0415 (rosbags is slow to import)

    return BagDrive(path, selection)


def _read_video(path: Path, selection: Selection) -> Recording:
    from .video import VideoDrive  # noqa: PLC0415 (so is PyAV)

    return VideoDrive(path, selection)


READERS = (
    Reader(
        "a KITTI raw drive (oxts/)",
        ("oxts",),
        (),
        lambda path, chosen: read_raw_drive(path, chosen.camera).moved_by(chosen.motion),
    ),
    Reader(
        "a KITTI sequence (times.txt)",
        ("times.txt", "calib.txt"),
        (),
        lambda path, chosen: read_odometry_sequence(path, chosen.camera).moved_by(chosen.motion),
    ),
    Reader("a bag", ("metadata.yaml", *(f"*{s}" for s in BAG_SUFFIXES)), BAG_SUFFIXES, _read_bag),
    Reader("a video", (), VIDEO_SUFFIXES, _read_video),
)


def open_drive(
    path: str | Path,
    camera: str | None = None,
    odometry: str | None = None,
    *,
    motion: str = "auto",
    rectified: bool | None = None,
    fov: float | None = None,
    colour: bool = True,
    **topics: str | None,
) -> Recording:
    """Open a KITTI odometry sequence, a KITTI raw drive, a ROS 1 or ROS 2 bag, or a video.

    `camera` picks a bag's image topic or a KITTI image folder. `odometry`, `pose`, `twist`, `imu`
    and `fix` pick a bag's topics. `motion` and `rectified` are as the node's parameters.
    `fov` is a video's field of view in degrees, and without `colour` its frames are grey.
    """
    if unknown := set(topics) - set(CHOOSABLE):
        raise TypeError(f"open_drive() got an unexpected keyword argument {unknown.pop()!r}")
    path = Path(path)
    if not path.exists():
        raise FptvError(f"{path}: no such file or folder")
    chosen = {name: topic for name, topic in {"odometry": odometry, **topics}.items() if topic}
    for reader in READERS:
        if path.suffix.lower() in reader.suffixes or any(
            any(path.glob(mark)) for mark in reader.marks
        ):
            return reader.read(path, Selection(camera, chosen, motion, rectified, fov, colour))
    raise FptvError(f"{path}: not a drive; expected {' or '.join(r.kind for r in READERS)}")
