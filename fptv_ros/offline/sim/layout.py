"""Lays out the roads: a chain of places, each with the arms that its class calls for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.geometry import wrap
from fptv_ros.junctions.exits import MANOEUVRES, Exits

ARM_LENGTH = 45  # metres
LEAD_IN = 42
LEAD_OUT = 50
SIGHTING = 10  # metres along a road, to where its bearing is taken
AHEAD = math.radians(30)  # An arm that turns less than this goes straight on.


class Road(NamedTuple):
    """A centre line with one point a metre, and a width."""

    points: Array
    width: float

    @property
    def headings(self) -> Array:
        """The unwrapped heading at each point."""
        steps = np.gradient(self.points, axis=0)
        return np.asarray(np.unwrap(np.arctan2(steps[:, 1], steps[:, 0])))

    def beside(self, left: float | Array) -> Array:
        """Return the line that runs `left` metres to the left."""
        headings = self.headings
        normals = np.stack([-np.sin(headings), np.cos(headings)], -1)
        return np.asarray(self.points + normals * np.reshape(left, (-1, 1)))


class Site(NamedTuple):
    """A place with a known class, `metre` metres along the spine, and the arms not driven."""

    exits: Exits
    metre: int
    arms: list[Road]


@dataclass
class Layout:
    """The spine is the centre line that the vehicle follows. `legs` are its parts."""

    spine: Array
    widths: Array
    legs: list[Road]
    sites: list[Site]

    @property
    def roads(self) -> list[Road]:
        """Every road, driven or not."""
        return self.legs + [arm for site in self.sites for arm in site.arms]

    def approach(self, site: Site) -> float:
        """Return the heading of the road as it reaches a site."""
        return _heading(self.spine[site.metre] - self.spine[site.metre - SIGHTING])

    def bearings(self, site: Site) -> dict[Exits, float]:
        """Return each exit's radians to the left of the approach."""
        lines = [self.spine[site.metre :], *(arm.points for arm in site.arms)]
        turns = (wrap(_heading(line[SIGHTING] - line[0]) - self.approach(site)) for line in lines)
        ways = (way for way in MANOEUVRES if way in site.exits)
        return dict(zip(ways, sorted(turns, reverse=True), strict=True))


def _heading(step: Array) -> float:
    return math.atan2(step[1], step[0])


def smooth(values: Array, sigma: float) -> Array:
    """Blur (n,) or (n, k) values along their first axis."""
    column = values.reshape(len(values), -1).astype(np.float64)
    size = (1, 2 * int(3 * sigma) + 1)
    blurred = cv2.GaussianBlur(column, size, 0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE)
    return blurred.reshape(values.shape)


def wander(rng: np.random.Generator, count: int, sigma: float) -> Array:
    """Return smooth noise of about unit size."""
    margin = int(3 * sigma)
    noise = smooth(rng.normal(size=count + 2 * margin), sigma)[margin : margin + count]
    return np.asarray(noise * math.sqrt(3.5 * sigma))


def plan(
    rng: np.random.Generator, classes: Sequence[Exits], gaps: tuple[int, int], winding: float
) -> Layout:
    """Chain places `gaps` metres apart. `winding` is the usual curvature between them."""
    indices = LEAD_IN + np.cumsum([0, *rng.integers(*gaps, len(classes) - 1)])
    turns = winding * wander(rng, indices[-1] + LEAD_OUT, rng.uniform(8, 24))
    widths = np.full(len(turns), _width(rng))
    arms = []
    for exits, index in zip(classes, indices, strict=True):
        heading = turns[: index - 15].sum()
        arms.append(_shape_place(rng, exits, turns[index - 15 :], heading))
        if abs(turns[index]) > AHEAD:
            widths[index:] = _width(rng, major=Exits.STRAIGHT not in exits)
    spine = _trace(np.zeros(2), 0.0, turns)
    sites = []
    for exits, index, angles in zip(classes, indices, arms, strict=True):
        heading, roads = turns[:index].sum(), []
        for angle in angles:
            ahead = abs(angle) < AHEAD
            width = widths[index - 1] * rng.uniform(0.8, 1.1) if ahead else _width(rng, side=True)
            if Exits.STRAIGHT not in exits and rng.random() < 0.8:
                width = widths[index]  # the other half of the road that the vehicle joins
            staggered = len(angles) == 2 and not ahead and rng.random() < 0.3
            start = spine[index - (rng.integers(0, 4) if staggered else 0)]
            curve = np.full(ARM_LENGTH, rng.normal(0, 0.008))
            roads.append(Road(_trace(start, heading + angle, curve), width))
        sites.append(Site(exits, int(index), roads))
    cuts = [0, *(site.metre for site in sites if site.exits.is_junction), len(turns) - 1]
    legs = [Road(spine[a : b + 1], widths[a]) for a, b in pairwise(cuts)]
    return Layout(spine, widths, legs, sites)


def _shape_place(
    rng: np.random.Generator, exits: Exits, turns: Array, heading: float
) -> list[float]:
    """Write a place into `turns`, which starts 15 m before it. Return the other arms' angles."""
    if not exits & (Exits.LEFT | Exits.RIGHT):
        turns[:30] *= min(1.0, math.radians(15) / (abs(turns[:30].sum()) + 1e-9))
        return []
    if not exits.is_junction:
        half = int(rng.integers(6, 16))
        angle = math.radians(33 + 60 * rng.random() ** 2) * (1 if exits is Exits.LEFT else -1)
        turns[:30] = 0
        turns[15 - half : 15 + half] = angle / (2 * half)
        return []
    # A through road may bend a long way, but gradually. A sharp kink is one arm of a fork.
    turns[3:27] *= min(1.0, math.radians(28) / (abs(turns[3:27].sum()) + 1e-9))
    straight = np.clip(rng.normal(0, 4 if rng.random() < 0.6 else 10), -22, 22)
    left, right = rng.normal(88, 17, 2)
    if Exits.STRAIGHT in exits:
        left, right = max(left, 52, 45 + straight), max(right, 52, 45 - straight)
    elif rng.random() < 0.4:  # The crossing road meets this one at a slant, or the two fork.
        left, right = rng.permutation([rng.uniform(31, 60), rng.uniform(60, 135)])
    angles = {Exits.LEFT: min(left, 130), Exits.STRAIGHT: straight, Exits.RIGHT: -min(right, 130)}
    ways = [way for way in MANOEUVRES if way in exits]
    odds = np.array([2.5 if way is Exits.STRAIGHT else 1.0 for way in ways])
    # Turns back towards the start are rare, so that the route seldom crosses itself.
    odds *= [1.0 if abs(heading + math.radians(angles[way])) < 2.2 else 1e-3 for way in ways]
    taken = ways.pop(rng.choice(len(ways), p=odds / odds.sum()))
    turns[15] = math.radians(angles[taken])
    return [math.radians(angles[way]) for way in ways]


def _width(rng: np.random.Generator, *, side: bool = False, major: bool = False) -> float:
    if major and rng.random() < 0.25:
        return rng.uniform(10.0, 20.0)
    if rng.random() < 0.15:
        return rng.uniform(8.5, 14.0)
    return rng.uniform(4.0 if side else 4.8, 8.0)


def _trace(start: Array, heading: float, turns: Array) -> Array:
    headings = heading + np.cumsum(turns)[:-1]
    steps = np.stack([np.cos(headings), np.sin(headings)], -1)
    return np.asarray(start + np.vstack([np.zeros(2), np.cumsum(steps, axis=0)]))
