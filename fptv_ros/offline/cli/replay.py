"""Classify the junctions of recorded drives.

Examples:
  fptv replay dashcam.mp4 --camera-fov 100 --report out.html
  fptv replay kitti/sequences/09
  fptv replay my_bag --video debug.mp4
  fptv replay kitti/sequences/09 --junctions 09.csv --json

"""

import argparse
from pathlib import Path

from .options import add_pipeline_options, positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    parser.add_argument(
        "drives",
        nargs="+",
        type=Path,
        metavar="DRIVE",
        help="a video, a folder of images, a KITTI folder or a bag",
    )
    parser.add_argument(
        "--junctions",
        type=Path,
        metavar="FILE",
        help="a junction file, a street map, or a folder of DRIVE_NAME.csv (default: detect them)",
    )
    add_pipeline_options(parser)
    parser.add_argument(
        "--jobs", type=positive(int), help="drives to run at once (default: one for each core)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each result")
    parser.add_argument(
        "--horizon", action="store_true", help="with --json, also the junctions ahead at each frame"
    )
    parser.add_argument(
        "--report", type=Path, metavar="HTML", help="write a page with a card for each junction"
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write the results as a table")
    parser.add_argument(
        "--geojson", type=Path, metavar="FILE", help="write them as GeoJSON; needs GPS"
    )
    parser.add_argument(
        "--bag", type=Path, metavar="DIR", help="write them as a bag; one drive only"
    )
    parser.add_argument(
        "--video", type=Path, metavar="MP4", help="write the debug view; one drive only"
    )


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from .replay_run import replay_drives

    replay_drives(options)
