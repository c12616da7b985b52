"""Writes the files that go beside a video: its poses and its lens."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from fptv_ros.camera.lens import Camera
from fptv_ros.common.arrays import Array
from fptv_ros.common.events import SECOND, Odometry


def write_tum(path: Path, samples: Iterable[Odometry]) -> None:
    """Write poses in TUM's format, with axes forward, left and up."""
    rows = [(stamp / SECOND, p.x, p.y, p.z, *p.quaternion()) for stamp, p, *_ in samples]
    np.savetxt(path, rows, "%.9f", header="timestamp tx ty tz qx qy qz qw")


def write_camera_info(path: Path, camera: Camera) -> None:
    """Write a lens as ROS's calibrator does."""
    yaml = YAML()
    yaml.default_flow_style = None
    content = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_name": "camera",
        "camera_matrix": _matrix(camera.matrix),
        "distortion_model": camera.model,
        "distortion_coefficients": _matrix(np.array([camera.distortion or (0.0,) * 5])),
        "rectification_matrix": _matrix(np.eye(3)),
        "projection_matrix": _matrix(camera.projection),
    }
    yaml.dump(content, path)


def _matrix(values: Array) -> dict[str, object]:
    return {"rows": values.shape[0], "cols": values.shape[1], "data": values.ravel().tolist()}
