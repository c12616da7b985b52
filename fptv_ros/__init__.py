"""Tells which exits the junction ahead has, from one camera and odometry.

The names below are the public API. They load on first use, so that `fptv --help` starts fast.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import Pipeline
    from .core.camera import Camera
    from .core.events import Announcement, Fix, Frame, Odometry
    from .core.exits import Exits
    from .core.geometry import Pose
    from .core.result import Result
    from .core.settings import CameraSettings
    from .core.windows import Windows
    from .drives import open_drive
    from .errors import FptvError

__version__ = "0.1.0"
__all__ = [
    "Announcement",
    "Camera",
    "CameraSettings",
    "Exits",
    "Fix",
    "FptvError",
    "Frame",
    "Odometry",
    "Pipeline",
    "Pose",
    "Result",
    "Windows",
    "open_drive",
]
_HOMES = ("errors", "core.events", "core.result", "api")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := importlib.import_module(f".{home}", __name__), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
