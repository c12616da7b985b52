"""Turns frames into poses in metres, and decodes only the frames that this takes."""

from collections.abc import Iterator

from fptv_ros.camera.lens import BadCalibration, Camera
from fptv_ros.camera.lens_choice import lens_for
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import SECOND, Finding, Frame, FrameIds, Odometry
from fptv_ros.common.faults import Cause
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.synchroniser import MAX_DELAY, Break
from fptv_ros.motion.track import MAX_GAP

from .continuity import Continuity
from .distortion import Distortion, bent, is_wide_guess
from .reckoner import Reckoner
from .view import make_view

ASSUMED_HEIGHT = 1.55  # metres: between a windscreen's 1.3 and a roof's 1.65
FRAME_IDS = FrameIds(fixed="visual_odom")  # not `odom`, which TF may know as something else
# A frame is used after the shorter period if the vehicle has gone or turned enough since the last.
PERIODS = 0.085, 0.185  # seconds
ENOUGH_STEP = 0.4  # camera heights
ENOUGH_TURN = 0.025  # radians


class Lens(Cause):
    """What the images show of a lens."""

    BARREL = "barrel distortion of {:.2f}, from 0 for a pinhole to 1 for a fisheye (estimated)"


class Odometer:
    """One run. `camera` is the lens as given. Poses are of the vehicle frame."""

    def __init__(self, camera: Camera | None, fov: float | None, dropped: DroppedInput) -> None:
        self.camera, self._fov, self._dropped = camera, fov, dropped
        self._reckoner: Reckoner | None = None
        self._continuity = Continuity(dropped)
        self._stamp, self._barrel = 0, 0.0  # at the last frame used
        self._lens: Camera | None = None  # as given for that frame
        self._first: int | None = None  # the stamp of the first frame

    def take(
        self, frame: Frame, mount: Mount
    ) -> Iterator[Odometry | Frame | Camera | Finding | Break]:
        """Yield the frame, after its pose if it is used. Only then does it keep its pixels."""
        # Before the first pose, a frame could never be given one.
        passed = [frame._replace(load=None)] if self._reckoner else []
        self._first = frame.stamp if self._first is None else self._first
        if frame.load is None or not self._is_due(frame.stamp):
            yield from passed
            return
        try:
            image = frame.load()
            lens = lens_for(image.shape[1], image.shape[0], self.camera, self._fov)
        except BadMessageError as error:
            # The first camera_info may arrive just after the first image.
            is_early = 0 <= frame.stamp - self._first < MAX_DELAY
            if not (is_early and error.fault.cause is BadCalibration.MISSING):
                self._dropped.add(error.fault)
            yield from passed
            return
        is_new = lens != self._lens
        reckoner, is_broken = self._measure(frame.stamp, image, lens, mount.roll)
        if is_broken:
            yield Break.JUMP
        barrel = reckoner.distortion.barrel if reckoner.distortion else 0.0
        if barrel != self._barrel or (barrel and is_new):
            self._barrel = barrel
            yield bent(lens, barrel) if barrel else lens
            yield Finding("lens", Lens.BARREL(barrel))
        pose = reckoner.pose
        pose = pose._replace(x=pose.x * mount.height, y=pose.y * mount.height)
        yield Odometry(frame.stamp, pose.moved(-mount.x, -mount.y), *FRAME_IDS)
        # Trust judges frames only while the vehicle moves, so it would let these two kinds pass.
        is_doubtful = not reckoner.has_scale or (self._continuity.is_broken and not reckoner.speed)
        yield frame._replace(load=None if is_doubtful else lambda: image)

    def _is_due(self, stamp: int) -> bool:
        reckoner, seconds = self._reckoner, (stamp - self._stamp) / SECOND
        if not reckoner or not -MAX_DELAY / SECOND <= seconds < PERIODS[1]:
            return True
        if seconds < PERIODS[0]:
            return False
        is_far = abs(reckoner.speed) * seconds > ENOUGH_STEP
        return is_far or abs(reckoner.rate) * seconds > ENOUGH_TURN or not reckoner.has_scale

    def _measure(
        self, stamp: int, image: Array, lens: Camera, roll: float
    ) -> tuple[Reckoner, bool]:
        """Move the pose on, and say whether its link with earlier poses is lost."""
        old, elapsed, is_same = self._reckoner, stamp - self._stamp, lens == self._lens
        self._stamp, self._lens = stamp, lens
        keeps_lens = bool(old and is_same and elapsed > 0)
        seen_by = bent(lens, self._barrel) if keeps_lens and self._barrel else lens
        view = make_view(stamp, image, lens, seen_by)
        if old and keeps_lens and elapsed <= MAX_GAP:
            return old, self._continuity.weigh(view, old, roll, elapsed)
        fresh = Distortion(view.camera) if not keeps_lens and is_wide_guess(lens) else None
        # When time goes back, all starts again, so that each lap of a bag gives the same poses.
        pose = old.pose if old and elapsed > 0 else Pose(0, 0, 0)
        self._reckoner = Reckoner(view, pose, old.distortion if old and keeps_lens else fresh)
        self._continuity = Continuity(self._dropped)
        return self._reckoner, bool(old) and elapsed > 0
