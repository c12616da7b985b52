"""Builds image messages."""

from collections.abc import Callable
from typing import Any

import cv2

from fptv_ros.common.arrays import Array

from .from_results import MessageBuilder

CAMERA_FRAME = "camera_optical"


class ImageBuilder(MessageBuilder):
    """`pack` turns pixels into an image message's `data`."""

    def __init__(self, lookup: Callable[[str], Any], pack: Callable[[Array], Any]) -> None:
        super().__init__(lookup)
        self._pack = pack

    def image(self, stamp: int, pixels: Array, frame_id: str = CAMERA_FRAME) -> Any:
        """Build an `Image` from grey or BGR pixels."""
        return self.new(
            "sensor_msgs/Image",
            header=self.header(stamp, frame_id),
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding="mono8" if pixels.ndim == 2 else "bgr8",
            is_bigendian=0,
            step=pixels[0].size,
            data=self._pack(pixels),
        )

    def as_jpeg(self, stamp: int, pixels: Array) -> Any:
        """Build a `CompressedImage` from grey or BGR pixels."""
        header, data = self.header(stamp, CAMERA_FRAME), cv2.imencode(".jpg", pixels)[1]
        return self.new(
            "sensor_msgs/CompressedImage", header=header, format="jpeg", data=self._pack(data)
        )
