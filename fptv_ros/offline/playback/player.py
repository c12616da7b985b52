"""Publishes a bag with /clock. It is reliable, whatever QoS was recorded."""

import logging
import time
from collections.abc import Callable, Collection
from typing import Any

from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosbags.serde import SerdeError
from rosgraph_msgs.msg import Clock

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.messages.to_events import BadMessage
from fptv_ros.offline.drives.bag_storage import BagStorage
from fptv_ros.ros.topics import message_class

from .tool_node import ros_node

CLOCK_PERIOD = SECOND // 40
DEPTH = 200
PATIENCE = 120.0  # seconds; building TensorRT engines can take a while

log = logging.getLogger(__name__)


def wait_until(missing: Callable[[], Collection[str]], what: str) -> None:
    """Wait for discovery. `missing` names the topics that are not ready."""
    deadline = time.monotonic() + PATIENCE
    while topics := missing():
        if time.monotonic() > deadline:
            raise FptvError(f"no {what} on {', '.join(topics)} after {PATIENCE:g} s")
        time.sleep(0.02)


def play_bag(
    bag: BagStorage, rate: float, wait_for: Collection[str], *, loop: bool = False
) -> None:
    """Publish every topic whose type is installed, once `wait_for` all have subscribers."""
    with ros_node("fptv_player") as node:
        publishers = _publishers(node, bag)
        wait_for = [f"/{topic.lstrip('/')}" for topic in wait_for]
        if unknown := set(wait_for) - set(bag.topics):
            raise FptvError(f"{bag.path}: no topic {', '.join(sorted(unknown))} to wait for")
        clock = node.create_publisher(Clock, "/clock", 10)
        wait_until(
            lambda: [
                t for t, p in publishers.items() if t in wait_for and not p.get_subscription_count()
            ],
            "subscriber",
        )
        try:
            while True:
                _play_once(bag, publishers, clock, rate)
                if not loop:
                    return
        finally:
            for publisher in publishers.values():
                publisher.wait_for_all_acked(Duration(seconds=5))


def _publishers(node: Node, bag: BagStorage) -> dict[str, Any]:
    publishers = {}
    for topic, msgtype in bag.topics.items():
        if topic == "/clock":
            continue
        try:
            kind = message_class(msgtype)
        except (ImportError, AttributeError, ValueError):
            kind = None
        if not kind or not bag.can_convert(topic):
            log.warning("not publishing %s: %s is not installed", topic, msgtype)
            continue
        # tf2 hears static links only from a latched publisher, and converters do not record one.
        is_latched = topic in bag.latched or topic.endswith("/tf_static")
        durability = DurabilityPolicy.TRANSIENT_LOCAL if is_latched else DurabilityPolicy.VOLATILE
        try:
            publishers[topic] = node.create_publisher(
                kind, topic, QoSProfile(depth=DEPTH, durability=durability)
            )
        except InvalidTopicNameException:
            log.warning("not publishing %s: ROS 2 does not allow that name", topic)
    if not publishers:
        raise FptvError(f"{bag.path}: has no topic that can be published")
    return publishers


def _play_once(bag: BagStorage, publishers: dict[str, Any], clock: Any, rate: float) -> None:
    origin, tick = None, Clock()
    next_tick = 0
    for record in bag.records(publishers):
        origin = origin or (time.monotonic(), record.time)
        time.sleep(
            max(0.0, origin[0] + (record.time - origin[1]) / SECOND / rate - time.monotonic())
        )
        if record.time >= next_tick:
            next_tick = record.time + CLOCK_PERIOD
            tick.clock.sec, tick.clock.nanosec = divmod(record.time, SECOND)
            clock.publish(tick)
        try:
            publishers[record.topic.name].publish(bag.as_cdr(record))
        except SerdeError:
            log.warning("%s", BadMessage.CORRUPT(record.topic.name))
