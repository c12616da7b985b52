"""The options that say how a drive is read, and opening it by them."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fptv_ros.common.errors import FptvError
from fptv_ros.messages.inputs import CHOOSABLE, RECTIFIED
from fptv_ros.motion.names import MOTION_CHOICES

if TYPE_CHECKING:
    from fptv_ros.offline.drives.base import Recording

FILES = {
    "camera_info": "the lens, as the YAML that ROS's calibrator writes",
    "poses": "the camera's poses in metres, in TUM's or KITTI's format",
    "gps": "a track: GPX, or CSV with lat, lon and time or frame",
    "stamps": "for a folder of images: one time on each line",
}
NUMBERS = {
    "rate": ("HZ", "for a folder of images with no stamps"),
    "poses_offset": ("S", "how long after the first pose the first frame was taken"),
    "gps_offset": ("S", "how long after the first fix the first frame was taken"),
}


def add_drive_options(parser: argparse.ArgumentParser) -> None:
    """Add the choices among a drive's topics, how they are read, and the files beside it."""
    parser.add_argument(
        "--camera", metavar="NAME", help="a bag's image topic, or a KITTI image folder"
    )
    parser.add_argument(
        "--camera-rectified",
        choices=RECTIFIED,
        nargs="?",
        const="true",
        default="auto",
        help="whether the images are rectified, so that P describes them (default: auto)",
    )
    parser.add_argument(
        "--motion",
        choices=MOTION_CHOICES,
        default="auto",
        help="where motion comes from (default: the first of these that is there)",
    )
    for name, words in CHOOSABLE.items():
        parser.add_argument(f"--{name}", metavar="TOPIC", help=f"a bag's {words} topic")
    group = parser.add_argument_group(
        "beside a video or images", "A FILE may be a folder that has one named after each drive."
    )
    for name, text in FILES.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=text)
    for name, (unit, text) in NUMBERS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=float, metavar=unit, help=text)


def add_fov_option(parser: argparse.ArgumentParser) -> None:
    """Add the field of view, for a command that takes none of the camera's other settings."""
    parser.add_argument(
        "--camera-fov",
        type=float,
        metavar="DEG",
        help="horizontal; for a drive with no calibration",
    )


def refuse_shared_files(paths: Sequence[Path], options: argparse.Namespace) -> None:
    """Refuse one drive's poses, track or stamps for several drives."""
    for name in ("poses", "gps", "stamps"):
        if len(paths) > 1 and (file := getattr(options, name)) and not file.is_dir():
            raise FptvError(
                f"{file}: for several drives, give --{name} a folder with a file named after each"
            )


def load_drive(
    path: Path, options: argparse.Namespace, *, colour: bool = True, needs_lens: bool = True
) -> "Recording":
    """Open a drive, with the choices that `add_drive_options` offers."""
    from fptv_ros.offline.drives import open_drive

    drive = open_drive(
        path,
        options.camera,
        motion=options.motion,
        rectified=RECTIFIED[options.camera_rectified],
        fov=options.camera_fov,
        colour=colour,
        **{name: getattr(options, name) for name in (*CHOOSABLE, *FILES, *NUMBERS)},
    )
    if needs_lens and not drive.has_lens:
        raise FptvError(
            f"{path}: the camera's field of view is not known; give --camera-fov DEG, measured "
            "from side to side, or --camera-info YAML"
        )
    return drive
