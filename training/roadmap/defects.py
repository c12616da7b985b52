"""What the segmenter would say of a simulated world, with the faults that it shows on real ones."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import Pose
from fptv_ros.junctions.exits import Exits
from fptv_ros.offline.sim.layout import Road, wander
from fptv_ros.offline.sim.parts import Box, Solid, Stroke, Surface
from fptv_ros.offline.sim.projection import Projection, Tile, blotches
from fptv_ros.offline.sim.world import World
from fptv_ros.road.scheme import REFERENCE_HEIGHT

SCALE = 3.0  # pixels per metre
REACH = 42.0  # metres
SAG = 1 / 1300  # the usual change of slope for each metre ahead, on hard roads
OCCLUDER = np.array([0, 0, 255])
# How sure the segmenter is that a surface is road: logits, and how often each occurs.
BELIEFS = {
    Surface.YARD: ((-3.5, -0.7, 1.8), (0.62, 0.28, 0.1)),
    Surface.PAVEMENT: ((-4.0, -1.5, 0.8), (0.62, 0.3, 0.08)),
    Surface.DRIVEWAY: ((-3.0, -0.4, 2.0), (0.42, 0.36, 0.22)),
    Surface.BAY: ((-2.5, 0.0, 3.0), (0.35, 0.25, 0.4)),
    Surface.SIDE_ROAD: ((4.0, 1.5, -0.1), (0.55, 0.28, 0.17)),
    Surface.ISLAND: ((-4.0, -1.0, 1.5), (0.6, 0.25, 0.15)),
    Surface.ROAD: ((5.0, 3.0), (0.85, 0.15)),
}


class FaultyEye:
    """Masks for a run of frames, of a world that is to seem `scale` times as large.

    `severity` is 0 for a clean view and about 1 for a hard one.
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
        self._rng, self._world, self._reach = rng, world, REACH / scale
        self._shape = mask.height, mask.width
        self._canvas = mask.resized(2 * mask.width, 2 * mask.height)
        low, high = world.path.min(0), world.path.max(0)
        x, y = (low + high) / 2
        self._tile = Tile(x, y, (high - low).max() / 2 + 30, SCALE)
        self._ground = self._paint(severity)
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

    def mask(self, poses: list[Pose], index: int) -> Array:
        """Return road, other-ground and occluder probabilities for one pose of the run."""
        mount = Mount(self._height, self._pitch[index], 0.0, self._roll[index])
        projection = Projection(self._canvas, mount, poses[index])
        image = projection.ground(self._tile, self._ground, OCCLUDER)
        boxes = self._world.boxes
        if self._lead and index + self._lead < len(poses):
            boxes = np.vstack(
                [boxes, Box(Solid.CAR, *poses[int(index + self._lead)][:3], 4.3, 1.8, 1.5)]
            )
        faces = projection.faces(boxes * self._stretch, self._reach)
        for quad in np.rint(faces.quads).astype(np.int32):
            cv2.fillConvexPoly(image, quad, (0, 0, 255))
        image = self._bend(image, self._sag[index])
        small = cv2.resize(image, self._shape[::-1], interpolation=cv2.INTER_AREA)
        across, down = self._blur
        blurred = cv2.GaussianBlur(small.astype(np.float32), (7, 7), across, sigmaY=down)
        odds = (blurred + 0.7) ** np.float32(self._sharpness)
        self._noise = 0.75 * self._noise + 0.66 * blotches(self._rng, self._shape, 8)
        odds[..., 0] *= np.exp(self._flicker * self._noise - self._doubt)
        return np.asarray(odds / cv2.transform(odds, np.ones((3, 3))))

    def _bend(self, image: Array, sag: float) -> Array:
        """Curve the ground up ahead, which fans a plain road out, or down, which cuts it short."""
        camera = self._canvas
        dips = (np.arange(camera.height) - camera.cy) / camera.fy
        squares = dips * np.abs(dips) if sag < 0 else dips**2
        roots = squares + 2 * sag * self._height
        flat = np.where(roots > 0, (dips + np.sqrt(np.abs(roots))) / 2, -1)
        rows = np.rint(camera.cy + camera.fy * flat).astype(int)
        return np.asarray(image.take(rows, 0, mode="clip"))

    def _paint(self, severity: float) -> Array:
        rng, shape = self._rng, (self._tile.side, self._tile.side)
        pavement = self._belief(Surface.PAVEMENT, severity)
        strokes = [
            s for s in self._world.strokes if s.surface not in (Surface.MARKING, Surface.KERB)
        ]
        logits = [
            pavement
            if stroke.surface is Surface.PAVEMENT
            else self._belief(stroke.surface, severity)
            for stroke in strokes
        ]
        for patch in self._under_cars():
            strokes.insert(at := _first_road(strokes), patch)
            logits.insert(at, rng.normal(0.5, 1.5))
        for footway in self._footways(severity):
            strokes.insert(at := _first_road(strokes), footway)
            logits.insert(at, rng.uniform(-3.5, 0.5))
        canvas = np.full(shape, -7.0, np.float32)
        self._tile.paint(canvas, strokes, [np.array(logit) for logit in logits])
        # Lawns and verges pass for hedges about as often as for ground.
        tall = _sigmoid(rng.normal(0.3, 2) + 2 * blotches(rng, shape, 8 * SCALE)) * (canvas == -7)
        patches = blotches(rng, shape, 5 * SCALE) + 0.6 * blotches(rng, shape, 1.7 * SCALE)
        road = _sigmoid(canvas + rng.uniform(0.3, 1.5) * severity * patches)
        return cv2.convertScaleAbs(
            cv2.merge([road, (1 - road) * (1 - tall), (1 - road) * tall]), alpha=255
        )

    def _under_cars(self) -> Iterator[Stroke]:
        """Pave the shade around parked cars, which passes for road wherever they stand."""
        share = self._rng.uniform(-0.3, 1)
        for solid, x, y, yaw, length, width, _ in self._world.boxes:
            if solid == Solid.CAR and self._rng.random() < share:
                half = length / 2 * np.array([np.cos(yaw), np.sin(yaw)])
                ends = np.array([-half, half]) + np.array([x, y])
                yield Stroke(Surface.BAY, ends, width + self._rng.uniform(0, 2))

    def _footways(self, severity: float) -> Iterator[Stroke]:
        """Cut some side roads off from the through road, as a dropped kerb or a gutter does."""
        layout = self._world.layout
        for exits, index, _ in layout.sites:
            through = Road(layout.spine[index - 14 : index + 14], layout.widths[index - 1])
            ahead = Exits.STRAIGHT in exits and np.ptp(through.headings) < 0.9
            for side in (1, -1):
                if (
                    exits.is_junction
                    and ahead
                    and self._rng.random() < 0.4 * min(1.5 * severity, 1)
                ):
                    width = self._rng.uniform(0.6, 3.6)
                    yield Stroke(
                        Surface.PAVEMENT, through.beside(side * (through.width + width) / 2), width
                    )

    def _belief(self, surface: Surface, severity: float) -> float:
        logits, odds = BELIEFS[surface]
        chosen = (
            self._rng.choice(logits, p=odds) if self._rng.random() < 1.5 * severity else logits[0]
        )
        return float(chosen + self._rng.normal(0, 0.5))


def _first_road(strokes: list[Stroke]) -> int:
    return next(i for i, stroke in enumerate(strokes) if stroke.surface is Surface.ROAD)


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits)), np.float32)
