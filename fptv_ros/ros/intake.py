"""Keeps the subscriptions that are worth having, and turns their messages into events."""

import time
import traceback
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from rclpy.node import Node

from fptv_ros.camera.intrinsics import rectified_by_name
from fptv_ros.common.events import Frame, Odometry
from fptv_ros.messages.inputs import IMAGES
from fptv_ros.messages.reception import Reception, first_stamp
from fptv_ros.pipeline import Event

from .health import Health
from .inputs import Input
from .topics import INPUTS, input_topic


class Intake:
    """An input that is not wanted has no subscription, so it costs nothing."""

    def __init__(
        self,
        node: Node,
        reception: Reception,
        health: Health,
        overrides: Collection[str],
        submit: Callable[[Event], None],
        fail: Callable[[str], None],
    ) -> None:
        self._node, self._reception, self._health = node, reception, health
        self._overrides, self._submit, self._fail = overrides, submit, fail
        self._inputs: dict[str, Input] = {}
        self._uninstalled: set[str] = set()
        self._image = IMAGES[0]

    def adapt(self) -> None:
        """Follow what the reception wants, and what the publishers offer."""
        reception, streams = self._reception, self._health.streams
        for name in INPUTS:
            if name not in reception.wanted:
                streams[name].qos, streams[name].qos_problem = "not in use", ""
                if name in self._inputs:
                    self._inputs.pop(name).close()
            elif name in self._inputs:
                self._inputs[name].adapt()
            elif name not in self._uninstalled:
                self._subscribe(name)
        is_settled = reception.by_camera or reception.motion.is_settled
        if not is_settled or not self._health.camera.count:
            self._read_names()

    def close(self) -> None:
        """Unsubscribe from everything."""
        while self._inputs:
            self._inputs.popitem()[1].close()

    def _subscribe(self, name: str) -> None:
        stream, receive = self._health.streams[name], partial(self._receive, name)
        try:
            self._inputs[name] = Input(self._node, name, stream, self._overrides, receive)
        except ModuleNotFoundError as error:
            self._uninstalled.add(name)
            stream.qos = f"{error.name} is not installed"
            self._node.get_logger().warning(f"{input_topic(name)} is not read: {stream.qos}")

    def _read_names(self) -> None:
        topics = (name for name, _ in self._node.get_topic_names_and_types())
        self._reception.camera.named = rectified_by_name(self._inputs[self._image].topic, topics)

    def _receive(self, name: str, message: Any) -> bool:
        """Take a message, and return whether it is older than what it must be paired with."""
        reception, health = self._reception, self._health
        if name not in reception.wanted:
            return False
        if name in IMAGES and (name != self._image or health.streams[name].count == 1):
            self._image = name
            self._read_names()
        now = self._node.get_clock().now().nanoseconds if name in reception.unstamped else 0
        try:
            events = reception.take(name, message, now)
        except Exception:  # noqa: BLE001 (it would end the executor, and so the node)
            self._fail(traceback.format_exc())
            return False
        for event in events:
            if isinstance(event, Odometry):
                health.motion.arrived(time.monotonic(), event.stamp)
                health.motion_name = reception.motion.name
            elif isinstance(event, Frame):
                health.streams[name].stamp = event.stamp
            self._submit(event)
        return first_stamp(message) < (health.motion if name in IMAGES else health.camera).stamp
