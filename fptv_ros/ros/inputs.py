"""Subscriptions that take on their publishers' QoS and type."""

import time
from collections.abc import Callable, Collection
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from fptv_ros.messages.inputs import TYPES

from .health import Stream
from .spinning import take
from .topics import INPUTS, input_topic, message_class

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

POLICIES = (
    QoSPolicyKind.HISTORY,
    QoSPolicyKind.DEPTH,
    QoSPolicyKind.RELIABILITY,
    QoSPolicyKind.DURABILITY,
)
LATCHABLE = ("camera_info", "junction", "tf_static")


class Input:
    """Reliable, so that no large image is lost, unless a publisher is best-effort.

    A policy that the user has overridden is left as they set it. `receive` takes a message, and
    returns whether this input is behind the others.
    """

    def __init__(
        self,
        node: Node,
        name: str,
        stream: Stream,
        overrides: Collection[str],
        receive: Callable[[Any], bool],
    ) -> None:
        self._node, self._name, self._stream, self._receive = node, name, stream, receive
        self.topic = node.resolve_topic_name(input_topic(name))
        prefix = f"qos_overrides.{self.topic}.subscription"
        self._fixed = [kind for kind in POLICIES if f"{prefix}.{kind.name.lower()}" in overrides]
        self._wanted = self._suited(INPUTS[name].msgtype, lossy=False, latched=name == "tf_static")
        self._subscription = self._subscribe()
        self._for_latched: Any = None  # a second one, where only some publishers latch

    def adapt(self) -> None:
        """Subscribe again if the publishers call for another QoS or type. Report any mismatch."""
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        offers = [info.qos_profile for info in publishers]
        types = {info.topic_type for info in publishers}
        lossy = any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
        latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        msgtype = next((kind for kind in TYPES[self._name] if kind in types), self._wanted[2])
        try:
            message_class(msgtype)
        except (ImportError, AttributeError):
            package = msgtype.partition("/")[0]
            self._stream.qos_problem = (
                f"{self.topic} is {msgtype}, which is not installed; install "
                f"ros-$ROS_DISTRO-{package.replace('_', '-')}, and start the node again"
            )
            return
        wanted = self._suited(msgtype, lossy=lossy, latched=latched)
        if offers and wanted != self._wanted:
            self._wanted = wanted
            self.close()
            self._subscription = self._subscribe()
        actual = self._subscription.qos_profile
        some_latch = any(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        if some_latch and not latched and self._name in LATCHABLE:
            self._hear_latched(actual)
        clash = (lossy and actual.reliability == ReliabilityPolicy.RELIABLE) or (
            not latched and actual.durability == DurabilityPolicy.TRANSIENT_LOCAL
        )
        self._stream.qos = (
            f"{len(offers)} publishing on {self.topic}, {actual.reliability.name.lower()}"
        )
        self._stream.publishers = len(offers)
        self._stream.qos_problem = (
            "QoS mismatch between qos_overrides and a publisher" if clash else ""
        )

    def close(self) -> None:
        """Unsubscribe."""
        for subscription in filter(None, (self._subscription, self._for_latched)):
            self._node.destroy_subscription(subscription)
        self._for_latched = None

    def _hear_latched(self, actual: QoSProfile) -> None:
        if not self._for_latched and QoSPolicyKind.DURABILITY not in self._fixed:
            qos = QoSProfile(depth=actual.depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._for_latched = self._node.create_subscription(
                self._subscription.msg_type,
                input_topic(self._name),
                self._on_message,
                qos,
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )

    def _suited(self, msgtype: str, *, lossy: bool, latched: bool) -> tuple[Any, Any, str]:
        return (
            ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
            DurabilityPolicy.TRANSIENT_LOCAL
            if latched and self._name in LATCHABLE
            else DurabilityPolicy.VOLATILE,
            msgtype,
        )

    def _subscribe(self) -> Any:
        topic = INPUTS[self._name]
        return self._node.create_subscription(
            message_class(self._wanted[2]),
            input_topic(self._name),
            self._on_message,
            QoSProfile(depth=topic.depth, reliability=self._wanted[0], durability=self._wanted[1]),
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._on_lost
                if self._name.startswith(("image", "odometry"))
                else None,
                use_default_callbacks=False,
            ),
            qos_overriding_options=QoSOverridingOptions(self._fixed),
        )

    def _on_message(self, message: Any) -> None:
        # One message is taken from each topic in turn. Once time is short, a fast topic would fall
        # behind the camera for good, so it catches up here.
        for left in reversed(range(INPUTS[self._name].depth)):
            self._stream.arrived(time.monotonic())
            if not (self._receive(message) and left and (message := take(self._subscription))):
                return

    def _on_lost(self, event: Any) -> None:
        self._stream.lost += event.total_count_change
