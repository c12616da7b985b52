"""KITTI odometry sequences: `sequences/NN/` with its poses in `poses/NN.txt`."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from fptv_ros.core.camera import Camera
from fptv_ros.core.events import SECOND, Event, Frame, Odometry
from fptv_ros.core.geometry import OPTICAL_TO_BODY, Pose, rotation
from fptv_ros.errors import FptvError

from .kitti import KittiDrive, checked_stamp, find_frames, parse_numbers, read_camera, read_lines


def read_odometry_sequence(path: Path, camera: str | None) -> KittiDrive:
    """Open a sequence folder."""
    index, files = find_frames(path, "image_{}", camera)
    lens, left = read_camera(path / "calib.txt", f"P{index}", files)
    stamps = [
        checked_stamp(round(parse_numbers(line, 1, where)[0] * SECOND), where) if line else None
        for line, where in read_lines(path / "times.txt")
    ]
    folder = path.absolute() if path.name not in ("", "..") else path.resolve()
    places = [path / "poses.txt"] + [
        root.parent.parent / "poses" / f"{root.name}.txt" for root in (folder, path.resolve())
    ]
    file = next((place for place in places if place.exists()), None)
    if file is None:
        raise FptvError(
            f"{path}: no poses at {places[1]} or {places[0]}; KITTI has them for sequences 00 to 10"
        )
    poses = [pose and pose.moved(0, left) for pose in read_poses(file)]
    return KittiDrive(folder.name, lens, files, stamps, poses)


def read_poses(path: Path) -> list[Pose | None]:
    """Read camera poses, and change their axes from right-down-forward to forward-left-up."""
    poses: list[Pose | None] = []
    for line, where in read_lines(path):
        if line:
            matrix = OPTICAL_TO_BODY @ np.reshape(parse_numbers(line, 12, where), (3, 4))
        poses.append(Pose.facing(matrix[:, 3], matrix[:, 2]) if line else None)
    return poses


def write_odometry_sequence(path: Path, events: Iterable[Event]) -> None:
    """Write a drive that has one pose for each frame, with its poses in `poses.txt`."""
    (path / "image_2").mkdir(parents=True)
    stamps, poses = [], []
    for event in events:
        if isinstance(event, Camera):
            projection = np.column_stack([event.matrix, np.zeros(3)])
            (path / "calib.txt").write_text(f"P2: {' '.join(map(str, projection.ravel()))}\n")
        elif isinstance(event, Odometry):
            x, y, yaw, z, pitch = event.pose
            matrix = np.column_stack([rotation(yaw, pitch) @ OPTICAL_TO_BODY, (x, y, z)])
            poses.append((OPTICAL_TO_BODY.T @ matrix).ravel())
            stamps.append(event.stamp / SECOND)
        elif isinstance(event, Frame) and event.load:
            _, encoded = cv2.imencode(".jpg", event.load())
            (path / "image_2" / f"{event.number:06d}.jpg").write_bytes(encoded.tobytes())
    np.savetxt(path / "times.txt", stamps, "%.6f")
    np.savetxt(path / "poses.txt", poses, "%.9e")
