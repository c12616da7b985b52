"""The node's topics: their one definition."""

import array
import importlib
from typing import Any, NamedTuple

from fptv_ros.messages.inputs import TYPES

NODE = "intersection_classifier"


class Topic(NamedTuple):
    """`depth` is the QoS history depth."""

    msgtype: str
    depth: int
    text: str


_INPUTS = {
    "image": (30, "The front camera. Use this or the next."),
    "image/compressed": (30, "The front camera, as JPEG, PNG or [video](video.md#video-topics)."),
    "camera_info": (1, "Its calibration. Once is enough, if latched."),
    "odometry": (500, "Motion: a continuous pose or, if that never moves, its twist."),
    "pose": (500, "Motion: a continuous pose. `PoseWithCovarianceStamped` serves too."),
    "twist": (500, "Motion: speed and rate of turn. `TwistWithCovarianceStamped` serves too."),
    "imu": (500, "Optional: the rate of turn, for motion from a twist or GPS."),
    "fix": (50, "Motion, as a last resort; and for a map, or a junction file with lat,lon."),
    "junction": (50, "Optional: the next centre, in any frame that TF joins to the vehicle."),
    "tf": (500, "Motion, and frames that move. Read only while it is needed."),
    "tf_static": (100, "The camera's mount, and the other sensors'."),
}
INPUTS = {name: Topic(TYPES[name][0], *rest) for name, rest in _INPUTS.items()}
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
    "output/horizon": Topic(
        "vision_msgs/msg/Detection3DArray", 10, "The [junctions ahead](horizon.md), nearest first."
    ),
    "output/exits": Topic(
        "vision_msgs/msg/Detection3DArray", 10, "Their exits, each with a probability and a pose."
    ),
    "output/road": Topic(
        "nav_msgs/msg/OccupancyGrid", 1, "The ground map, made only while subscribed to."
    ),
    "debug/image": Topic(
        "sensor_msgs/msg/Image", 1, "The debug view, drawn only while subscribed to."
    ),
}


def input_topic(name: str) -> str:
    """Return an input's topic, before any remapping."""
    return f"/{name}" if name in ("tf", "tf_static") else f"~/input/{name}"


def default_topic(name: str) -> str:
    """Return an input's full topic, for a node with no namespace."""
    return input_topic(name).replace("~", f"/{NODE}")


def message_class(msgtype: str) -> Any:
    """Import the class for a name such as `std_msgs/msg/Header`."""
    package, _, name = msgtype.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def pack_pixels(pixels: Any) -> "array.array[int]":
    """Return pixels in the one form that rclpy takes without checking each byte."""
    return array.array("B", pixels.tobytes())
