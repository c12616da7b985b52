"""Write a simulated drive with its junctions, as a KITTI sequence or as a video.

Examples:
  fptv simulate drive --seed 3
  fptv replay drive --junctions drive/junctions.csv
  fptv simulate dashcam.mp4
  fptv simulate wide.mp4 --size 1920 1080 --camera-fov 120 --barrel 0.5

"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import new_output
from fptv_ros.common.limits import MAX_FRAME_RATE, MIN_IMAGE_SIDE

from .options import positive

if TYPE_CHECKING:
    from fptv_ros.offline.sim.drive import SimulatedDrive

MAX_PLACES = 50
MAX_SIDE = 4096  # pixels


class _Look(NamedTuple):
    size: tuple[int, int]
    fov: float
    rate: float


SEQUENCE, VIDEO = _Look((640, 224), 82.0, 10.0), _Look((960, 540), 100.0, 30.0)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command."""
    parser.add_argument("out", type=Path, metavar="OUT", help="the new folder, or NAME.mp4")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--places", type=positive(int), default=7, help="each seven hold every class (default: 7)"
    )
    usual = "(default: {}, or {} for a video)".format
    sizes = ("{} {}".format(*look.size) for look in (SEQUENCE, VIDEO))
    parser.add_argument("--size", type=int, nargs=2, metavar=("W", "H"), help=usual(*sizes))
    parser.add_argument(
        "--rate", type=positive(float), metavar="HZ", help=usual(SEQUENCE.rate, VIDEO.rate)
    )
    parser.add_argument(
        "--camera-fov", type=float, metavar="DEG", help=usual(SEQUENCE.fov, VIDEO.fov)
    )
    parser.add_argument("--camera-height", type=float, metavar="M", help="(default: 1.65)")
    parser.add_argument(
        "--barrel",
        type=float,
        default=0.0,
        metavar="SHARE",
        help="a video's distortion, from a pinhole at 0 to a fisheye at 1 (default: 0)",
    )


def run(options: argparse.Namespace) -> None:
    """Run the command."""
    from fptv_ros.offline.drives import VIDEO_SUFFIXES
    from fptv_ros.offline.writers.kitti import write_odometry_sequence

    from .progress import with_progress

    if options.out.suffix.lower() in VIDEO_SUFFIXES:
        _write_video(options.out, _simulate(options, VIDEO))
        return
    if options.barrel:
        raise FptvError("--barrel needs a video, as a KITTI sequence is rectified")
    drive = _simulate(options, SEQUENCE)
    with new_output(options.out) as folder:
        write_odometry_sequence(folder, with_progress(drive))
        _write_junctions(folder / "junctions.csv", drive)


def _simulate(options: argparse.Namespace, usual: _Look) -> "SimulatedDrive":
    import numpy as np

    from fptv_ros.camera.barrel import barrel_lens
    from fptv_ros.camera.mount import Mount
    from fptv_ros.camera.settings import CameraSettings
    from fptv_ros.junctions.exits import CLASSES
    from fptv_ros.offline.sim.drive import SimulatedDrive

    (width, height), rate = options.size or usual.size, options.rate or usual.rate
    given = CameraSettings(height=options.camera_height, fov=options.camera_fov)
    if options.seed < 0 or options.places > MAX_PLACES:
        raise FptvError(f"--seed must be 0 or more, and --places at most {MAX_PLACES}")
    if any(side % 2 or not MIN_IMAGE_SIDE <= side <= MAX_SIDE for side in (width, height)):
        raise FptvError(f"--size takes even numbers from {MIN_IMAGE_SIDE} to {MAX_SIDE}")
    if not (1 <= rate <= MAX_FRAME_RATE and 0 <= options.barrel <= 1):
        raise FptvError(f"--rate must be from 1 to {MAX_FRAME_RATE}, and --barrel from 0 to 1")
    order = np.random.default_rng(options.seed).permutation(len(CLASSES))
    return SimulatedDrive(
        options.seed,
        [CLASSES[index] for index in np.resize(order, options.places)],
        barrel_lens(width, height, given.fov or usual.fov, options.barrel),
        Mount(given.height) if given.height else Mount(),
        rate=rate,
    )


def _write_video(out: Path, drive: "SimulatedDrive") -> None:
    from fptv_ros.common.events import Frame, Odometry
    from fptv_ros.offline.writers.sidecars import write_camera_info, write_tum
    from fptv_ros.offline.writers.video import video_writer

    from .progress import with_progress

    with ExitStack() as stack:
        video, junctions, poses, lens = (
            stack.enter_context(new_output(out.with_suffix(suffix)))
            for suffix in (out.suffix, ".csv", ".tum", ".yaml")
        )
        with video_writer(video, (drive.camera.width, drive.camera.height), drive.rate) as add:
            for event in with_progress(drive):
                if isinstance(event, Frame) and event.load:
                    add(event.load())
        _write_junctions(junctions, drive)
        write_tum(poses, (event for event in drive.events() if isinstance(event, Odometry)))
        write_camera_info(lens, drive.camera)


def _write_junctions(path: Path, drive: "SimulatedDrive") -> None:
    from fptv_ros.junctions.entries import write_junctions

    with path.open("w") as stream:
        write_junctions(stream, drive.entries())
