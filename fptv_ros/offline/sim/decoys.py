"""What makes real streets hard to read: things that look like exits, or that disguise them."""

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.junctions.exits import Exits

from .layout import Layout, Road, Site
from .parts import Box, Solid, Stroke, Surface

CLEAR = 16  # metres from a site, within which plain road gets no decoy


class Decoys:
    """Seeded additions to a layout. None of them changes a site's class."""

    def __init__(
        self, rng: np.random.Generator, layout: Layout, path: Array, *, forecourts: bool
    ) -> None:
        self.strokes: list[Stroke] = []
        self.boxes: list[Box] = []
        self._rng, self._layout, self._path = rng, layout, path
        self._spine = Road(layout.spine, 0.0)
        self._normals = self._spine.beside(1.0) - layout.spine
        for site in layout.sites:
            if site.exits.is_junction:
                self._dress_junction(site)
        for metre in self._on_plain_road(70, CLEAR):
            (self._driveway_pair, self._car_park, self._widening)[rng.integers(3)](metre)
        if rng.random() < 0.12:
            self._second_carriageway(layout.legs[rng.integers(len(layout.legs))])
        if forecourts:
            self._add_forecourts()

    def covers(self, box: Box) -> bool:
        """Whether a box stands on ground that a decoy has paved."""
        return any(
            np.hypot(*(points - (box.x, box.y)).T).min() < (width + box.length) / 2
            for surface, points, width in self.strokes
            if surface is not Surface.ISLAND
        )

    def _on_plain_road(self, spacing: float, clear: float) -> list[int]:
        """Draw points of the spine about `spacing` metres apart, and `clear` of every site."""
        rng, length, sites = self._rng, len(self._layout.spine), self._layout.sites
        metres = rng.integers(20, length - 30, rng.poisson(length / spacing)).tolist()
        return [m for m in metres if min(abs(site.metre - m) for site in sites) > clear]

    def _stand(self, solid: Solid, place: Array, *shape: float) -> None:
        self.boxes.append(Box(solid, place[0], place[1], *shape))

    def _dress_junction(self, site: Site) -> None:
        rng = self._rng
        if Exits.STRAIGHT not in site.exits and rng.random() < 0.45:
            self._entrance_opposite(site)
        for arm in site.arms:
            if rng.random() < (0.35 if arm.width > 7.5 else 0.05):
                self._island(arm.points[rng.integers(5, 9) : rng.integers(12, 25)])
            if rng.random() < 0.06:
                self._slip_lane(site, arm)
        if self._layout.widths[site.metre - 1] > 7.5 and rng.random() < 0.3:
            self._island(
                self._spine.beside(0.6)[site.metre - rng.integers(12, 25) : site.metre - 6]
            )

    def _entrance_opposite(self, site: Site) -> None:
        rng, heading = self._rng, self._layout.approach(site)
        ahead = np.array([np.cos(heading), np.sin(heading)])
        start = self._layout.spine[site.metre] + ahead[::-1] * (-1, 1) * rng.normal(0, 2)
        kerb, width = self._layout.widths[site.metre] / 2, rng.uniform(2.5, 8)
        # A forecourt lies behind the footway, and a gateway crosses it.
        near = kerb + width / 2 + rng.uniform(1, 4) if rng.random() < 0.5 else 0.0
        line = start + np.linspace(near, max(near, kerb) + rng.uniform(2, 10), 6)[:, None] * ahead
        self.strokes.append(Stroke(Surface.BAY if near else Surface.DRIVEWAY, line, width))
        self._stand(Solid.HOUSE, line[-1] + 5 * ahead, heading, 5, 12, 4)

    def _island(self, line: Array) -> None:
        if np.linalg.norm(line[:, None] - self._path, axis=2).min() > 1.8:
            self.strokes.append(Stroke(Surface.ISLAND, line, self._rng.uniform(1, 2.2)))

    def _slip_lane(self, site: Site, arm: Road) -> None:
        reach = int(self._rng.integers(14, 22))
        line = np.linspace(self._layout.spine[site.metre - reach], arm.points[reach], 12)
        self.strokes.append(Stroke(Surface.SIDE_ROAD, line, 3.8))

    def _driveway_pair(self, metre: int) -> None:
        rng = self._rng
        side = rng.choice([-1, 1])
        for at, sign in ((metre, side), (metre + rng.integers(-4, 5), side * rng.choice([-1, 1]))):
            depth = self._layout.widths[at] / 2 + rng.uniform(3, 8)
            line = (
                self._layout.spine[at]
                + np.linspace(0, depth + 4, 9)[:, None] * self._normals[at] * sign
            )
            self.strokes.append(Stroke(Surface.DRIVEWAY, line[:-3], rng.uniform(2.5, 4.5)))
            self._stand(Solid.HOUSE, line[-1], self._spine.headings[at], 6, 4, 2.6)

    def _car_park(self, metre: int) -> None:
        rng = self._rng
        depth, length = rng.uniform(4.5, 6), int(rng.integers(8, 26))
        offset = (self._layout.widths[metre] + depth) / 2 * rng.choice([-1, 1])
        line, full = self._spine.beside(offset)[metre : metre + length], rng.random()
        self.strokes.append(Stroke(Surface.BAY, line, depth))
        self._park_across(line, self._spine.headings[metre:], full)

    def _park_across(self, line: Array, headings: Array, full: float) -> None:
        """Fill a share of the spaces along a line with cars that stand square to the road."""
        for place, heading in zip(line[::3], headings[::3], strict=False):
            if self._rng.random() < full:
                self._stand(Solid.CAR, place, heading + np.pi / 2, 4.3, 1.8, 1.45)

    def _add_forecourts(self) -> None:
        """Lay some beside the road, at times up to a junction, and some opposite T-junctions."""
        rng, layout = self._rng, self._layout
        for metre in self._on_plain_road(55, 0.75 * CLEAR):
            stretch = layout.spine[metre : metre + rng.integers(3, 22)]
            self._forecourt(Road(stretch, layout.widths[metre]), rng.choice([-1, 1]))
        for site in layout.sites:
            if site.exits == Exits.LEFT | Exits.RIGHT and rng.random() < 0.4:
                back, on = rng.integers(2, 10, 2)
                across = np.vstack(
                    [site.arms[0].points[back:0:-1], layout.spine[site.metre :][:on]]
                )
                road = Road(
                    np.linspace(across[0], across[-1], back + on), layout.widths[site.metre]
                )
                # The vehicle leaves along this road, so the far side is the one that it turns from.
                self._forecourt(road, np.sign(np.sin(layout.approach(site) - road.headings[0])))

    def _forecourt(self, road: Road, side: int) -> None:
        """Pave the ground behind a road's footway, with cars on it and a building behind."""
        rng, middle, headings = self._rng, len(road.points) // 2, road.headings
        depth, full = rng.uniform(4, 12), rng.uniform(0, 0.7)
        offset = (road.width + depth) / 2 + rng.uniform(1.2, 4)
        line = road.beside(side * offset)
        self.strokes.append(Stroke(Surface.BAY, line, depth))
        parked = road.beside(side * offset + depth * rng.uniform(-0.3, 0.3, len(line)))
        self._park_across(parked, headings, full)
        behind = road.beside(side * (offset + depth / 2 + 3))[middle]
        self._stand(Solid.HOUSE, behind, headings[middle], len(line) + depth, 5, 4)
        if rng.random() < 0.4:
            gateway = np.linspace(road.points[middle], line[middle], 4)
            self.strokes.append(Stroke(Surface.DRIVEWAY, gateway, rng.uniform(3, 5)))

    def _widening(self, metre: int) -> None:
        offset = self._layout.widths[metre] / 2 * self._rng.choice([-1, 1])
        line = self._spine.beside(offset)[metre : metre + self._rng.integers(8, 28)]
        self.strokes.append(Stroke(Surface.SIDE_ROAD, line, self._rng.uniform(3, 6)))

    def _second_carriageway(self, leg: Road) -> None:
        rng = self._rng
        width = rng.uniform(4, 8)
        offset = ((leg.width + width) / 2 + rng.uniform(1.2, 5)) * rng.choice([-1, 1])
        if len(leg.points) > 2 * CLEAR:
            self.strokes.append(Stroke(Surface.SIDE_ROAD, leg.beside(offset)[10:-10], width))
