"""Judges whether the frames show a road that moves as the vehicle's motion says."""

import math

from fptv_ros.common.arrays import Array
from fptv_ros.common.faults import Cause, Fault

from .blindness import NoFrame
from .estimator import MAX_SWERVE, Estimator
from .exposure import is_unchanged
from .ground import Soundings
from .pair import Pair
from .plane import Plane
from .shot import COARSE, Shot
from .suspicion import Suspicion
from .turns import Agreement, Turns

MIN_SIDE = math.radians(12)  # A narrower view to one side shows no side road in time.
# The strongest edges are blurred if they are wider than both of these.
MAX_BLUR, MAX_BLUR_PIXELS = math.radians(1.5), 3.5
# Radians below the horizon. No bonnet that leaves any road in view reaches so high.
GROUND_BAND = math.radians(2.5), math.radians(5)


class Distrust(Cause):
    """Why frames are not believed, the likeliest root cause first."""

    NO_SCENE = (
        "the images show no scene passing by; check for a covered lens, darkness, fog or a "
        "vehicle close ahead"
    )
    STUCK = "the ground stays put in the image; check for a cover, or for frames that are torn"
    RECEDES = "the scene recedes while the vehicle drives forward; use the front camera"
    BLURRED = "the images are blurred; check the focus, and clean or demist the lens"
    SIDE = "nothing is seen on the {}; clear the view, or point the camera ahead"
    MIRRORED = (
        "the images turn the opposite way to odometry; check that they are not mirrored or upside "
        "down, and that odometry has y left and z up"
    )
    TURN = (
        "the images do not turn as odometry does; check that both are of this vehicle and on one "
        "clock, and check the focal length and any IMU"
    )
    SPEED = "the road does not pass at odometry's speed; check that both are of this vehicle"
    LENS = "the images do not fit the lens; check the field of view, and that they are upright"
    UNSTEADY = "the images show no steady motion; check for fog, spray or a loose camera"


def without_odometry(fault: Fault | None) -> Fault | None:
    """Blame the lens for a disagreement with motion that came from the same images."""
    blames_odometry = fault and fault.cause in (Distrust.MIRRORED, Distrust.TURN, Distrust.SPEED)
    return Distrust.LENS() if blames_odometry else fault


class Trust:
    """Each kind of evidence keeps a suspicion of its own, and clears it by itself."""

    def __init__(self) -> None:
        self._suspicions: dict[Cause, Suspicion] = {
            cause: Suspicion() for cause in (*Distrust, NoFrame.TOO_SLOW)
        }
        self._turns = Turns()

    @property
    def fault(self) -> Fault | None:
        """Why the present frames are not believed."""
        return next(filter(None, (each.fault for each in self._suspicions.values())), None)

    @property
    def is_calm(self) -> bool:
        """Whether nothing is held against the latest frames."""
        return all(suspicion.is_calm for suspicion in self._suspicions.values())

    @property
    def is_clean(self) -> bool:
        """Whether nothing at all is held against the camera, however slight."""
        return not any(suspicion.level for suspicion in self._suspicions.values())

    def fault_at(self, stamp: int) -> Fault | None:
        """Return why the frame at a stamp is not believed, by all that is known now."""
        return next(
            filter(None, (each.fault_at(stamp) for each in self._suspicions.values())), None
        )

    def weigh_gap(self, since: int, *, is_wide: bool) -> None:
        """Take whether two frames were too far apart to be checked against each other."""
        self._add(NoFrame.TOO_SLOW(), since + 1, 0.5 if is_wide else -0.5)

    def weigh_motion(self, pair: Pair, estimator: Estimator) -> None:
        """Take what a pair's tracks show."""
        since, stride = pair.before.point.stamp, pair.stride
        self._add(Distrust.NO_SCENE(), since, -0.25 if stride else 0.3)
        if not stride:
            return
        if (pitch := estimator.values.get("pitch")) is not None:
            self._add(Distrust.STUCK(), since, 0.5 if _is_stuck(pair, pitch) else -0.5)
        self._add(Distrust.BLURRED(), since, 0.3 if _is_blurred(pair.after) else -0.3)
        self._add(Distrust.RECEDES(), since, 0.3 if stride.travel[2] < 0 else -0.2)
        # In a turn, a camera ahead of the rear axle also moves sideways.
        slack = MAX_SWERVE + 3 * abs(pair.curvature)
        steady = stride.travel[2] > 0 and estimator.direction.is_near(pair.forward(stride), slack)
        self._add(Distrust.UNSTEADY(), since, -0.15 if steady else 0.12)
        if steady:
            self._weigh_turns(self._turns.compare(since, pair.seen_turn, pair.turn), pair)

    def weigh_speed(self, since: int, soundings: Soundings, plane: Plane) -> None:
        """Take how fast the road slid past, against the height that earlier pairs gave."""
        if (disagrees := plane.disagrees(soundings)) is not None:
            self._add(Distrust.SPEED(), since, 0.25 if disagrees else -0.34)

    def weigh_view(self, since: int, open_bearings: Array) -> None:
        """Take the bearings in which the view is open."""
        left, right = open_bearings.max(initial=0), -open_bearings.min(initial=0)
        side = "left" if left < right else "right"
        self._add(Distrust.SIDE(side), since, 1.0 if min(left, right) < MIN_SIDE else -0.5)

    def _weigh_turns(self, agreement: Agreement, pair: Pair) -> None:
        # A straight road cannot show that left and right are no longer swapped.
        mirrored, turn = {
            Agreement.OPPOSITE: (0.5, 0.5),
            Agreement.DIFFERENT: (0.0, 0.5),
            Agreement.NO_TURN: (0.0, -pair.driven / 80),
            Agreement.SAME: (-0.25, -0.15),
        }[agreement]
        since = self._turns.since if turn > 0 else pair.before.point.stamp
        self._add(Distrust.MIRRORED(), since, mirrored)
        self._add(Distrust.TURN(), since, turn)

    def _add(self, fault: Fault, since: int, weight: float) -> None:
        self._suspicions[fault.cause].add(weight, since, fault)


def _is_stuck(pair: Pair, pitch: float) -> bool:
    camera = pair.after.camera
    rows = slice(*(max(round(camera.cy + camera.fy * math.tan(a - pitch)), 0) for a in GROUND_BAND))
    before, after = pair.before.grey[rows], pair.after.grey[rows]
    return before.size > 0 and is_unchanged(before, after)


def _is_blurred(shot: Shot) -> bool:
    return shot.softness > max(MAX_BLUR * shot.reduced(COARSE).camera.fx, MAX_BLUR_PIXELS)
