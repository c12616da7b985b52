"""Runs the node's callbacks, and takes its messages past the executor.

For each message an executor gathers every entity of the node twice, which costs more than all
that is done with an unused frame. It is left the timers, the services and the QoS events.
"""

import threading
from functools import cache
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from fptv_ros.common.events import SECOND

PATIENCE = SECOND // 2  # before `stop` is looked at again


def spin(node: Node, stop: threading.Event) -> None:
    """Return once `stop` is set."""
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)

    @cache
    def wait_set(subscriptions: int, timers: int, services: int) -> Any:
        context = node.context.handle
        return rclpy_implementation.WaitSet(subscriptions, 0, timers, 0, services, 0, context)

    while not stop.is_set():
        subscriptions, timers, services = [*node.subscriptions], [*node.timers], [*node.services]
        waiting = wait_set(len(subscriptions), len(timers), len(services))
        waiting.clear_entities()
        for subscription in subscriptions:
            waiting.add_subscription(subscription.handle)
        for timer in timers:
            waiting.add_timer(timer.handle)
        for service in services:
            waiting.add_service(service.handle)
        waiting.wait(PATIENCE)
        ready = waiting.get_ready_entities("subscription")
        for subscription in subscriptions:
            if subscription.handle.pointer in ready and (message := take(subscription)):
                subscription.callback(message)
        if waiting.get_ready_entities("timer") or waiting.get_ready_entities("service"):
            executor.spin_once(timeout_sec=0)


def take(subscription: Any) -> Any:
    """Return a subscription's next message, or None if none waits."""
    with subscription.handle:
        taken = subscription.handle.take_message(subscription.msg_type, False)
    return taken and taken[0]
