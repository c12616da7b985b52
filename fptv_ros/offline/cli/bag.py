"""Convert a KITTI drive, a video or a folder of images to a ROS 2 bag.

Examples:
  fptv bag kitti/sequences/09 bag09
  fptv bag kitti/sequences/09 bag09 --junctions 09.csv
  fptv bag dashcam.mp4 bag --camera-fov 100 --gps track.gpx

"""

import argparse
import logging
from pathlib import Path

from fptv_ros.common.errors import FptvError

from .drive_options import add_drive_options, add_fov_option, load_drive
from .options import describe_dropped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    parser.add_argument("drive", type=Path, metavar="DRIVE")
    parser.add_argument("out", type=Path, metavar="OUT", help="the new bag folder")
    parser.add_argument(
        "--junctions", type=Path, metavar="FILE", help="also announce these on /junction"
    )
    parser.add_argument(
        "--images", choices=("raw", "jpeg"), help="default: jpeg for a video, and else raw"
    )
    add_fov_option(parser)
    add_drive_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from fptv_ros.common.events import Announcement
    from fptv_ros.junctions.file import read_junctions
    from fptv_ros.offline.drives import VIDEO_SUFFIXES
    from fptv_ros.offline.drives.kitti import KITTI_HEIGHT
    from fptv_ros.offline.locating import locate
    from fptv_ros.offline.survey import Survey
    from fptv_ros.offline.writers.bag import write_drive

    from .progress import with_progress

    drive = load_drive(options.drive, options)
    if options.junctions and not drive.has_motion:
        raise FptvError(
            f"{options.drive}: has no poses to announce --junctions by; give --poses or --gps"
        )
    spots = locate(Survey(drive), read_junctions(options.junctions)) if options.junctions else {}
    centres = [Announcement(spot.stamp, spot.x, spot.y) for spot in spots.values()]
    is_video = options.drive.suffix.lower() in VIDEO_SUFFIXES  # Raw 1080p takes 11 GB a minute.
    jpeg = options.images == "jpeg" if options.images else is_video
    dropped = write_drive(options.out, with_progress(drive), KITTI_HEIGHT, centres, jpeg=jpeg)
    for line in describe_dropped(drive.name, dropped):
        logging.getLogger(__name__).warning("%s", line)
