"""The same drive in a mirror, or through another camera."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import Announcement, Finding, Fix, Frame, MotionFromCamera, Odometry
from fptv_ros.offline.drives.base import Drive
from fptv_ros.pipeline import Event


class MirroredDrive:
    """Left and right swapped in the images, calibration, poses and longitudes."""

    def __init__(self, drive: Drive) -> None:
        self.name, self._drive = f"{drive.name} mirrored", drive
        self.frame_count = drive.frame_count

    def events(self) -> Iterator[Event]:
        """Yield the mirror image of each event."""
        return map(_mirrored, self._drive.events())


def _mirrored(event: Event) -> Event:
    if isinstance(event, Camera):
        distortion = list(event.distortion)
        if distortion and event.model != "equidistant":
            distortion[3] *= -1  # the tangential term that is odd in x
        return replace(event, cx=event.width - 1 - event.cx, distortion=tuple(distortion))
    if isinstance(event, Mount):
        return replace(event, yaw=-event.yaw, roll=-event.roll, y=-event.y)
    if isinstance(event, Frame):
        return _filtered(event, lambda image: cv2.flip(image, 1))
    if isinstance(event, Odometry):
        return event._replace(pose=event.pose._replace(y=-event.pose.y, yaw=-event.pose.yaw))
    if isinstance(event, Fix):
        return event._replace(lon=-event.lon)
    return event._replace(y=-event.y) if isinstance(event, Announcement) else event


class PoselessDrive:
    """A drive with its poses withheld, so that the motion comes from the camera."""

    def __init__(self, drive: Drive) -> None:
        self.name, self.frame_count, self._drive = drive.name, drive.frame_count, drive

    def events(self) -> Iterator[Event]:
        """Yield what does not rest on the poses."""
        yield MotionFromCamera()
        withheld = Odometry, Mount, Announcement, Finding
        yield from (event for event in self._drive.events() if not isinstance(event, withheld))


class ReprojectedDrive:
    """What another lens, turned by `mount`'s angles, would have seen from the same spot."""

    def __init__(self, drive: Drive, camera: Camera, mount: Mount) -> None:
        self.name, self._drive, self._camera = drive.name, drive, camera
        self.frame_count = drive.frame_count
        self._rays = np.insert(camera.every_ray(), 2, 1, axis=1) @ mount.to_level.T

    def events(self) -> Iterator[Event]:
        """Yield the new calibration and warped frames. What the old camera missed is black."""
        warp = None
        for event in self._drive.events():
            if isinstance(event, Camera):
                warp = warp or self._warp(event)
                yield self._camera
            else:
                yield _filtered(event, warp) if warp and isinstance(event, Frame) else event

    def _warp(self, source: Camera) -> Callable[[Array], Array]:
        points = self._rays @ source.matrix.T
        table = (points[:, :2] / points[:, 2:]).astype(np.float32)
        table = table.reshape(self._camera.height, self._camera.width, 2)
        if any(source.distortion) or source.model == "equidistant":
            pinhole = replace(source, model="plumb_bob", distortion=())
            bent = np.dstack(source.lookup(pinhole, np.eye(3)))
            table = cv2.remap(bent, table, None, cv2.INTER_LINEAR, borderValue=(-1e3, -1e3))  # type: ignore[call-overload]
        return partial(cv2.remap, map1=table, map2=None, interpolation=cv2.INTER_LINEAR)


def _filtered(frame: Frame, change: Callable[[Array], Array]) -> Frame:
    load = frame.load
    return frame._replace(load=lambda: change(load())) if load else frame
