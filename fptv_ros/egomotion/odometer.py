"""Turns frames into poses in metres, and decodes only the frames that this takes."""

from collections.abc import Iterator

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.lens_choice import lens_for
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import SECOND, Frame, FrameIds, Odometry
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.synchroniser import MAX_DELAY, Break
from fptv_ros.motion.track import MAX_GAP

from .continuity import Continuity
from .reckoner import Reckoner
from .view import make_view

# Metres, between a windscreen's 1.3 and a roof's 1.65. It is nearer the second, as streets that
# come out too wide are read better than streets that come out too narrow.
ASSUMED_HEIGHT = 1.55
FRAME_IDS = FrameIds(fixed="visual_odom")  # not `odom`, which TF may know as something else
# A frame is used after the shorter period if the vehicle has gone or turned enough since the last.
PERIODS = 0.085, 0.185  # seconds
ENOUGH_STEP = 0.4  # camera heights
ENOUGH_TURN = 0.025  # radians


class Odometer:
    """One run. The poses are of the vehicle frame, and their scale is the mount's height."""

    def __init__(self, fov: float | None, dropped: DroppedInput) -> None:
        self._fov, self._dropped = fov, dropped
        self._reckoner: Reckoner | None = None
        self._continuity = Continuity(dropped)
        self._pose, self._stamp = Pose(0, 0, 0), 0  # in camera heights, at the last frame used

    def take(
        self, frame: Frame, camera: Camera | None, mount: Mount
    ) -> Iterator[Odometry | Frame | Break]:
        """Yield the frame, after its pose if it is used. Only then does it keep its pixels."""
        if frame.load is None or not self._is_due(frame.stamp):
            yield frame._replace(load=None)
            return
        try:
            image = frame.load()
            lens = lens_for(image.shape[1], image.shape[0], camera, self._fov)
        except BadMessageError as error:
            self._dropped.add(error.fault)
            yield frame._replace(load=None)
            return
        if self._measure(frame.stamp, image, lens, mount.roll):
            yield Break.JUMP
        pose = self._pose._replace(x=self._pose.x * mount.height, y=self._pose.y * mount.height)
        yield Odometry(frame.stamp, pose.moved(-mount.x, -mount.y), *FRAME_IDS)
        yield frame._replace(load=(lambda: image) if self._is_placed else None)

    @property
    def _is_placed(self) -> bool:
        """Whether the last frame may be looked at. Trust can judge frames only while they move."""
        reckoner = self._reckoner
        assert reckoner
        return reckoner.has_scale and bool(reckoner.speed or not self._continuity.is_broken)

    def _is_due(self, stamp: int) -> bool:
        reckoner, seconds = self._reckoner, (stamp - self._stamp) / SECOND
        if not reckoner or not -MAX_DELAY / SECOND <= seconds < PERIODS[1]:
            return True
        if seconds < PERIODS[0]:
            return False
        is_far = abs(reckoner.speed) * seconds > ENOUGH_STEP
        return is_far or abs(reckoner.rate) * seconds > ENOUGH_TURN or not reckoner.has_scale

    def _measure(self, stamp: int, image: Array, lens: Camera, roll: float) -> bool:
        """Move the pose on, and return whether its link with earlier poses is lost."""
        view, reckoner = make_view(stamp, image, lens), self._reckoner
        elapsed, self._stamp = stamp - self._stamp, stamp
        if reckoner and 0 < elapsed <= MAX_GAP and reckoner.can_follow(view):
            speed = reckoner.speed
            is_broken = self._continuity.weigh(view, reckoner.take(view, roll), speed, elapsed)
            self._pose = reckoner.pose
            return is_broken
        if elapsed < 0:  # Each lap of a bag gives the same poses.
            self._pose = Pose(0, 0, 0)
        self._reckoner, self._continuity = Reckoner(view, self._pose), Continuity(self._dropped)
        return bool(reckoner) and elapsed > 0
