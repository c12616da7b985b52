"""Finds which axes a stream of poses is in, from the way that it travels."""

import math
from enum import Enum

from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import Pose
from fptv_ros.common.rigid import OPTICAL, ZERO, Rigid, X, Y, Z

FIRST_EVIDENCE = 0.5  # metres of travel that give a first verdict
EVIDENCE = 2.0  # that change it
PROOF = 15.0  # that make it final
UNUSUAL_PROOF = 200.0  # more for travel along z, which an altitude that settles can imitate
MAX_GRADE = 0.25
MEMORY = 30 * SECOND  # so that drift at a standstill does not add up
MAX_STEP = 10.0  # metres; a longer one is a jump
MAX_SLIP = math.radians(30)


class Convention(Enum):
    """The values are the words that users see."""

    BODY = "x forward"
    OPTICAL = "optical axes"
    ASKEW = "its orientation disagrees with its path, so the heading is taken from the path"


class Axes:
    """`world` turns the poses' parent frame so that z is up."""

    def __init__(self) -> None:
        self.convention, self.world = Convention.BODY, Rigid()
        self.is_known = self._is_final = self._has_turned = False
        self._last: tuple[int, Rigid] | None = None
        self._proven = 0.0  # metres for which the proof has held
        self._travel = ZERO  # lately, in the child's own axes

    def watch(self, stamp: int, rigid: Rigid, *, is_early: bool) -> None:
        """Take the next pose. While it `is_early`, a little travel is enough."""
        if self._is_final:
            return
        (then, last), self._last = self._last or (stamp, rigid), (stamp, rigid)
        step = last.inverse.apply(rigid.position)
        self._has_turned |= last.quaternion != rigid.quaternion
        if (length := math.hypot(*step)) > MAX_STEP:
            return
        keep = math.exp(-abs(stamp - then) / MEMORY - length / (2 * PROOF))
        x, y, z = (keep * old + new for old, new in zip(self._travel, step, strict=True))
        self._travel, size = (x, y, z), math.hypot(x, y, z)
        straight = size * math.cos(MAX_SLIP)
        if size >= (FIRST_EVIDENCE if is_early else EVIDENCE) and max(abs(x), abs(z)) > straight:
            self.convention = Convention.OPTICAL if abs(z) > straight else Convention.BODY
            up = rigid.rotate(Y if self.convention is Convention.OPTICAL else Z)
            self.world, self.is_known = OPTICAL if abs(up[1]) > abs(up[2]) else Rigid(), True
        # Reversing and driving off cancel out, and leave only a sensor's sideways swing.
        elif size >= (PROOF if self.is_known and self._has_turned else EVIDENCE):
            self.convention, self.is_known = Convention.ASKEW, True
        # An orientation that was never filled in looks right until the first turn.
        is_proven = size >= PROOF and (self._has_turned or self.convention is Convention.ASKEW)
        self._proven = (self._proven + length) * is_proven
        is_level = abs(rigid.rotate(self._travel)[2]) < MAX_GRADE * size
        is_usual = self.convention is Convention.BODY or is_level
        self._is_final = is_proven and (is_usual or self._proven > UNUSUAL_PROOF)

    def pose(self, rigid: Rigid) -> Pose:
        """Return a pose in REP 103 axes."""
        forward = rigid.rotate(Z if self.convention is Convention.OPTICAL else X)
        return Pose.facing(self.world.rotate(rigid.position), self.world.rotate(forward))
