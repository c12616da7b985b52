"""Dresses a layout with pavements, driveways, walls, houses, trees and parked cars."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from fptv_ros.common.arrays import Array

from .decoys import Decoys
from .layout import Layout, Road, smooth, wander
from .parts import Box, Solid, Stroke, Surface, corners

FLARE, TIGHT_FLARE = 14, 6  # metres by which a corner's rounding may start early
PIECE = 1.5  # metres of wall


class World:
    """Everything that a camera can see, and the path that the vehicle takes, a point a metre.

    A `hard` world may also have tight corners, walls that run up to them, and forecourts.
    """

    def __init__(
        self, rng: np.random.Generator, layout: Layout, *, decoys: bool = False, hard: bool = False
    ) -> None:
        self.layout, self.is_hard, self._rng = layout, hard, rng
        self.strokes: list[Stroke] = []
        self._boxes: list[Box] = []
        self._urban = rng.random() < 0.8
        self._pavement = rng.uniform(1.2, 3.0) if rng.random() < 0.75 * self._urban + 0.1 else 0.0
        room = smooth(np.maximum(layout.widths / 2 - 1.7, 0), 4.0)
        lane = -room * rng.uniform(0, 1) + 0.2 * wander(rng, len(room), 8.0)
        rounded = Road(smooth(layout.spine, rng.uniform(2.5, 4.5)), 0.0)
        self.path = smooth(rounded.beside(lane), 1.5)
        for index, road in enumerate(layout.roads):
            self._pave(road, Surface.ROAD if index < len(layout.legs) else Surface.SIDE_ROAD)
            for side in (1, -1):
                self._line_street(road, side)
        self._round_corners()
        self._pave(Road(self.path, 3.2), Surface.ROAD)
        if decoys:
            added = Decoys(rng, layout, self.path, forecourts=self.may_have(0.6))
            self.strokes += added.strokes
            self._boxes = [box for box in self._boxes if not added.covers(box)] + added.boxes
        self.strokes.sort(key=lambda stroke: stroke.surface)
        boxes = np.array(self._boxes, float).reshape(-1, 7)
        is_clear = self._is_clear(boxes, 0.0)
        self.boxes: Array = boxes[is_clear]
        if self.may_have(0.5):
            pieces = _wall_pieces(boxes[~is_clear])
            self.boxes = np.vstack(
                [self.boxes, pieces[self._is_clear(pieces, 0.8 * self._pavement)]]
            )

    def may_have(self, chance: float) -> bool:
        """Draw whether to add something that only a hard world has."""
        return self.is_hard and self._rng.random() < chance

    def _pave(self, road: Road, surface: Surface) -> None:
        self.strokes.append(Stroke(surface, *road))
        if self._pavement:
            self.strokes.append(Stroke(Surface.KERB, road.points, road.width + 0.4))
            self.strokes.append(
                Stroke(Surface.PAVEMENT, road.points, road.width + 2 * self._pavement)
            )
        if road.width > 6.2 and len(road.points) > 24:
            dashes = range(8, len(road.points) - 10, 8)
            self.strokes += [Stroke(Surface.MARKING, road.points[i : i + 4], 0.12) for i in dashes]

    def _round_corners(self) -> None:
        spine, widths = self.layout.spine, self.layout.widths
        share = np.linspace(0, 1, 9)[:, None]
        for exits, index, arms in self.layout.sites:
            if not exits.is_junction:
                continue
            driven = [Road(spine[index::-1], widths[index - 1]), Road(spine[index:], widths[index])]
            flare = TIGHT_FLARE if self.may_have(0.5) else FLARE
            for one, other in combinations(driven + arms, 2):
                reach = int(max(one.width, other.width) / 2 + 2 + flare * self._rng.random() ** 1.5)
                start, end = one.points[reach], other.points[reach]
                curve = (
                    (1 - share) ** 2 * start
                    + 2 * share * (1 - share) * spine[index]
                    + share**2 * end
                )
                self._pave(Road(curve, min(one.width, other.width)), Surface.SIDE_ROAD)

    def _line_street(self, road: Road, side: int) -> None:
        """Fill one side of a road, plot by plot."""
        rng, headings = self._rng, road.headings
        normals = road.beside(side) - road.points
        edge = road.points + normals * road.width / 2
        self._park(edge, normals, headings, road.width)
        if rng.random() < 0.12:  # a cycle path or service road behind a verge
            width = rng.uniform(2, 5)
            line = edge + normals * (width / 2 + rng.uniform(1, 5))
            self.strokes.append(Stroke(Surface.YARD, line, width))
        built = rng.uniform(0.3, 1.0) if self._urban else rng.uniform(0, 0.7)
        setback = self._pavement + rng.uniform(0.3, 1.0 if self._urban else 4.0)
        at = int(rng.integers(0, 5))
        while at < len(edge) - 5:
            draw = rng.random()
            length = int(rng.integers(3, 6) if draw < 0.16 else rng.integers(5, 12))
            middle = min(at + length // 2, len(edge) - 1)
            plot = _Plot(edge[middle], normals[middle], headings[middle], length)
            if draw < (0.16 if self._urban else 0.04):
                self._add_driveway(plot, setback)
            elif draw > 0.95 and self._urban:
                self._add_yard(plot, setback)
            else:
                self._add_frontage(plot, setback, built)
            at += length

    def _add_driveway(self, plot: "_Plot", setback: float) -> None:
        depth = setback + self._rng.uniform(1, 7)
        line = np.array([plot.at(0), plot.at(depth - 1)])
        self.strokes.append(
            Stroke(Surface.DRIVEWAY, line, plot.length * self._rng.uniform(0.65, 0.9))
        )
        self._boxes.append(Box(Solid.HOUSE, *plot.at(depth + 2.5), plot.yaw, plot.length, 5, 2.6))
        if self._rng.random() < 0.3:
            self._add_car(plot.at(max(depth - 2, 3)), plot.yaw + np.pi / 2)

    def _add_yard(self, plot: "_Plot", setback: float) -> None:
        line = np.array([plot.at(setback + 2), plot.at(setback + self._rng.uniform(2, 6))])
        self.strokes.append(Stroke(Surface.YARD, line, plot.length))
        self._boxes.append(
            Box(Solid.HOUSE, *plot.at(setback + 11), plot.yaw, plot.length + 2, 7, 6)
        )
        if self._rng.random() < 0.6:
            self._add_car(plot.at(setback + 2.5), plot.yaw + np.pi / 2)

    def _add_frontage(self, plot: "_Plot", setback: float, built: float) -> None:
        rng = self._rng
        if rng.random() < built:
            solid = Solid.HEDGE if rng.random() < 0.6 else Solid.WALL
            height = rng.uniform(0.4, 2.4)
            self._boxes.append(
                Box(solid, *plot.at(setback + 0.3), plot.yaw, plot.length, 0.6, height)
            )
        if rng.random() < 0.6 * built + 0.1:
            solid = Solid.HOUSE if self._urban else Solid.HEDGE
            centre = plot.at(setback + rng.uniform(4, 11))
            self._boxes.append(Box(solid, *centre, plot.yaw, plot.length, 7, rng.uniform(4, 9)))
        if rng.random() < 0.25:
            size = rng.uniform(0.15, 0.6)
            self._boxes.append(
                Box(Solid.TRUNK, *plot.at(rng.uniform(0.6, 3)), plot.yaw, size, size, 5)
            )

    def _park(self, edge: Array, normals: Array, headings: Array, width: float) -> None:
        rng = self._rng
        density = rng.choice([0.03, 0.2, 0.5, 0.85], p=[0.45, 0.25, 0.15, 0.15]) * (
            0.2 + 0.8 * self._urban
        )
        offset = rng.uniform(-1.0, 0.8) if width > 5.5 else rng.uniform(0, 1)
        if rng.random() < 0.2 and len(edge) > 30:
            first = rng.integers(8, len(edge) - 20)
            bay = (edge + normals * 0.6)[first : min(first + rng.integers(8, 30), len(edge) - 8)]
            self.strokes.append(Stroke(Surface.BAY, bay, rng.uniform(2.5, 5.5)))
        for at in range(int(rng.integers(6, 11)), len(edge) - 7, 6):
            if rng.random() < density:
                self._add_car(edge[at] + normals[at] * offset, headings[at])

    def _add_car(self, centre: Array | tuple[float, float], yaw: float) -> None:
        height = 1.45 if self._rng.random() < 0.85 else 2.3
        self._boxes.append(Box(Solid.CAR, centre[0], centre[1], yaw, 4.3, 1.8, height))

    def _is_clear(self, boxes: Array, margin: float) -> Array:
        """Whether each car leaves the roads' middles free, and all else keeps off the roads."""
        outline = corners(boxes)
        probes = np.concatenate([outline, (outline + np.roll(outline, 1, 1)) / 2], 1) @ (1, 1j)
        cars, keep = boxes[:, 0] == Solid.CAR, np.ones(len(boxes), bool)
        for surface, points, width in self.strokes:
            if surface in (Surface.ROAD, Surface.SIDE_ROAD):
                line = points @ (1, 1j)
                near = np.abs(probes[:, :1] - line[::4]).min(1) < 20
                gap = np.abs(probes[near, :, None] - line).min((1, 2))
                keep[near] &= gap > np.where(cars[near], 1.25, width / 2 + 0.1 + margin)
        return keep


def _wall_pieces(boxes: Array) -> Array:
    """Cut up the walls and hedges, so that one which crosses a side road can end at its corner."""
    pieces = []
    for solid, x, y, yaw, length, width, height in boxes.tolist():
        if solid in (Solid.HEDGE, Solid.WALL) and width < 1:
            for along in np.arange(PIECE - length, length - PIECE, 2 * PIECE) / 2:
                centre = x + along * np.cos(yaw), y + along * np.sin(yaw)
                pieces.append(Box(solid, *centre, yaw, PIECE, width, height))
    return np.array(pieces).reshape(-1, 7)


class _Plot(NamedTuple):
    edge: Array
    normal: Array
    yaw: float
    length: float

    def at(self, depth: float) -> tuple[float, float]:
        x, y = self.edge + self.normal * depth
        return x, y
