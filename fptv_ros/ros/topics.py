"""The node's topics: their one definition."""

import array
import importlib
from typing import Any, NamedTuple

NODE = "intersection_classifier"


class Topic(NamedTuple):
    """`depth` is the QoS history depth."""

    msgtype: str
    depth: int
    text: str


INPUTS = {
    "image": Topic("sensor_msgs/msg/Image", 30, "The front camera. Use this or the next."),
    "image/compressed": Topic(
        "sensor_msgs/msg/CompressedImage", 30, "The front camera, as JPEG or PNG."
    ),
    "camera_info": Topic(
        "sensor_msgs/msg/CameraInfo", 1, "Its calibration. Once is enough, if latched."
    ),
    "odometry": Topic("nav_msgs/msg/Odometry", 500, "A continuous pose, with x forward."),
    "fix": Topic("sensor_msgs/msg/NavSatFix", 50, "Only for junction files with lat,lon."),
    "junction": Topic(
        "geometry_msgs/msg/PointStamped",
        50,
        "Optional: the next centre, in the odometry or the vehicle frame.",
    ),
}
OUTPUTS = {
    "output/classification": Topic(
        "vision_msgs/msg/Classification", 50, "The final result: seven scores, best first."
    ),
    "output/early": Topic(
        "vision_msgs/msg/Classification", 50, "The result from the approach alone."
    ),
    "output/junction": Topic(
        "vision_msgs/msg/Detection3D", 50, "The final result, with its id and position."
    ),
    "output/markers": Topic(
        "visualization_msgs/msg/MarkerArray", 50, "Each junction's exits, for RViz."
    ),
    "debug/image": Topic(
        "sensor_msgs/msg/Image", 1, "The debug view, drawn only while subscribed to."
    ),
}


def message_class(msgtype: str) -> Any:
    """Import the class for a name such as `std_msgs/msg/Header`."""
    package, _, name = msgtype.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def pack_pixels(pixels: Any) -> "array.array[int]":
    """Return pixels in the one form that rclpy takes without checking each byte."""
    return array.array("B", pixels.tobytes())
