"""Print a junction file, with classes, from OpenStreetMap or from published labels.

Examples:
  fptv label --osm karlsruhe.osm.pbf 2011_09_30_drive_0033_sync > junctions.csv
  fptv label --osm map.osm --gps gps.csv
  fptv label --osm map.osm dashcam.mp4 --gps track.gpx
  fptv label --ballardini list.txt kitti/sequences/09

"""

import argparse
import sys
from pathlib import Path

from fptv_ros.common.errors import FptvError

from .drive_options import add_drive_options, add_fov_option, load_drive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    labels = parser.add_mutually_exclusive_group(required=True)
    labels.add_argument(
        "--osm", type=Path, metavar="MAP", help="an OpenStreetMap extract, in XML or PBF"
    )
    labels.add_argument(
        "--ballardini", type=Path, metavar="LIST", help="lines of `image path;class`"
    )
    parser.add_argument(
        "drive",
        nargs="?",
        type=Path,
        metavar="DRIVE",
        help="not needed with a --gps file that goes by frame",
    )
    add_fov_option(parser)
    add_drive_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from fptv_ros.junctions.entries import write_junctions
    from fptv_ros.offline.maps.ballardini import import_labels
    from fptv_ros.offline.maps.labelling import fixes_by_frame, label_drive, read_gps
    from fptv_ros.offline.survey import Survey

    if not options.drive:
        if options.ballardini or not options.gps:
            raise FptvError("--ballardini needs a DRIVE, and --osm needs a DRIVE or --gps")
        entries = label_drive(options.osm, *read_gps(options.gps))
    else:
        if options.gps and options.motion == "auto":  # No image then has to be decoded.
            options.motion = "gps"
        survey = Survey(load_drive(options.drive, options, needs_lens=False))
        if options.ballardini:
            entries = import_labels(options.ballardini, survey)
        elif len(survey.gps):
            entries = label_drive(options.osm, *fixes_by_frame(survey))
        else:
            raise FptvError(f"{options.drive}: has no GPS; use the raw drive, or --gps")
    write_junctions(sys.stdout, entries)
