"""Judges whether the poses still join up, after views that showed no motion."""

from fptv_ros.camera.calibration import BadMount
from fptv_ros.camera.exposure import ExposureCheck
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import SECOND
from fptv_ros.common.faults import Cause, Fault

from .reckoner import CRAWL, Reckoner, Seen
from .view import View

# Nanoseconds after which the vehicle may be anywhere.
MAX_LOSS = 5 * SECOND // 2
MAX_FREEZE = SECOND
MIN_LOSS = SECOND  # A shorter loss is not reported. Every start has one.


class Lost(Cause):
    """Why the camera gives no motion."""

    NO_MOTION = (
        "the images show no road passing by, so they give no motion; check for a covered lens, "
        "darkness, or a camera that does not face forward"
    )


class Continuity:
    """The track breaks when a loss grows too long, and again when that loss ends.

    So no result joins frames from its two sides, nor takes either for a place passed in between.
    """

    def __init__(self, dropped: DroppedInput) -> None:
        self._dropped, self._exposure = dropped, ExposureCheck()
        self._lost = 0  # nanoseconds
        self.is_broken = self._is_frozen = False

    def weigh(self, view: View, reckoner: Reckoner, roll: float, elapsed: int) -> bool:
        """Have the reckoner take a view, and return whether the track breaks."""
        speed, fault = reckoner.speed, self._fault(view)
        seen = reckoner.take(view, roll)
        # A still street can give identical frames too, but no vehicle stops dead.
        is_sudden = self._is_frozen or abs(speed) > 2 * CRAWL
        self._is_frozen = seen is Seen.STANDING and is_sudden and fault is not None
        is_lost = self._is_frozen or seen is Seen.NOTHING
        self._lost = (self._lost + elapsed) * is_lost
        if self._lost > MIN_LOSS:
            self._dropped.add(
                fault or (BadMount.INVERTED if reckoner.is_inverted else Lost.NO_MOTION)()
            )
        was_broken = self.is_broken
        self.is_broken = self._lost > (MAX_FREEZE if self._is_frozen else MAX_LOSS)
        return self.is_broken != was_broken

    def _fault(self, view: View) -> Fault | None:
        try:
            self._exposure.check(view.grey)
        except BadMessageError as error:
            return error.fault
        return None
