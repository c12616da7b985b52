"""Prints each final result that the node publishes: python examples/subscriber.py."""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from vision_msgs.msg import Detection3D


def on_junction(message: Detection3D) -> None:
    """Hypotheses come best first, and there are none when the class is unknown."""
    if message.results:
        best = message.results[0].hypothesis
        print(f"{message.id}: {best.class_id} ({best.score:.2f})", flush=True)
    else:
        print(f"{message.id}: unknown; /diagnostics says why", flush=True)


rclpy.init()
node = rclpy.create_node("junction_printer")
node.create_subscription(Detection3D, "/intersection_classifier/output/junction", on_junction, 10)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
