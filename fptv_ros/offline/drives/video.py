"""A video file as a drive."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from av import VideoFrame

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.pixels import convert_picture
from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import BadMessageError, DamagedDriveError, FptvError
from fptv_ros.common.events import Frame, InOrder, MotionFromCamera
from fptv_ros.pipeline import Event

from .base import Selection, check_motion
from .video_cursor import VideoCursor
from .video_index import VideoIndex


class VideoDrive:
    """Frames alone, stamped from zero. Nothing is decoded until a frame is loaded."""

    has_motion = False
    _is_mirrored: bool | None = None  # known from the first frame that is loaded

    def __init__(self, path: Path, selection: Selection) -> None:
        check_motion(path.stem, selection.motion)
        self.name, self._index, self._colour = path.stem, VideoIndex(path), selection.colour
        self.frame_count: int | None = len(self._index.ticks)
        self.created = self._index.created
        self._camera = self._lens(selection.fov) if selection.fov else None
        self.has_lens = self._camera is not None

    def events(self) -> Iterator[Event]:
        """Yield the lens and each frame, and then any damage as an error."""
        index, cursor = self._index, VideoCursor(self._index)
        yield MotionFromCamera()
        if self._camera:
            yield self._camera
        for number in range(len(index.ticks)):
            yield Frame(index.stamp(number), number, InOrder(self._load, cursor, number))
        if damage := index.damage or cursor.is_failing * "its last frames cannot be decoded":
            raise DamagedDriveError(
                f"{index.path}: truncated or damaged, so it was read only in part: {damage}"
            )

    def _load(self, cursor: VideoCursor, number: int) -> Array:
        picture = cursor.picture(number)
        if self._is_mirrored is None:
            self._is_mirrored = _is_mirrored(picture)
        return convert_picture(picture, colour=self._colour, is_mirrored=self._is_mirrored)

    def _lens(self, fov: float) -> Camera:
        """Return a pinhole for the frames as they are shown: upright, and with square pixels."""
        index, cursor = self._index, VideoCursor(self._index)
        for number in index.ticks.searchsorted(index.keys).clip(max=len(index.ticks) - 1).tolist():
            try:
                picture = cursor.picture(number)
                height, width = convert_picture(picture, colour=False).shape
            except BadMessageError as error:
                fault = error.fault
                continue
            camera = Camera.from_fov(width, height, fov)
            aspect = index.aspect if width == picture.width else 1 / index.aspect
            return replace(camera, fy=camera.fx * aspect)
        raise FptvError(f"{index.path}: no frame can be used: {fault}")


def _is_mirrored(picture: VideoFrame) -> bool:
    """Whether a frame is tagged to be shown mirrored."""
    tag: Any = picture.side_data.get("DISPLAYMATRIX")
    return tag is not None and np.linalg.det(np.frombuffer(tag, np.int32).reshape(3, 3)) < 0
