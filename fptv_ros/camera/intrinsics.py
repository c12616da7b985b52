"""Decides which of a `camera_info`'s two calibrations describes the images, and at what size."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from fptv_ros.common.faults import Cause, Fault

from .lens import Camera

Size: TypeAlias = tuple[int, int]  # width and height
Pinhole: TypeAlias = tuple[float, float, float, float]  # fx, fy, cx, cy

# How far a principal point lies from the image's centre, as a share of its size:
OFF_CENTRE = 0.08  # more than lenses are, as a rule
FAR_OFF_CENTRE = 0.15
_RECTIFIED = re.compile(r"(?<![a-z])(rect(ified)?|undist(orted)?)(?![a-z])")


class Evidence(Cause):
    """Why the images are taken as rectified, or as raw."""

    SET = "{}, as set"
    ONLY = "{}, the only one given"
    SAME = "{}; the two agree"
    NAME = "{}, by the topics' names"
    CENTRE = "{}, as K is for an image of another size"
    USUAL = "{}, as nothing says that the images are rectified"


class CameraInfo(NamedTuple):
    """What the message says. `roi` is x, y, width and height, and zeros mean the whole image."""

    size: Size
    k: Pinhole
    p: Pinhole
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()
    tx: float = 0.0  # P's fourth entry
    binning: Size = (1, 1)
    roi: tuple[int, int, int, int] = (0, 0, 0, 0)

    @property
    def baseline(self) -> float:
        """How many metres left of its stereo pair's first camera this one is."""
        metres = self.tx / self.p[0] if self.p[0] >= 1 else 0.0
        return metres if abs(metres) < 2 else 0.0


def rectified_by_name(topic: str, others: Iterable[str]) -> bool | None:
    """Say what the graph shows: the topic is named as rectified, or one beside it is."""
    if _RECTIFIED.search(topic.lower()):
        return True
    folder = re.sub(r"/(compressed|ffmpeg|foxglove)$", "", topic).rpartition("/")[0] + "/"
    beside = (other.removeprefix(folder) for other in others if other.startswith(folder))
    return False if any(_RECTIFIED.search(name.split("/")[0]) for name in beside) else None


def choose_lens(
    info: CameraInfo, image: Size | None, *, setting: bool | None, named: bool | None
) -> tuple[Camera, Fault]:
    """Return the lens of images of a size, if that is known, and why. `setting` is the user's."""
    rectified, evidence = _decide(info, image, setting=setting, named=named)
    # A driver that gives no P rectifies to K.
    pinhole = fx, fy, cx, cy = info.p if rectified and info.p[0] >= 1 else info.k
    model, distortion = ("plumb_bob", ()) if rectified else _distortion(info)
    size, why = _size_of(info, pinhole, image), evidence("P" if rectified else "K and D")
    camera = Camera(*size, fx, fy, cx, cy, model, distortion)
    if size != info.size or size == image:  # Binning and cropping are in it already.
        return camera, why
    x, y, width, height = info.roi
    if width and height:
        camera = replace(camera, width=width, height=height, cx=cx - x, cy=cy - y)
    binned = camera.width // info.binning[0], camera.height // info.binning[1]
    if info.binning == (1, 1) or image == (camera.width, camera.height):
        return camera, why
    return camera.resized(*binned), why


def _decide(
    info: CameraInfo, image: Size | None, *, setting: bool | None, named: bool | None
) -> tuple[bool, Evidence]:
    has_k, has_p = (pinhole[0] >= 1 for pinhole in (info.k, info.p))
    if has_p and not has_k:
        return True, Evidence.ONLY
    if setting is not None:
        return setting, Evidence.SET
    if not has_p and not named:
        return False, Evidence.ONLY
    if info.k == info.p and not any(info.distortion) and _distortion(info)[0] == "plumb_bob":
        return False, Evidence.SAME
    if named is not None:
        return named, Evidence.NAME
    size = _size_of(info, info.p, image)
    misfits = _off_centre(info.k, size) > max(OFF_CENTRE, 2 * _off_centre(info.p, size))
    return misfits, Evidence.CENTRE if misfits else Evidence.USUAL


def _size_of(info: CameraInfo, pinhole: Pinhole, image: Size | None) -> Size:
    """Return the size that a matrix is for: the one given, unless it clearly fits another."""
    if not all(info.size):
        return image or info.size
    given = _off_centre(pinhole, info.size)
    binned = info.size[0] // info.binning[0], info.size[1] // info.binning[1]
    fits = (s for s in (image, binned) if s and _off_centre(pinhole, s) < OFF_CENTRE)
    return next(fits, info.size) if given > FAR_OFF_CENTRE and not any(info.roi) else info.size


def _off_centre(pinhole: Pinhole, size: Size) -> float:
    return math.hypot(pinhole[2] / size[0] - 0.5, pinhole[3] / size[1] - 0.5) if all(size) else 0.0


def _distortion(info: CameraInfo) -> tuple[str, tuple[float, ...]]:
    coefficients = info.distortion if any(info.distortion) else ()
    if info.model not in ("equidistant", "fisheye"):
        return (info.model or "plumb_bob") if coefficients else "plumb_bob", coefficients
    # An equidistant lens with no coefficients is still not a pinhole.
    return "equidistant", coefficients if any(coefficients[4:]) else (*coefficients, 0, 0, 0, 0)[:4]
