"""The ROS node of a command that talks to the classifier."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from fptv_ros.ros.dds import confine


@contextmanager
def ros_node(name: str) -> Iterator[Node]:
    """Yield a plain node for a short-lived tool. Ctrl-C stays a `KeyboardInterrupt`."""
    confine(rclpy.get_rmw_implementation_identifier())
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(name, context=context, start_parameter_services=False)
    try:
        yield node
    finally:
        node.destroy_node()
        rclpy.shutdown(context=context)
