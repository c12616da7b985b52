"""Estimates the mount from pairs of frames on straight road, whatever anyone says that it is."""

import math
from functools import partial

import numpy as np

from .bonnet import COLUMNS
from .direction import Direction
from .ground import Soundings, sound
from .lens import Camera
from .mount import MaskedMount
from .pair import CURVED, Pair
from .plane import PlaneFit
from .shot import FINE
from .uprightness import Uprightness

HEIGHTS = 0.15, 4.5  # metres; no road vehicle is taller
STRAIGHT = 0.015  # turn for each metre
FIRST_TURN = math.radians(6)  # between two shots, while the vehicle's size is unknown
SETTLED_PAIRS = 16
SETTLED_ROAD = 10.0  # camera heights of it, matched across the whole lane
PATIENCE = 30  # pairs on straight road
REFRESH = 6  # Once settled, one pair in this many keeps the estimate fresh.
SOUNDING_PERIOD = 2  # and one in this many measures the road
MAX_NEAREST = 14.0  # camera heights. Further ground is too coarse to match.
MAX_SWERVE = math.radians(6)  # A direction of travel further off the known one is a bad fit.


class Estimator:
    """`values` holds what is known so far of `height`, `pitch`, `yaw` and `roll`."""

    def __init__(self, since: int = -1) -> None:
        self.since = since  # the stamp from which the camera has sat as it does
        self.values: dict[str, float] = {}
        self.direction, self.fit, self.uprightness = Direction(), PlaneFit(), Uprightness()
        self._pairs = 0

    @property
    def is_settled(self) -> bool:
        """Whether every value rests on enough frames."""
        road = self.fit.support / self.values.get("height", math.inf)
        return self.direction.support >= SETTLED_PAIRS and road >= SETTLED_ROAD

    @property
    def is_overdue(self) -> bool:
        """Whether it should have settled by now."""
        return self._pairs >= PATIENCE

    @property
    def wants_detail(self) -> bool:
        """Whether the next pair should be measured finely."""
        return (
            self.direction.forward is None or self._pairs < PATIENCE or self._pairs % REFRESH == 0
        )

    def can_use(self, pair: Pair) -> bool:
        """Whether a pair goes forward, and straight enough. Curves serve until there is better."""
        limit = STRAIGHT if self.is_settled else CURVED
        if "height" not in self.values:
            limit = max(limit, FIRST_TURN / pair.driven)
        return pair.stride is not None and pair.stride.travel[2] > 0 and abs(pair.curvature) < limit

    def knock(self, pair: Pair) -> int | None:
        """Watch a usable pair. If the camera seems to have moved, return since when."""
        assert pair.stride
        forward = pair.forward(pair.measured or pair.stride)
        return self.direction.watch(pair.before.point.stamp, forward) if self.is_settled else None

    def update(self, pair: Pair, clear: tuple[float, ...]) -> Soundings | None:
        """Take a usable pair, and return its soundings if it has any."""
        assert pair.stride
        if pair.measured and (self.wants_detail or not self.is_settled):
            self.direction.add(pair.forward(pair.measured))
        self._pairs += 1
        if self.is_settled and self.is_overdue and self._pairs % SOUNDING_PERIOD:
            return None
        angles, soundings = self.direction.angles(0.0), None
        if angles and self.direction.is_near(pair.forward(pair.stride), MAX_SWERVE):
            level = MaskedMount(pitch=angles[0], yaw=angles[1], clear=clear)
            before, after = pair.before.reduced(FINE), pair.after.reduced(FINE)
            if (nearest := nearest_ground(after.camera, level)) < MAX_NEAREST:
                along = level.to_level @ pair.slip.T
                look = partial(sound, before, after, pair.driven, pair.stride.turn, nearest=nearest)
                soundings = look(along)
                self.uprightness.weigh(soundings, look, along)
                self._take(soundings, pair.driven, angles[0])
        self._conclude()
        return soundings

    def _take(self, soundings: Soundings, driven: float, pitch: float) -> None:
        # A camera does not rise or sink while driving, so it takes far longer to believe that.
        plane = self.fit.plane if self.is_settled else None
        if not (plane and plane.disagrees(soundings)) or self._pairs % REFRESH == 0:
            self.fit.add(soundings, driven, pitch)

    def _conclude(self) -> None:
        plane, self.values = self.fit.plane, {}
        if plane and HEIGHTS[0] < plane.height < HEIGHTS[1]:
            self.values = plane._asdict()
        if angles := self.direction.angles(self.values.get("roll", 0.0)):
            self.values |= {"pitch": angles[0], "yaw": angles[1]}


def nearest_ground(camera: Camera, mount: MaskedMount) -> float:
    """Return the range, in camera heights, from which the lane ahead is in view."""
    across = (np.arange(COLUMNS) + 0.5) / COLUMNS * camera.width
    down = np.array(mount.clear) * (camera.height - 2)
    rays = camera.rays(np.column_stack([across, down]))
    right, dip, ahead = mount.to_level @ np.column_stack([rays, np.ones(COLUMNS)]).T
    lane = np.abs(right) < np.maximum(dip, 0.04 * ahead)
    ranges = np.sort(ahead[lane] / np.maximum(dip[lane], 1e-3))
    last = len(ranges) - 1
    return float(np.interp(0.75 * last, range(last + 1), ranges)) if lane.any() else math.inf
