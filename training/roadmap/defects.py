"""What the segmenter would say of a simulated world, with the faults that it shows on real ones."""

import math

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose
from fptv_ros.offline.sim.layout import wander
from fptv_ros.offline.sim.parts import Box, Solid
from fptv_ros.offline.sim.projection import Projection, blotches
from fptv_ros.offline.sim.world import World
from fptv_ros.road.scheme import REFERENCE_HEIGHT

from .beliefs import Beliefs
from .terrain import banked, bent

REACH, HARD_REACH = 42.0, 70.0  # metres, within which things hide the ground
SAG = 1 / 1300  # the usual change of slope for each metre ahead, on hard roads
OCCLUDER = np.array([0, 0, 255])
BANKS = -0.12, 0.2  # the steepest slopes beside a road


class FaultyEye:
    """Masks for a run of frames, of a world that is to seem `scale` times as large.

    `severity` is about 0.1 for a clean view and 1 for a hard one.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        world: World,
        mask: Camera,
        frames: int,
        *,
        severity: float,
        scale: float,
    ) -> None:
        self._rng, self._world = rng, world
        self._reach = (HARD_REACH if world.is_hard else REACH) / scale
        self._shape = mask.height, mask.width
        self._canvas = mask.resized(2 * mask.width, 2 * mask.height)
        is_smooth = world.may_have(0.5)  # A small network draws few thin things.
        self._beliefs = Beliefs(rng, world, severity, 0.6 if is_smooth else 1.0)
        # Slopes, camber and a wrong mount all act like a camera that has moved on its bracket.
        self._pitch = math.radians(0.5) * severity * (wander(rng, frames, 6.0) + rng.normal(0, 0.4))
        self._roll = math.radians(1.2) * severity * (wander(rng, frames, 9.0) + rng.normal(0, 0.5))
        self._height = REFERENCE_HEIGHT / scale * math.exp(rng.normal(0, 0.07 * severity))
        # A high camera sees over what hides the ground from a low one.
        self._stretch = np.array([*[1] * 6, math.exp(rng.normal(0, 0.2)) / scale])
        self._blur = rng.uniform(0.35, 0.7 + 0.9 * severity) * np.array(
            [1.0, rng.uniform(0.8, 1.2)]
        )
        self._sharpness, self._flicker = rng.uniform(1.0, 1.6), severity * rng.uniform(0.2, 1.1)
        self._noise = np.zeros(self._shape, np.float32)
        rows, columns = np.ogrid[: mask.height, : mask.width]
        # Far away and towards the image's sides, road is thin, and is either missed or imagined.
        far, aside = (
            np.clip(1.3 - (rows - mask.cy) / mask.fy * 10, 0, 1),
            np.abs(columns / mask.cx - 1),
        )
        self._doubt = (rng.uniform(-1.2, 1.8) * severity * far * (0.3 + aside)).astype(np.float32)
        self._lead = rng.uniform(6, 14) if rng.random() < 0.12 else None  # frames ahead
        self._sag = SAG * severity * wander(rng, frames, 7.0)
        if world.may_have(0.15):
            self._sag *= rng.uniform(1, 2) / severity
        if is_smooth:
            self._blur, self._sharpness = rng.uniform((0.5, 0.7), (1.2, 1.7)), rng.uniform(1.1, 1.9)
            self._flicker *= 0.6
        self._banks: Array | None = None
        if world.may_have(0.5):
            sides = np.column_stack([wander(rng, frames, 9.0), wander(rng, frames, 9.0)])
            self._banks = np.clip(rng.uniform(0.02, 0.07) * sides, *BANKS)
            self._verge = rng.uniform(3, 6) / REFERENCE_HEIGHT

    def mask(self, poses: list[Pose], index: int) -> Array:
        """Return road, other-ground and occluder probabilities for one pose of the run."""
        mount = Mount(self._height, self._pitch[index], 0.0, self._roll[index])
        projection = Projection(self._canvas, mount, poses[index])
        image = projection.ground(self._beliefs.tile, self._beliefs.ground, OCCLUDER)
        boxes = self._world.boxes
        if self._lead and index + self._lead < len(poses):
            boxes = np.vstack(
                [boxes, Box(Solid.CAR, *poses[int(index + self._lead)][:3], 4.3, 1.8, 1.5)]
            )
        faces = projection.faces(boxes * self._stretch, self._reach)
        for quad in np.rint(faces.quads).astype(np.int32):
            cv2.fillConvexPoly(image, quad, (0, 0, 255))
        if self._banks is not None:
            image = banked(image, self._canvas, self._verge, self._banks[index])
        image = bent(image, self._canvas, self._height, self._sag[index])
        small = cv2.resize(image, self._shape[::-1], interpolation=cv2.INTER_AREA)
        across, down = self._blur
        blurred = cv2.GaussianBlur(small.astype(np.float32), (7, 7), across, sigmaY=down)
        odds = (blurred + 0.7) ** np.float32(self._sharpness)
        self._noise = 0.75 * self._noise + 0.66 * blotches(self._rng, self._shape, 8)
        odds[..., 0] *= np.exp(self._flicker * self._noise - self._doubt)
        return np.asarray(odds / cv2.transform(odds, np.ones((3, 3))))
