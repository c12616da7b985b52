"""Notices a scene that passes by while the vehicle's motion says that it stands."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import BadMessageError
from fptv_ros.common.events import SECOND
from fptv_ros.common.faults import Cause
from fptv_ros.common.geometry import Pose
from fptv_ros.motion.track import TrackPoint

from .shot import COARSE, Shot
from .stride import solve, unit_rays
from .tracks import Tracks, follow

PERIOD = SECOND * 9 // 50  # between the frames that are looked at
SLACK = 0.03  # metres from where it stopped, within which it stands
MIN_SWEEP = 0.02  # radians that a track must move. A crawl, which GPS may not show, moves it less.
DOUBTFUL, CERTAIN = 2, 4  # looks that show it driving
MISSED = 0.35  # of such a look, which one that does not takes back
# Traffic passes on one side or across, and a vehicle that drives sees both sides open out.
MIN_EACH_SIDE = 5  # tracks
MIN_FORWARD = 0.85  # the cosine of the direction of travel
MAX_STILL = 0.33  # the share of edges that stay put. Behind oncoming traffic, more of them do.
EDGE = 16  # grey levels
SIDE = 0.1  # of the image's width, from its middle


class Stuck(Cause):
    """Why the vehicle is not where its motion says."""

    MOTION = "the scene passes by, but the vehicle's motion says that it stands; check its source"


class Standstill:
    """`passes` weighs the looks since the stop that showed the vehicle driving."""

    def __init__(self) -> None:
        self.passes = 0.0
        self._stop, self._looked = Pose(math.inf, 0, 0), 0  # where it stands, and a stamp
        self._shot: Shot | None = None

    def watch(self, point: TrackPoint, shoot: Callable[[], Shot]) -> bool:
        """Take where a frame was taken, and return whether the motion has surely stuck."""
        (stamp, pose, _), before = point, self._shot
        if pose.gap(self._stop) > SLACK or stamp < self._looked:
            self.passes, self._stop, self._looked, self._shot = 0.0, pose, stamp, None
        elif stamp - self._looked >= PERIOD:
            self._looked = stamp
            try:
                self._shot = shoot().reduced(COARSE)
            except BadMessageError:
                return False
            drives = before is not None and _opens_out(before, self._shot)
            self.passes = min(self.passes + 1, CERTAIN) if drives else max(self.passes - MISSED, 0)
            return self.passes == CERTAIN
        return False


def _opens_out(before: Shot, after: Shot) -> bool:
    if before.camera != after.camera or _still_share(before.grey, after.grey) > MAX_STILL:
        return False
    turn = cv2.Rodrigues(np.array([0.0, after.point.pose.yaw - before.point.pose.yaw, 0.0]))[0]
    tracks = follow(before, after, turn)
    sweeps = unit_rays(tracks.before) @ turn.T - unit_rays(tracks.after)
    swept = np.linalg.norm(sweeps, axis=1) > MIN_SWEEP
    stride = solve(Tracks(*(part[swept] for part in tracks)), after.camera.fx)
    if not stride or stride.travel[2] < MIN_FORWARD:
        return False
    across = stride.pixels[:, 0] - 0.5
    return bool(min((across < -SIDE).sum(), (across > SIDE).sum()) >= MIN_EACH_SIDE)


def _still_share(before: Array, after: Array) -> float:
    """Return the share of the upright edges above any bonnet that are where they were."""
    one, other = (np.diff(grey[: len(grey) * 2 // 3].astype(np.int16)) for grey in (before, after))
    edges = np.abs(other) > EDGE
    return float((edges & (3 * np.abs(other - one) < np.abs(other))).sum() / max(edges.sum(), 1))
