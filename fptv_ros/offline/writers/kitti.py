"""Writes a drive as a KITTI odometry sequence."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from fptv_ros.camera.lens import Camera
from fptv_ros.common.events import SECOND, Frame, Odometry
from fptv_ros.common.geometry import OPTICAL_TO_BODY, rotation
from fptv_ros.pipeline import Event


def write_odometry_sequence(path: Path, events: Iterable[Event]) -> None:
    """Write a drive that has one pose for each frame, with its poses in `poses.txt`."""
    (path / "image_2").mkdir(parents=True)
    stamps, poses = [], []
    for event in events:
        if isinstance(event, Camera):
            (path / "calib.txt").write_text(f"P2: {' '.join(map(str, event.projection.flat))}\n")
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
