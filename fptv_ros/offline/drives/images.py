"""A folder of images as a drive."""

import logging
import re
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from statistics import median

from fptv_ros.camera.lens import Camera
from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.common.limits import MAX_FRAME_RATE
from fptv_ros.motion.track import MAX_GAP

from .base import IMAGE_SUFFIXES, Selection
from .frame_list import FrameList, image_size
from .sidecars.choice import Sidecars
from .sidecars.gps import read_track
from .sidecars.poses import read_pose_file
from .sidecars.stamps import read_stamps
from .sidecars.times import parse_stamp

STAMP_FILES = ("times.txt", "timestamps.txt", "stamps.txt")
ASSUMED_RATE = 10.0  # hertz
MIN_PRESENT = 0.9  # of a run of numbered names, for the others to be frames that are missing
LAST_COUNT = 9999  # in the names that cameras give
_DECIMAL = re.compile(r"\d+\.\d+", re.ASCII)
_UNIX_TIME = re.compile(r"[12]\d{9}(\.\d+|\d{3}|\d{6}|\d{9})", re.ASCII)

log = logging.getLogger(__name__)


def read_images(path: Path, selection: Selection) -> FrameList:
    """Open a folder of PNG or JPEG files, in the order of the numbers in their names."""
    found = (p for p in path.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES)
    if not (images := sorted((p for p in found if not p.name.startswith(".")), key=_natural)):
        raise FptvError(f"{path}: holds no PNG or JPEG images")
    name, images = path.resolve().name, _unwrapped(images)
    files, given = _numbered(images), selection.sidecars.of(name)
    stamps = _recorded_stamps(path, images, given)
    if stamps is None:
        if not given.rate:
            log.warning("%s has no stamps, so 10 Hz is assumed; give --rate or --stamps", name)
        period = SECOND / (given.rate or ASSUMED_RATE)
        stamps = [round(number * period) for number in range(max(files) + 1)]
    elif len(stamps) == len(images):
        files = dict(enumerate(images))
    _check_pace(path, [stamp for stamp in stamps if stamp is not None])
    camera = Camera.from_fov(*image_size(files), selection.fov) if selection.fov else None
    return FrameList(name, camera, files, stamps, None).moved_by(selection.motion)


def _natural(path: Path) -> tuple[list[str | int | Decimal], str]:
    if _DECIMAL.fullmatch(path.stem):  # Its fraction is no whole number: .5 comes after .25.
        return ["", Decimal(path.stem)], path.name
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def _numbers(images: list[Path]) -> list[int]:
    """Return the last number in each name, or none unless they all rise."""
    numbers = [int(n[-1]) for image in images if (n := re.findall(r"\d+", image.stem))]
    is_run = len(numbers) == len(images) and all(a < b for a, b in pairwise(numbers))
    return numbers if is_run else []


def _unwrapped(images: list[Path]) -> list[Path]:
    """Put last the images from after a camera's counter went round, from 9999 to 0001."""
    numbers = _numbers(images)
    steps = [after - before for before, after in pairwise(numbers)]
    if steps and numbers[0] <= 1 and numbers[-1] == LAST_COUNT and max(steps) > LAST_COUNT / 2:
        first = steps.index(max(steps)) + 1
        return images[first:] + images[:first]
    return images


def _numbered(images: list[Path]) -> dict[int, Path]:
    """Return the images by index. One that is missing from a run keeps its number."""
    numbers = _numbers(images)
    if numbers and len(numbers) > MIN_PRESENT * (numbers[-1] - numbers[0]):
        return {number - numbers[0]: image for number, image in zip(numbers, images, strict=True)}
    return dict(enumerate(images))


def _recorded_stamps(path: Path, images: list[Path], given: Sidecars) -> list[int | None] | None:
    """Return the stamps from a file, the names, or poses or fixes that there is one each of."""
    if given.rate:
        return None
    if file := given.stamps or next((path / n for n in STAMP_FILES if (path / n).exists()), None):
        return read_stamps(file, images)
    if all(_UNIX_TIME.fullmatch(image.stem) for image in images):
        return [parse_stamp(image.stem, str(image)) for image in images]
    for series in (
        given.poses and read_pose_file(given.poses),
        given.gps and read_track(given.gps),
    ):
        if series and not series.by_frame:
            if len(series.rows) != len(images):
                raise FptvError(f"{path}: {series.path} goes by time; give --rate or --stamps")
            return [*sorted(series.rows)]
    return None


def _check_pace(path: Path, stamps: list[int]) -> None:
    steps = [after - before for before, after in pairwise(stamps)]
    if not steps:
        raise FptvError(f"{path}: a drive needs more than one image with a stamp")
    if not SECOND / MAX_FRAME_RATE - 1 <= (step := median(steps)) <= MAX_GAP:
        raise FptvError(
            f"{path}: its images are {step / SECOND:g} s apart; stamps must be in seconds and in "
            f"the images' order, at {SECOND / MAX_GAP:g} to {MAX_FRAME_RATE} Hz"
        )
