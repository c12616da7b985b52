"""A whole drive's frames, poses and fixes, read without decoding any image if it has poses."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fptv_ros.camera.calibration import Calibration
from fptv_ros.camera.lens import Camera
from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.arrays import Array
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import DamagedDriveError, FptvError
from fptv_ros.common.events import SECOND, Fix, Frame, MotionFromCamera, Odometry
from fptv_ros.common.geometry import Pose
from fptv_ros.display.emptiness import Unseen
from fptv_ros.egomotion.odometer import ASSUMED_HEIGHT, Odometer
from fptv_ros.junctions.result import Result
from fptv_ros.motion.track import TrackPoint, follows, is_usable

from .drives.base import Drive


class Spot(NamedTuple):
    """Where and when the vehicle was nearest to something."""

    stamp: int
    x: float
    y: float
    distance: float


class Survey:
    """Arrays over a drive: `frames` holds stamp and number, and `path` and `gps` two columns."""

    def __init__(
        self,
        drive: Drive,
        seen: Sequence[Odometry] | None = None,
        camera: CameraSettings | None = None,
    ) -> None:
        """`seen` spares measuring motion from the camera. If empty, the vehicle is left at rest."""
        self.name, self.whole, self.camera = drive.name, False, camera or CameraSettings()
        frames, poses, fixes, self.by_camera = [], [], [], False
        with suppress(DamagedDriveError):
            for event in drive.events():
                if isinstance(event, Frame):
                    frames.append((event.stamp, event.number))
                elif isinstance(event, Odometry) and is_usable(event.pose):
                    poses.append(event)
                elif isinstance(event, Fix):
                    fixes.append(event)
                self.by_camera |= isinstance(event, MotionFromCamera)
            self.whole = True
        if self.by_camera and seen is None:
            poses = list(_camera_poses(drive, self.camera))
        elif self.by_camera:
            poses = list(seen or ()) or [Odometry(stamp, Pose(0, 0, 0)) for stamp, _ in frames]
        if not frames or not poses:
            raise FptvError(
                f"{drive.name}: has no {'odometry' if frames else 'frames'} that can be read"
            )
        poses.sort()
        if min(frames)[0] > poses[-1].stamp or max(frames)[0] < poses[0].stamp:
            skew = frames[-1][0] - poses[-1].stamp
            raise FptvError(f"{drive.name}: {Unseen.CLOCKS(skew / SECOND)}")
        fixes.sort()
        self.frames = np.array(frames)
        self.stamps = np.array([sample.stamp for sample in poses])
        self.path = np.array([sample.pose[:2] for sample in poses])
        self.headings = np.unwrap([sample.pose.yaw for sample in poses])
        self.distances = _distances(poses)
        self.gps_stamps = np.array([fix.stamp for fix in fixes])
        self.gps = np.array([(fix.lat, fix.lon) for fix in fixes]).reshape(-1, 2)

    def spot_at(self, stamp: int) -> Spot:
        """Return the pose nearest in time."""
        index = int(np.abs(self.stamps - stamp).argmin())
        x, y = self.path[index].tolist()
        return Spot(int(self.stamps[index]), x, y, float(self.distances[index]))

    def frame_at(self, stamp: int) -> int:
        """Return the number of the frame nearest in time."""
        return int(self.frames[np.abs(self.frames[:, 0] - stamp).argmin(), 1])

    def spot_of(self, result: Result) -> Spot:
        """Place a result by its frame, so that a street driven twice is not confused."""
        if result.frame is None:
            return self.spot_at(self.stamps[np.hypot(*(self.path - result.centre[:2]).T).argmin()])
        return self.spot_at(self.frames[np.abs(self.frames[:, 1] - result.frame).argmin(), 0])

    def lat_lon_at(self, stamps: Array) -> Array:
        """Return the GPS position at each stamp."""
        origin = self.gps_stamps[0]
        return np.stack(
            [np.interp(stamps - origin, self.gps_stamps - origin, axis) for axis in self.gps.T], -1
        )


def _camera_poses(drive: Drive, camera: CameraSettings) -> Iterator[Odometry]:
    """Yield the poses that a drive's frames give, at the set or the assumed height."""
    odometer, calibration = Odometer(None, camera.fov, DroppedInput()), Calibration(camera)
    calibration.give_scale(ASSUMED_HEIGHT)
    with suppress(DamagedDriveError):
        for event in drive.events():
            if isinstance(event, Camera):
                odometer.camera = event
            elif isinstance(event, Frame):
                made = odometer.take(event, calibration.mount)
                yield from (each for each in made if isinstance(each, Odometry))


def _distances(samples: list[Odometry]) -> Array:
    """Return the metres driven at each sample, as a track counts them. A jump adds none."""
    points = [TrackPoint(samples[0].stamp, samples[0].pose, 0.0)]
    for sample in samples[1:]:
        last = points[-1]
        point = last.onward(sample.stamp, sample.pose)
        points.append(point if follows(last, sample) else point._replace(distance=last.distance))
    return np.array([point.distance for point in points])
