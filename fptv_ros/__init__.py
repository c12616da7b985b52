"""Tells which exits the junction ahead has, from one camera and odometry.

The names below are the public API. They load on first use, so that `fptv --help` starts fast.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .camera.lens import Camera
    from .camera.settings import CameraSettings
    from .common.errors import FptvError
    from .common.events import Announcement, Fix, Frame, MotionFromCamera, Odometry
    from .common.geometry import Pose
    from .junctions.exits import Exits
    from .junctions.horizon import Horizon, JunctionAhead
    from .junctions.result import Result
    from .junctions.windows import Windows
    from .offline.drives import open_drive
    from .offline.library import Pipeline

__version__ = "0.1.0"
__all__ = [
    "Announcement",
    "Camera",
    "CameraSettings",
    "Exits",
    "Fix",
    "FptvError",
    "Frame",
    "Horizon",
    "JunctionAhead",
    "MotionFromCamera",
    "Odometry",
    "Pipeline",
    "Pose",
    "Result",
    "Windows",
    "open_drive",
]
_HOMES = {
    "common.errors": ("FptvError",),
    "common.events": ("Announcement", "Fix", "Frame", "MotionFromCamera", "Odometry"),
    "common.geometry": ("Pose",),
    "camera.lens": ("Camera",),
    "camera.settings": ("CameraSettings",),
    "junctions.exits": ("Exits",),
    "junctions.horizon": ("Horizon", "JunctionAhead"),
    "junctions.result": ("Result",),
    "junctions.windows": ("Windows",),
    "offline.drives": ("open_drive",),
    "offline.library": ("Pipeline",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
