"""Options and output that several commands share."""

import argparse
import math
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.errors import FptvError
from fptv_ros.inference.runtimes import RUNTIMES
from fptv_ros.junctions.windows import Windows

from .drive_options import add_drive_options, load_drive, refuse_shared_files

if TYPE_CHECKING:
    from fptv_ros.common.dropped import DroppedInput
    from fptv_ros.offline.evaluation.dataset import LabelledDrive
    from fptv_ros.offline.library import Pipeline


def positive(kind: Callable[[str], float]) -> Callable[[str], Any]:
    """Return an argument type that takes finite numbers above zero."""

    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a positive number")
        return value

    return number


def add_runtime_options(parser: argparse.ArgumentParser) -> None:
    """Add what runs the networks."""
    parser.add_argument("--runtime", choices=RUNTIMES, default="auto")
    parser.add_argument(
        "--threads", type=positive(int), default=1, help="for each drive (default: 1)"
    )


def add_pipeline_options(parser: argparse.ArgumentParser) -> None:
    """Add the model, the windows and the camera's mount."""
    parser.add_argument(
        "--model", default="roadmap", metavar="NAME_OR_DIR", help="default: roadmap"
    )
    parser.add_argument(
        "--windows",
        type=float,
        nargs=4,
        metavar=("L1", "L2", "L3", "L4"),
        help="in metres (default: the model's)",
    )
    for entry in fields(CameraSettings):
        parser.add_argument(
            f"--camera-{entry.name}",
            type=float,
            metavar=entry.metadata["unit"].upper(),
            help=entry.metadata["text"],
        )
    add_drive_options(parser)
    add_runtime_options(parser)


def add_dataset_options(parser: argparse.ArgumentParser) -> None:
    """Add labelled drives, and how training uses them."""
    parser.add_argument("drives", nargs="*", type=Path, metavar="DRIVE")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a data folder, laid out as in docs/training.md"
    )
    parser.add_argument(
        "--junctions",
        type=Path,
        metavar="PATH",
        help="a junction file, or a folder of DRIVE_NAME.csv",
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("fptv-work"),
        metavar="DIR",
        help="cached features and checkpoints (default: fptv-work)",
    )
    parser.add_argument(
        "--effort",
        type=positive(float),
        default=1.0,
        help="scales the length of training (default: 1)",
    )


def camera_settings(options: argparse.Namespace) -> CameraSettings:
    """Return what the options say of the camera."""
    return CameraSettings(
        **{e.name: getattr(options, f"camera_{e.name}") for e in fields(CameraSettings)}
    )


def load_pipeline(options: argparse.Namespace) -> "Pipeline":
    """Load the model that the options name."""
    from fptv_ros.offline.library import Pipeline

    windows = Windows(*options.windows) if options.windows else None
    return Pipeline(
        options.model,
        camera=camera_settings(options),
        windows=windows,
        runtime=options.runtime,
        threads=options.threads,
    )


def load_dataset(options: argparse.Namespace, *, trains_paper: bool) -> list["LabelledDrive"]:
    """Open the labelled drives that the options name."""
    from fptv_ros.inference.model import load_model
    from fptv_ros.offline.evaluation.dataset import drives_in, load_labelled

    paths = options.drives or (drives_in(options.data) if options.data else [])
    junctions = options.junctions or (options.data and options.data / "junctions")
    if options.data and not paths:
        raise FptvError(f"{options.data}: no drives in kitti_odometry/sequences or kitti_raw")
    if not paths or not junctions:
        raise FptvError("give drives and --junctions, or --data")
    refuse_shared_files(paths, options)
    colour = trains_paper or load_model(options.model).needs_colour
    drives = [load_drive(path, options, colour=colour) for path in paths]
    return load_labelled(drives, junctions, camera_settings(options))


def describe_dropped(name: str, dropped: "DroppedInput") -> list[str]:
    """Return a line for each cause of skipped input."""
    return [f"{name}: skipped {count}: {cause}" for cause, count in dropped.counts.most_common()]


def discard_printing() -> None:
    """Send standard output nowhere, because its reader has gone."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a titled table."""
    from tabulate import tabulate

    print(f"{title}\n{tabulate(rows, header, disable_numparse=True)}\n")
