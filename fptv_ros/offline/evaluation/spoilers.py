"""Ways to spoil a drive: each changes its images, its lens or its poses in one way."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera, to_grey
from fptv_ros.camera.mount import USUAL_HEIGHT, Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import Frame, Odometry
from fptv_ros.common.geometry import Pose
from fptv_ros.offline.drives.base import Drive
from fptv_ros.offline.sim.projection import blotches
from fptv_ros.pipeline import Event

Paint = Callable[[Array, Camera, int], Array]  # takes grey pixels, their lens and their number


@dataclass(frozen=True)
class Spoiler:
    """`every` keeps one frame in that many, and `slower` stretches time."""

    paint: Paint | None = None
    lens: Callable[[Camera], Camera] | None = None
    pose: Callable[[Pose], Pose] | None = None
    every: int = 1
    slower: float = 1.0


class SpoiltDrive:
    """A drive with one thing wrong."""

    def __init__(self, drive: Drive, spoiler: Spoiler) -> None:
        self.name, self.frame_count = drive.name, drive.frame_count
        self._drive, self._spoiler = drive, spoiler

    def events(self) -> Iterator[Event]:
        """Yield the changed events."""
        spoiler, camera, start = self._spoiler, None, None
        for event in self._drive.events():
            if isinstance(event, Camera):
                camera = event
                yield spoiler.lens(event) if spoiler.lens else event
            elif isinstance(event, Frame | Odometry):
                start = event.stamp if start is None else start
                timed = event._replace(stamp=start + round((event.stamp - start) * spoiler.slower))
                if isinstance(timed, Odometry):
                    yield timed._replace(pose=spoiler.pose(timed.pose)) if spoiler.pose else timed
                elif timed.number % spoiler.every == 0:
                    yield self._painted(timed, camera)
            else:
                yield event

    def _painted(self, frame: Frame, camera: Camera | None) -> Frame:
        paint, load = self._spoiler.paint, frame.load
        if not (paint and load and camera):
            return frame

        def painted() -> Array:
            pixels = paint(to_grey(load()).copy(), camera, frame.number)
            return np.asarray(np.clip(pixels, 0, 255), np.uint8)

        return frame._replace(load=painted)


def _grain(image: Array, number: int, sigma: float) -> Array:
    return sigma * np.random.default_rng(number).standard_normal(image.shape, np.float32)


def _ranges(camera: Camera) -> Array:
    return np.minimum(camera.row_ranges(USUAL_HEIGHT), 80).astype(np.float32)[:, None]


def lit(share: float, headlamps: float = 0.0) -> Paint:
    """Dim the light to a share, with a sensor's noise, and add a beam on the road ahead."""

    def paint(image: Array, camera: Camera, number: int) -> Array:
        aside = (np.arange(camera.width, dtype=np.float32) - camera.cx) / camera.fx
        beam = np.exp(-8 * aside**2) * np.minimum(1, 200 / _ranges(camera) ** 2)
        return np.asarray(8 + image * (share + headlamps * beam) + _grain(image, number, 3.5))

    return paint


def fog(visibility: float) -> Paint:
    """Veil the scene, so that 5% of the contrast is left at some metres."""

    def paint(image: Array, camera: Camera, number: int) -> Array:
        left = 0.05 ** (_ranges(camera) / visibility)
        return np.asarray(185 + left * (image - np.float32(185)) + _grain(image, number, 1.5))

    return paint


def defocus(degrees: float) -> Paint:
    """Blur by an angle."""

    def paint(image: Array, camera: Camera, _: int) -> Array:
        width = 2 * round(math.sqrt(1.5) * math.radians(degrees) * camera.fx) + 1
        return cv2.blur(cv2.blur(image, (width, width)), (width, width))

    return paint


def cover(left: float, right: float, top: float, bottom: float = 1.0) -> Paint:
    """Hide a rectangle, given in shares of the image."""

    def paint(image: Array, camera: Camera, _: int) -> Array:
        rows, columns = (
            camera.height * np.array([top, bottom]),
            camera.width * np.array([left, right]),
        )
        image[slice(*rows.astype(int)), slice(*columns.astype(int))] = 38
        return image

    return paint


