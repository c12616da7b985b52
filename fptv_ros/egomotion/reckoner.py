"""Follows the camera from view to view. `Reckoner.take` is the algorithm."""

import math
from enum import Enum, auto

from fptv_ros.camera.stride import MIN_TRACKS
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import Pose

from .distortion import Distortion
from .landmarks import NO_LANDMARKS, Landmarks, replenish
from .look import Look
from .move import Move
from .pace import guess_step, measure_step, opens_out, ranged
from .steering import MAX_CURVATURE, Steering
from .sweep import sweep
from .view import View
from .yardstick import Yardstick

MIN_STEP = 0.12  # camera heights. A shorter one shows too little parallax, so it is left to grow.
CRAWL = 1.5  # camera heights a second. Below it, a view that shows no move is taken as a stop.
BRAKING = 3.0  # camera heights a second, each second
TURN_SLACK = 0.03  # radians in one move, beyond a car's tightest turn
TURN_MEMORY = 0.7  # seconds over which a turn that is not seen dies away
SLOPE_MEMORY = 150.0  # camera heights over which the pitch returns to level, as it drifts
KEY_LIFE = 2 * SECOND  # at a standstill, since the light changes
MAX_OWED = 6.0  # camera heights that are made up for, of what was driven with no scale
OTHER_LENS = 0.15  # a change of distortion that voids what was learnt through the old one
DOUBT = 0.3  # of the weight on earlier soundings, after a step that was not measured


class Seen(Enum):
    """What a view showed."""

    MOVING = auto()
    STANDING = auto()
    NOTHING = auto()


class Reckoner:
    """Measures each view against the last one that moved, so that standing adds no drift.

    `speed` is in camera heights a second, negative in reverse, and `rate` in radians a second.
    """

    def __init__(self, view: View, pose: Pose, distortion: Distortion | None) -> None:
        self.distortion = distortion
        self.pose, self.speed, self.rate = pose, 0.0, 0.0
        self._steering, self._yardstick = Steering(), Yardstick(view)
        self._stamp, self._owed = view.stamp, 0.0
        self._cruise = 0.0  # the speed of the last move, which a repeated frame does not change
        self._key, self._landmarks = view, NO_LANDMARKS
        self._start_from(view, NO_LANDMARKS)

    @property
    def has_scale(self) -> bool:
        """Whether the road has been seen to pass. Until then, the pose does not move."""
        return self._yardstick.is_set

    @property
    def is_inverted(self) -> bool:
        """Whether the road has been seen to pass overhead."""
        return self._yardstick.uprightness.is_inverted

    def take(self, view: View, roll: float) -> Seen:
        """Bring the pose up to a view."""
        seconds, self._stamp = (view.stamp - self._stamp) / SECOND, view.stamp
        yaw, step = self.rate * seconds, self._cruise * seconds
        look = self._look(view, yaw, step)
        swept = None
        if look.is_poor and (swept := sweep(self._key, view, self._steering.forward)) is not None:
            look = max(look, self._look(view, swept, step), key=lambda each: each.explained)
        if look.move and (length := self._length(look, look.move, step)):
            self._advance(view, look.pixels[look.moved], look.move, length, roll)
            self._try_lenses(look, look.move, view.camera.fx)
            return Seen.MOVING if self.has_scale else Seen.NOTHING
        is_slow = abs(self.speed) < CRAWL
        if look.is_still or not self.speed or (is_slow and look.is_steady):
            self._stand(view, look.found.where(~look.moved))
            return Seen.STANDING if look.is_steady else Seen.NOTHING
        if swept is not None:
            self.rate = swept / seconds
        self._coast(view, seconds, BRAKING * (is_slow or look.is_at_rest))
        return Seen.NOTHING

    def _look(self, view: View, yaw: float, step: float) -> Look:
        return Look(self._landmarks, self._key, view, self._steering, yaw, step)

    def _length(self, look: Look, move: Move, expected: float) -> float | None:
        """Return a move's step, negative in reverse, unless it is not the vehicle's own."""
        sense = self._steering.sense(move.midway)
        step = measure_step(look.found.where(look.moved), move)
        is_slow, is_guessed = abs(self.speed) < CRAWL, step is None
        needs_proof = not self.speed or (is_slow and is_guessed)
        if not sense or (needs_proof and not opens_out(move)):
            return None
        if step is None:
            if sense * (self.speed or 1) < 0:
                return None
            step = abs(expected) if self.speed else guess_step(move)
        # A bus that fills the view sweeps past as a turn on the spot would.
        yaw, _ = self._steering.angles(move.turn)
        if needs_proof and abs(yaw) > MAX_CURVATURE * step + TURN_SLACK:
            return None
        if step < MIN_STEP and (needs_proof or abs(yaw) < TURN_SLACK):
            return None
        if is_guessed:
            self._yardstick.fade(DOUBT if self.speed else 0)
        return sense * max(step, MIN_STEP / 2)

    def _advance(self, view: View, pixels: Array, move: Move, step: float, roll: float) -> None:
        steering, yardstick, travel = self._steering, self._yardstick, move.midway
        (yaw, nod), factor = steering.angles(move.turn), 1.0
        if step > 0:
            steering.learn(travel, yaw, step, roll)
            factor = yardstick.advance(view, move.turn, move.travel * step, steering.level)
            step *= factor
        else:
            yardstick.restart(view)
        seconds = (view.stamp - self._key.stamp) / SECOND
        self._cruise = self.speed = step / seconds
        self.rate = yaw / seconds
        # What was driven before the road first gave the scale is made up for when it does.
        self._owed = min(self._owed * factor + abs(step), MAX_OWED + abs(step))
        self._go(self._owed * yardstick.is_set, steering.bearing(travel), yaw, nod)
        self._owed *= not yardstick.is_set
        self._key = view
        self._landmarks = replenish(ranged(pixels, move, abs(step)), view, steering.forward)

    def _try_lenses(self, look: Look, move: Move, focal: float) -> None:
        if not (distortion := self.distortion):
            return
        before = distortion.barrel
        distortion.add(look.found.pixels[look.moved], look.pixels[look.moved], move, focal)
        if abs(distortion.barrel - before) > OTHER_LENS:
            self._yardstick.fade(0)
            self._steering.forget()

    def _stand(self, view: View, unmoved: Landmarks) -> None:
        self.speed = self.rate = 0.0
        is_worth_keeping = self.has_scale or len(unmoved.pixels) >= MIN_TRACKS
        if view.stamp - self._key.stamp > KEY_LIFE or not is_worth_keeping:
            self._cruise = 0.0
            self._start_from(view, unmoved)

    def _coast(self, view: View, seconds: float, braking: float) -> None:
        self._go(self.speed * seconds * self._yardstick.is_set, 0.0, self.rate * seconds, 0.0)
        self.rate *= math.exp(-seconds / TURN_MEMORY)
        self.speed -= math.copysign(min(braking * seconds, abs(self.speed)), self.speed)
        self._cruise = self.speed
        self._yardstick.fade(DOUBT)
        self._start_from(view, NO_LANDMARKS)

    def _start_from(self, view: View, kept: Landmarks) -> None:
        self._key, self._landmarks = view, replenish(kept, view, self._steering.forward)
        self._yardstick.restart(view)

    def _go(self, step: float, bearing: float, yaw: float, nod: float) -> None:
        before = self.pose
        moved = before._replace(yaw=before.yaw + yaw / 2 + bearing).moved(step)
        pitch = (before.pitch + nod) * math.exp(-abs(step) / SLOPE_MEMORY)
        self.pose = moved._replace(yaw=before.yaw + yaw, pitch=pitch)
