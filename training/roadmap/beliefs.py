"""A simulated world from above, as a faulty segmenter would take it to be."""

from collections.abc import Iterator

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import wrap
from fptv_ros.junctions.exits import Exits
from fptv_ros.offline.sim.layout import AHEAD, Road
from fptv_ros.offline.sim.parts import Solid, Stroke, Surface
from fptv_ros.offline.sim.projection import Tile, blotches
from fptv_ros.offline.sim.world import World

SCALE = 3.0  # pixels per metre
BARE = -7.0  # the logit of ground that nothing paves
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


class Beliefs:
    """`ground` holds the shares of road, other ground and occluder on `tile`, out of 255.

    `patchiness` scales the noise on them.
    """

    def __init__(
        self, rng: np.random.Generator, world: World, severity: float, patchiness: float
    ) -> None:
        self._rng, self._world, self._severity = rng, world, severity
        low, high = world.path.min(0), world.path.max(0)
        x, y = (low + high) / 2
        self.tile = Tile(x, y, (high - low).max() / 2 + 30, SCALE)
        shape = self._shape = self.tile.side, self.tile.side
        logits = self._surfaces()
        tall = self._tall() * (logits == BARE)
        if world.may_have(0.35):
            logits = np.maximum(logits - self._fading(), BARE)
        patches = blotches(rng, shape, 5 * SCALE) + 0.6 * blotches(rng, shape, 1.7 * SCALE)
        road = _sigmoid(logits + rng.uniform(0.3, 1.5) * severity * patchiness * patches)
        self.ground: Array = cv2.convertScaleAbs(
            cv2.merge([road, (1 - road) * (1 - tall), (1 - road) * tall]), alpha=255
        )

    def _surfaces(self) -> Array:
        rng, pavement = self._rng, self._belief(Surface.PAVEMENT)
        strokes = [
            s for s in self._world.strokes if s.surface not in (Surface.MARKING, Surface.KERB)
        ]
        logits = [
            pavement if s.surface is Surface.PAVEMENT else self._belief(s.surface) for s in strokes
        ]
        for patch in self._under_cars():
            strokes.insert(at := _first_road(strokes), patch)
            logits.insert(at, rng.normal(0.5, 1.5))
        for footway in self._footways():
            strokes.insert(at := _first_road(strokes), footway)
            logits.insert(at, rng.uniform(-3.5, 0.5))
        canvas = np.full(self._shape, BARE, np.float32)
        self.tile.paint(canvas, strokes, [np.array(logit) for logit in logits])
        return canvas

    def _tall(self) -> Array:
        """Lawns and verges pass for hedges about as often as for ground, but fields seldom do."""
        usual, contrast, metres = (-1.5, 3, 20) if self._world.may_have(0.5) else (0.3, 2, 8)
        level = self._rng.normal(usual, 2)
        return _sigmoid(level + contrast * blotches(self._rng, self._shape, metres * SCALE))

    def _fading(self) -> Array:
        """Return the logits by which a road is doubted, the further it is from the through road."""
        layout, aside = self._world.layout, np.ones(self._shape, np.uint8)
        onward = [
            arm
            for site in layout.sites
            for arm in site.arms
            if abs(wrap(arm.headings[0] - layout.approach(site))) < AHEAD
        ]
        through = [Stroke(Surface.ROAD, *road) for road in layout.legs + onward]
        self.tile.paint(aside, through, [np.array(0)] * len(through))
        metres = cv2.distanceTransform(aside, cv2.DIST_L2, 3) / SCALE
        return np.asarray(np.minimum(metres * self._rng.uniform(0.1, 0.7), self._rng.uniform(2, 5)))

    def _under_cars(self) -> Iterator[Stroke]:
        """Pave the shade around parked cars, which passes for road wherever they stand."""
        share = 1 if self._world.may_have(0.5) else self._rng.uniform(-0.3, 1)
        for solid, x, y, yaw, length, width, _ in self._world.boxes:
            if solid == Solid.CAR and self._rng.random() < share:
                half = length / 2 * np.array([np.cos(yaw), np.sin(yaw)])
                ends = np.array([-half, half]) + np.array([x, y])
                yield Stroke(Surface.BAY, ends, width + self._rng.uniform(0, 2))

    def _footways(self) -> Iterator[Stroke]:
        """Cut some side roads off from the through road, as a dropped kerb or a gutter does."""
        layout = self._world.layout
        for exits, index, _ in layout.sites:
            through = Road(layout.spine[index - 14 : index + 14], layout.widths[index - 1])
            ahead = Exits.STRAIGHT in exits and np.ptp(through.headings) < 0.9
            for side in (1, -1):
                if (
                    exits.is_junction
                    and ahead
                    and self._rng.random() < 0.4 * min(1.5 * self._severity, 1)
                ):
                    width = self._rng.uniform(0.6, 3.6)
                    yield Stroke(
                        Surface.PAVEMENT, through.beside(side * (through.width + width) / 2), width
                    )

    def _belief(self, surface: Surface) -> float:
        logits, odds = BELIEFS[surface]
        is_drawn = self._rng.random() < 1.5 * self._severity or (
            surface is Surface.BAY and self._world.is_hard
        )
        chosen = self._rng.choice(logits, p=odds) if is_drawn else logits[0]
        return float(chosen + self._rng.normal(0, 0.5))


def _first_road(strokes: list[Stroke]) -> int:
    return next(i for i, stroke in enumerate(strokes) if stroke.surface is Surface.ROAD)


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-logits)), np.float32)
