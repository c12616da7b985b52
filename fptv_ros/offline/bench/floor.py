"""The least that any Python node could do: subscribe to one image topic, and decode each frame."""

import sys
from contextlib import suppress

from rclpy.executors import SingleThreadedExecutor

from fptv_ros.messages.to_events import FrameCounter
from fptv_ros.offline.playback.tool_node import ros_node
from fptv_ros.ros.topics import INPUTS, message_class

if __name__ == "__main__":
    name, topic = sys.argv[1:]
    frames = FrameCounter(colour=False)
    with suppress(KeyboardInterrupt), ros_node("fptv_floor") as node:
        node.create_subscription(
            message_class(INPUTS[name].msgtype),
            topic,
            lambda message: (load := frames(message).load) and load(),
            INPUTS[name].depth,
        )
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        sys.stdout.write("ready\n")
        sys.stdout.flush()
        executor.spin()
