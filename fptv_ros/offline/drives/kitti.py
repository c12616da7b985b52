"""What KITTI's odometry and raw layouts share: numbered frames, and their calibration."""

from pathlib import Path

from fptv_ros.camera.lens import Camera
from fptv_ros.common.errors import BadMessageError, FptvError

from .base import IMAGE_SUFFIXES
from .frame_list import image_size
from .lines import parse_numbers, read_lines

KITTI_HEIGHT = 1.65  # metres from the road to the cameras
CAMERA_ORDER = (2, 0, 3, 1)  # left before right, colour before grey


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
