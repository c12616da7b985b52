"""Recorded drives, each read as a stream of the core's events."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.errors import FptvError
from fptv_ros.messages.inputs import CHOOSABLE

from .base import IMAGE_SUFFIXES, Recording, Selection
from .kitti_odometry import read_odometry_sequence
from .kitti_raw import read_raw_drive
from .sidecars.choice import Sidecars

BAG_SUFFIXES = (".bag", ".db3", ".mcap", ".zstd")
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".lrv"),
    *(".mkv", ".webm", ".avi", ".flv", ".ts", ".mts", ".m2ts", ".h264"),
)


class Reader(NamedTuple):
    """A kind of drive. It is recognised by any of `marks` in a folder, or by a file's suffix."""

    kind: str
    marks: tuple[str, ...]
    suffixes: tuple[str, ...]
    read: Callable[[Path, Selection], Recording]


def _read_bag(path: Path, selection: Selection) -> Recording:
    from .bag import BagDrive  # noqa: PLC0415 (rosbags is slow to import)

    if selection.sidecars.motions:
        raise FptvError(f"{path}: a bag's poses and GPS come from its topics, not from files")
    return BagDrive(path, selection)


def _read_video(path: Path, selection: Selection) -> Recording:
    from .video import VideoDrive  # noqa: PLC0415 (so is PyAV)

    return VideoDrive(path, selection)


def _read_images(path: Path, selection: Selection) -> Recording:
    from .images import read_images  # noqa: PLC0415 (and so is gpxpy)

    return read_images(path, selection)


def _any_case(text: str) -> str:
    return "".join(f"[{letter}{letter.upper()}]" for letter in text)


READERS = (
    Reader(
        "a KITTI raw drive (oxts/)",
        ("oxts",),
        (),
        lambda path, chosen: read_raw_drive(path, chosen.camera).moved_by(chosen.motion),
    ),
    Reader(
        "a KITTI sequence (image_N/)",
        ("image_[0-3]",),
        (),
        lambda path, chosen: read_odometry_sequence(path, chosen.camera).moved_by(chosen.motion),
    ),
    Reader("a bag", ("metadata.yaml", *(f"*{s}" for s in BAG_SUFFIXES)), BAG_SUFFIXES, _read_bag),
    Reader(f"a video ({' '.join(VIDEO_SUFFIXES)})", (), VIDEO_SUFFIXES, _read_video),
    Reader(
        "a folder of images", tuple(f"*{_any_case(s)}" for s in IMAGE_SUFFIXES), (), _read_images
    ),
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
    camera_info: str | Path | None = None,
    poses: str | Path | None = None,
    gps: str | Path | None = None,
    stamps: str | Path | None = None,
    rate: float | None = None,
    poses_offset: float | None = None,
    gps_offset: float | None = None,
    **topics: str | None,
) -> Recording:
    """Open a video, a folder of images, a KITTI sequence or raw drive, or a ROS 1 or ROS 2 bag.

    `camera` picks a bag's image topic or a KITTI image folder. `odometry`, `pose`, `twist`, `imu`
    and `fix` pick a bag's topics. `motion` and `rectified` are as the node's parameters.
    Without `colour`, frames may be grey. The rest are as the command's options.
    """
    if unknown := set(topics) - set(CHOOSABLE):
        raise TypeError(f"open_drive() got an unexpected keyword argument {unknown.pop()!r}")
    chosen = {name: topic for name, topic in {"odometry": odometry, **topics}.items() if topic}
    lens, places, track, times = (Path(f) if f else None for f in (camera_info, poses, gps, stamps))
    given = Sidecars(lens, places, track, times, rate, poses_offset, gps_offset)
    selection = Selection(
        camera, chosen, motion, rectified, CameraSettings(fov=fov).fov, colour, given
    )
    reader = _reader_for(path := Path(path))
    if (stamps or rate) and reader.read is not _read_images:
        raise FptvError(f"{path}: has its own stamps; --stamps and --rate are for loose images")
    if not (lens or given.motions):
        return reader.read(path, selection)
    from .accompanied import AccompaniedDrive  # noqa: PLC0415

    own = replace(selection, motion="auto") if motion in given.motions else selection
    return AccompaniedDrive(reader.read(path, own), selection)


def _reader_for(path: Path) -> Reader:
    if not path.exists():
        raise FptvError(f"{path}: no such file or folder")
    for reader in READERS:
        is_named = path.suffix.lower() in reader.suffixes
        if is_named or any(any(path.glob(mark)) for mark in reader.marks):
            return reader
    kinds = " or ".join(reader.kind for reader in READERS)
    raise FptvError(f"{path}: not a drive; expected {kinds}")
