"""A drive with the lens, poses and GPS that a user gave in files beside it."""

import logging
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.errors import DamagedDriveError, FptvError
from fptv_ros.common.events import SECOND, Fix, Frame, MotionFromCamera, Odometry
from fptv_ros.common.geometry import east_north, path_lengths
from fptv_ros.motion.choice import Motion
from fptv_ros.motion.track import MAX_GAP
from fptv_ros.pipeline import Event

from .base import Recording, Selection
from .sidecars.calibration import read_calibration
from .sidecars.gps import read_track
from .sidecars.poses import read_pose_file, to_odometry

STANDING = 10.0  # metres between two fixes
MAX_LOST = 0.1  # the share of a drive that GPS may miss, and still give its motion

log = logging.getLogger(__name__)


class AccompaniedDrive:
    """What a file gives takes the place of what the drive has of that kind."""

    def __init__(self, drive: Recording, selection: Selection) -> None:
        self.name, self.frame_count, self.created = drive.name, drive.frame_count, drive.created
        self._drive, given, motion = drive, selection.sidecars.of(drive.name), selection.motion
        self._camera = given.camera_info and read_calibration(
            given.camera_info, rectified=selection.rectified
        )
        frames = _frame_stamps(drive) if given.poses or given.gps else {}
        span = min(frames.values(), default=0), max(frames.values(), default=0)
        poses, fixes = list[Odometry](), list[Fix]()
        if given.gps:
            series = read_track(given.gps)
            rows = series.timed(frames, drive.created, given.gps_offset, "--gps-offset")
            fixes = [Fix(stamp, *position) for stamp, position in rows]
        if given.poses and motion in ("auto", "odometry", "pose"):
            places = read_pose_file(given.poses)
            poses = to_odometry(
                places.timed(frames, drive.created, given.poses_offset, "--poses-offset")
            )
        elif fixes and (
            motion == "gps"
            or (motion == "auto" and not drive.has_motion and self._covers(fixes, *span))
        ):
            gps = Motion("gps")
            poses = [sample for fix in fixes for sample in gps.take(fix)]
        fixes = [fix for fix in fixes if span[0] <= fix.stamp <= span[1] + MAX_GAP]
        if given.gps and len(fixes) == 1:  # It would stand for the whole drive.
            log.warning("%s: has one fix within the drive; are its times in seconds?", given.gps)
            fixes = []
        self._added: list[Fix | Odometry] = [*fixes, *_within(poses, *span)]
        self._added.sort(key=lambda event: event.stamp)
        self._replaced: set[type] = {type(event) for event in (self._camera, *self._added)}
        if Odometry in self._replaced:
            self._replaced.add(MotionFromCamera)
        self.has_motion = drive.has_motion or Odometry in self._replaced
        self.has_lens = drive.has_lens or Camera in self._replaced

    def events(self) -> Iterator[Event]:
        """Yield the drive's events, with the files' among them in the order of their stamps."""
        if self._camera:
            yield self._camera
        waiting = deque(self._added)
        for event in self._drive.events():
            while isinstance(event, Frame) and waiting and waiting[0].stamp <= event.stamp:
                yield waiting.popleft()
            if type(event) not in self._replaced:
                yield event
        yield from waiting

    def _covers(self, fixes: list[Fix], first: int, last: int) -> bool:
        """Whether fixes give motion for nearly all of the time from one stamp to another."""
        taken = np.array([fix.stamp for fix in fixes])
        stamps = taken.clip(first, last)
        places = np.array([(fix.lat, fix.lon) for fix in fixes])
        steps = np.diff(path_lengths(east_north(places, places[0])))
        is_gap = (np.diff(taken) > MAX_GAP) & (steps > STANDING)  # Loggers pause at a stop.
        ends = [end for end in (stamps[0] - first, last - stamps[-1]) if end > MAX_GAP]
        lost = np.diff(stamps) @ is_gap + sum(ends)
        if is_patchy := lost > MAX_LOST * (last - first):
            log.warning(
                "%s: the motion comes from the camera, as GPS has gaps for %.0f s of %.0f",
                self.name,
                lost / SECOND,
                (last - first) / SECOND,
            )
        return not is_patchy


def _frame_stamps(drive: Recording) -> dict[int, int]:
    stamps = {}
    with suppress(DamagedDriveError):
        for event in drive.events():
            if isinstance(event, Frame):
                stamps[event.number] = event.stamp
    if not stamps:
        raise FptvError(f"{drive.name}: has no frames that can be read")
    return stamps


def _within(poses: list[Odometry], first: int, last: int) -> list[Odometry]:
    """Return the poses from one stamp to another, with one at each where it lies between two."""
    stamps, ends = [sample.stamp for sample in poses], []
    for stamp in (first, last):
        index = bisect_left(stamps, stamp)
        if 0 < index < len(poses) and stamps[index] != stamp:
            before, after = poses[index - 1 : index + 1]
            share = (stamp - before.stamp) / (after.stamp - before.stamp)
            ends.append(Odometry(stamp, before.pose.towards(after.pose, share)))
    return [*ends, *(sample for sample in poses if first <= sample.stamp <= last)]
