"""One search of a view for the landmarks of an earlier one."""

from fptv_ros.camera.stride import MIN_TRACKS, half

from .landmarks import Landmarks, bearings, sight
from .move import Move, find_move
from .pace import has_moved, stands
from .steering import Steering
from .view import View

POOR = 0.2  # of the landmarks. With fewer accounted for, the search may have started badly.


class Look:
    """`found` are at `pixels`, and `move` is the rigid motion of those that have `moved`, if any.

    The bonnet, a truck that keeps pace and dirt on the glass do not move, so they have no say.
    """

    def __init__(
        self, sought: Landmarks, key: View, view: View, steering: Steering, yaw: float, step: float
    ) -> None:
        """`yaw` and `step` are the motion that is expected."""
        turn, travel = steering.turn(yaw), steering.travel(yaw, step)
        self._sought = len(sought.pixels)
        self.found, self.pixels = sight(sought, key, view, turn, half(turn) @ travel * abs(step))
        self.moved, self.is_still = (
            has_moved(self.found, self.pixels),
            stands(self.found, self.pixels),
        )
        self.move: Move | None = None
        if not self.is_still and self.moved.sum() >= MIN_TRACKS:
            before, after = (
                bearings(view.camera, ends[self.moved]) for ends in (self.found.pixels, self.pixels)
            )
            self.move = find_move(
                before, after, view.camera.fx, turn, travel, is_sure=steering.is_sure
            )

    @property
    def explained(self) -> int:
        """How many landmarks the move explains."""
        return int(self.move.fits.sum()) if self.move else 0

    @property
    def is_at_rest(self) -> bool:
        """Whether most landmarks are where they were, near or not."""
        return bool((~self.moved).sum() > self._sought / 2)

    @property
    def is_steady(self) -> bool:
        """Whether this is the earlier scene, at least in part, and so the camera can see."""
        return (
            self.is_still or (~self.moved).sum() >= MIN_TRACKS or len(self.moved) > self._sought / 2
        )

    @property
    def is_poor(self) -> bool:
        """Whether a search from another start is worth making."""
        return not (self.is_still or self.is_at_rest) and self.explained < POOR * self._sought
