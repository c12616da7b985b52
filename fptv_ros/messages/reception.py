"""Turns a vehicle's messages into the classifier's events, for the node and for bags alike."""

from collections.abc import Collection
from typing import Any

from fptv_ros.camera.mount import Mount
from fptv_ros.camera.placement import differs, find_mount
from fptv_ros.common.events import Announcement, Finding, Fix, MotionFromCamera, Odometry, Skipped
from fptv_ros.common.faults import Cause, Fault
from fptv_ros.common.geometry import Pose
from fptv_ros.common.rigid import OPTICAL
from fptv_ros.egomotion.odometer import FRAME_IDS
from fptv_ros.junctions.relocation import Relocation
from fptv_ros.motion.choice import PROBATION, Motion
from fptv_ros.motion.names import CAMERA
from fptv_ros.motion.sources.base import Source
from fptv_ros.motion.transforms import is_base
from fptv_ros.pipeline import Event

from .camera_feed import CameraFeed
from .inputs import IMAGES
from .to_events import READINGS, stamp_of, to_announcement

ALWAYS = frozenset((*IMAGES, "camera_info", "junction", "tf_static"))
TURNED = "_flu"  # forward, left, up


class Origin(Cause):
    """Where the motion comes from."""

    SOURCE = "{} ({})"


class Reception:
    """One run. `wanted` names the inputs that are worth reading at present.

    `unstamped` names those whose last stamp was zero. One zero is a drive that starts at zero,
    and more mean that the publisher sets no stamps.
    """

    def __init__(
        self,
        motion: str = "auto",
        inputs: Collection[str] | None = None,
        *,
        rectified: bool | None = None,
        needs_gps: bool = True,
        loops: bool = True,
        colour: bool = True,
    ) -> None:
        self.motion, self.camera = (
            Motion(motion, inputs),
            CameraFeed(rectified=rectified, loops=loops, colour=colour),
        )
        self.unstamped: set[str] = set()
        self._always = ALWAYS | ({"fix"} if needs_gps else set())
        self._tree = self.motion.rig.tree
        self._relocation = Relocation(self._tree)
        self._mount, self._placed_for = Mount(), (-1, "", "", 0.0)
        self._mount_moves = False
        self._method: Fault | None = None
        self._pose: Odometry | None = None
        self.by_camera, self._has_said_so = motion == CAMERA, False
        self.wanted = self._always | self.motion.inputs | (set() if self.by_camera else {"tf"})

    def take(self, name: str, message: Any, now: int) -> list[Event]:
        """Return the events that a message completes. `now` is when it was recorded or heard."""
        if name == "camera_info":
            return self.camera.take_info(message)
        stamp = self._stamp(name, message, now)
        if name in IMAGES:
            events = self.camera.take_image(name, message, stamp)
            self.motion.rig.camera = self.camera.frame
            return [*(self._without_poses(stamp) if self.by_camera else self._place()), *events]
        if name == "junction":
            heard = to_announcement(message, stamp)
            if heard.frame_id.endswith(TURNED):  # It is in a frame of the outputs already.
                return [heard]
            self._relocation.add(heard)
            return []
        reading = READINGS[name](message, stamp)
        if isinstance(reading, Skipped):
            return [reading]
        poses, source = self.motion.take(reading), self.motion.source
        fixes = [reading] if isinstance(reading, Fix) else []
        return [*fixes, *self._follow(poses, source)] if poses and source else [*fixes]

    def _stamp(self, name: str, message: Any, now: int) -> int:
        """Return a message's stamp, or for TF the stamp of links that have none."""
        if stamp := first_stamp(message):
            self.unstamped.discard(name)
            return stamp
        stamp = now if name in self.unstamped else 0
        self.unstamped.add(name)
        return stamp

    def _without_poses(self, stamp: int) -> list[Event]:
        """Return what comes before an image, when the classifier is to find the motion itself."""
        events: list[Event] = [] if self._has_said_so else [MotionFromCamera()]
        self._has_said_so = True
        # With /tf unread, no announcement is placed by this pose.
        return [
            *events,
            *self._relocation.release(Odometry(stamp, Pose(0, 0, 0), *FRAME_IDS), None),
        ]

    def _follow(self, poses: list[Odometry], source: Source) -> list[Event]:
        events: list[Event] = []
        if (method := Origin.SOURCE(self.motion.name, source.method)) != self._method:
            self._method = method
            events.append(Finding("motion source", method))
        if source.warning:
            events.append(Skipped(source.warning))
        if source.is_optical and (left := self.camera.baseline):
            poses = [sample._replace(pose=sample.pose.moved(0, left)) for sample in poses]
        is_first, self._pose = self._pose is None, poses[-1]
        events += self._place() if is_first else []
        events += self._relocation.release(self._pose, source.world)
        self._economise()
        return _renamed([*events, *poses], self._pose, source)

    def _economise(self) -> None:
        """Stop reading what is not in use. /tf gets some seconds to place a camera that is new."""
        is_early = not self.motion.is_settled or self.camera.heard < PROBATION
        needs_tf = is_early or self._mount_moves or self._relocation.wants_tf
        wanted = self._always | self.motion.inputs | ({"tf"} if needs_tf else set())
        if "tf" in self.wanted - wanted:
            self._tree.forget_dynamic()
        self.wanted = wanted

    def _place(self) -> list[Event]:
        """Return the mount if TF has changed it. One that is the same as the default is no news."""
        pose, source, camera = self._pose, self.motion.source, self.camera
        if not pose or not source or source.is_optical:
            return []
        vehicle = pose.child_frame_id
        state = self._tree.version, vehicle, camera.frame, camera.baseline
        if state == self._placed_for and not self._mount_moves:
            return []
        self._placed_for = state
        mount = find_mount(self._tree, pose.frame_id, vehicle, camera.frame, camera.baseline)
        path = self._tree.path(vehicle, camera.frame) if mount else None
        self._mount_moves = any(not edge.static for up in path or () for edge in up)
        if not mount or not differs(mount, self._mount):
            return []
        self._mount = mount
        return [mount]


def _renamed(events: list[Event], now: Odometry, source: Source) -> list[Event]:
    """Give optical frames other names, as all that is published has x forward and z up."""
    is_camera = source.is_optical and not is_base(now.child_frame_id)  # A pose may name no child.
    optical = (now.frame_id, source.world is OPTICAL), (now.child_frame_id, is_camera)
    names = {name: f"{name}{TURNED}" for name, is_optical in optical if is_optical}
    for index, event in enumerate(events if names else ()):
        if isinstance(event, Odometry):
            events[index] = Odometry(*event[:2], *(names.get(name, name) for name in event[2:]))
        elif isinstance(event, Announcement) and event.frame_id in names:
            point = event.x, event.y, event.z
            x, y, z = point if event.frame_id == now.frame_id else OPTICAL.apply(point)
            events[index] = event._replace(x=x, y=y, z=z, frame_id=names[event.frame_id])
    return events


def first_stamp(message: Any) -> int:
    """Return a message's stamp. That of TF is its first link's."""
    return next(map(stamp_of, getattr(message, "transforms", (message,))), 0)
