"""Ends when the node has finished with its inputs, and fails if it used no frame."""

import sys

from fptv_ros.ros.signals import on_stop


def main() -> str | None:
    """Return what went wrong."""
    on_stop(sys.exit)
    # These imports take a while, so they come after the signal handler.
    from fptv_ros.common.errors import FptvError  # noqa: PLC0415
    from fptv_ros.ros.health import NOTHING_SEEN  # noqa: PLC0415

    from .listener import Listener  # noqa: PLC0415
    from .tool_node import ros_node  # noqa: PLC0415

    with ros_node("fptv_drain") as node:
        listener = Listener(node, ())
        try:
            listener.spin_until(lambda: listener.drained, "the node to finish")
        except FptvError as error:
            return str(error)
    why = listener.values.get(NOTHING_SEEN)
    return f"the bag gave nothing: {why}" if why else None


if __name__ == "__main__":
    sys.exit(main())
