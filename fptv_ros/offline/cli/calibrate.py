"""Estimate the camera's mount from a drive, and print it as a parameter file.

Examples:
  fptv calibrate my_bag > my_car.yaml
  fptv calibrate kitti/sequences/09 --json

"""

import argparse
import json
from pathlib import Path

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.errors import FptvError

from .drive_options import add_drive_options, add_fov_option, load_drive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    parser.add_argument("drive", type=Path, metavar="DRIVE")
    parser.add_argument("--json", action="store_true", help="print one object instead")
    add_fov_option(parser)
    add_drive_options(parser)


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from fptv_ros.offline.calibrating import measure_mount, parameter_file
    from fptv_ros.pipeline import Assembly

    from .progress import with_progress

    assembly = Assembly(camera=CameraSettings(fov=options.camera_fov), runtime="onnxruntime")
    drive = load_drive(options.drive, options, colour=False)
    values, fault = measure_mount(assembly.classifier(source="topic"), with_progress(drive))
    print(json.dumps(values) if options.json else parameter_file(values))
    if fault:
        raise FptvError(f"{drive.name}: {fault}")