def glossy_bonnet(image: Array, camera: Camera, _: int) -> Array:
    """Add a curved bonnet that mirrors the scene."""
    rows, columns = np.ogrid[: camera.height, : camera.width]
    below = rows / camera.height > 0.8 + 0.6 * (columns / camera.width - 0.5) ** 2
    return np.where(below, 25 + cv2.blur(image[::-1], (11, 5)) // 2, image)


def rain(image: Array, camera: Camera, number: int) -> Array:
    """Add drops on the glass, which a wiper clears every twelve frames."""
    drops = blotches(np.random.default_rng(number // 12), image.shape[:2], camera.fx / 25) > 0.8
    return np.where(drops, cv2.blur(image[::-1], (21, 21)), image)


def reflection(image: Array, camera: Camera, _: int) -> Array:
    """Add the dashboard's ghost in the windscreen."""
    ghost = blotches(np.random.default_rng(0), image.shape[:2], camera.fx / 7)
    return np.asarray(0.7 * image + 60 + 22 * ghost)


def turned(pitch: float = 0.0, yaw: float = 0.0, roll: float = 0.0, after: int = 0) -> Paint:
    """Turn the camera by some degrees, from a frame on."""
    mount = Mount(USUAL_HEIGHT, *np.radians([pitch, yaw, roll]).tolist())

    def paint(image: Array, camera: Camera, number: int) -> Array:
        tables = camera.lookup(camera, mount.to_level.T)
        return cv2.remap(image, *tables, cv2.INTER_LINEAR) if number >= after else image

    return paint


def flipped(code: int) -> Paint:
    """Flip as `cv2.flip` does."""
    return lambda image, *_: cv2.flip(image, code)


def scaled(factor: float) -> Callable[[Pose], Pose]:
    """Scale the poses, which makes the camera, and the streets, that much larger."""
    return lambda pose: pose._replace(x=pose.x * factor, y=pose.y * factor, z=pose.z * factor)


def _shrunk(camera: Camera, factor: float) -> Camera:
    small = camera.resized(round(camera.width * factor), round(camera.height * factor))
    return replace(small, width=camera.width, height=camera.height)


SPOILERS = {
    "none": Spoiler(),
    "dusk": Spoiler(lit(0.25)),
    "rain": Spoiler(rain),
    "reflection": Spoiler(reflection),
    "every third frame, at 1.6 Hz": Spoiler(every=3, slower=2.0),
    "matt bonnet, 15%": Spoiler(cover(0, 1, 0.85)),
    "matt bonnet, 30%": Spoiler(cover(0, 1, 0.7)),
    "glossy bonnet, 20%": Spoiler(glossy_bonnet),
    "roll 5 deg": Spoiler(turned(roll=5)),
    "yaw 20 deg": Spoiler(turned(yaw=20)),
    "knocked 3 deg at frame 150": Spoiler(turned(pitch=3, after=150)),
    "all 1.5 times as large": Spoiler(pose=scaled(1.5)),
    "all 0.3 times as large": Spoiler(pose=scaled(0.3)),
    "night": Spoiler(lit(0.06, 0.7)),
    "fog, 40 m": Spoiler(fog(40)),
    "blur, 1.3 deg": Spoiler(defocus(1.3)),
    "lens cap": Spoiler(lit(0)),
    "left half covered": Spoiler(cover(0, 0.5, 0)),
    "a truck close ahead": Spoiler(cover(0.25, 0.75, 0)),
    "upside down": Spoiler(flipped(-1)),
    "mirrored": Spoiler(flipped(1)),
    "odometry with y right": Spoiler(pose=lambda p: Pose(p.x, -p.y, -p.yaw, -p.z, -p.pitch)),
    "calibration for half the size": Spoiler(lens=partial(_shrunk, factor=0.5)),
}
