"""What KITTI's odometry and raw layouts share: numbered frames, and text files of numbers."""

import math
from pathlib import Path

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.pixels import decode_file
from fptv_ros.common.errors import BadMessageError, FptvError
from fptv_ros.common.files import read_text
from fptv_ros.common.limits import MAX_COORDINATE

from .base import IMAGE_SUFFIXES

KITTI_HEIGHT = 1.65  # metres from the road to the cameras
CAMERA_ORDER = (2, 0, 3, 1)  # left before right, colour before grey
MAX_STAMP = 2**31 * 10**9  # ROS stamps hold 32-bit seconds


def find_frames(drive: Path, pattern: str, wanted: str | None) -> tuple[int, dict[int, Path]]:
    """Return a camera's number and its files by frame. `pattern` gives each camera's folder."""
    cameras = {}
    for index in CAMERA_ORDER:
        if files := numbered_files(drive / pattern.format(index), IMAGE_SUFFIXES):
            cameras[pattern.format(index).split("/")[0]] = index, files
    if not cameras:
        raise FptvError(f"{drive}: no numbered PNG or JPEG frames in {pattern.format('N')}")
    if wanted and wanted not in cameras:
        raise FptvError(f"{drive}: no camera {wanted!r}; choose one of {', '.join(cameras)}")
    return cameras[wanted or next(iter(cameras))]


def numbered_files(folder: Path, suffixes: tuple[str, ...]) -> dict[int, Path]:
    """Return the files whose name is a number, in order."""
    paths = list(folder.iterdir()) if folder.is_dir() else []
    numbered = (p for p in paths if p.suffix.lower() in suffixes and p.stem.isdecimal())
    return dict(sorted((int(path.stem), path) for path in numbered))


def read_lines(path: Path) -> list[tuple[str, str]]:
    """Return each line, up to the last that holds anything, with its place for messages."""
    lines = read_text(path).rstrip().split("\n")
    return [(line.strip(), f"{path}:{number}") for number, line in enumerate(lines, 1)]


def parse_numbers(text: str, count: int, where: str) -> list[float]:
    """Return a line of exactly `count` finite numbers."""
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(
        math.isfinite(n) and abs(n) < 10 * MAX_COORDINATE for n in numbers
    ):
        raise FptvError(f"{where}: expected {count} finite number{'s' * (count > 1)}")
    return numbers


def checked_stamp(stamp: int, where: str) -> int:
    """Return a stamp that a ROS header can hold."""
    if not 0 <= stamp < MAX_STAMP:
        raise FptvError(f"{where}: the time is out of range")
    return stamp


def read_camera(path: Path, key: str, files: dict[int, Path]) -> tuple[Camera, float]:
    """Return a rectified camera, and how many metres left of camera 0 it sits."""
    for line, where in read_lines(path):
        name, _, values = line.partition(":")
        if name.strip() == key:
            p = parse_numbers(values.partition("#")[0], 12, where)
            try:
                return Camera(*image_size(files), p[0], p[5], p[2], p[6]), p[3] / p[0]
            except BadMessageError as error:
                raise FptvError(f"{where}: {error}") from error
    raise FptvError(f"{path}: no line for {key}")


def image_size(files: dict[int, Path]) -> tuple[int, int]:
    """Return the width and height of the first frame that can be decoded."""
    for file in files.values():
        try:
            height, width = decode_file(file).shape[:2]
        except BadMessageError:
            continue
        return width, height
    raise FptvError(f"{next(iter(files.values())).parent}: none of the frames can be decoded")
