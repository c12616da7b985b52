"""The node's process."""

import os
import sys
import threading

from .dds import confine
from .signals import on_stop


def main() -> int:
    """Run the node until SIGINT or SIGTERM, which end it cleanly at any moment."""
    stop = threading.Event()
    on_stop(stop.set)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        return _run(stop)
    except ModuleNotFoundError as error:
        return _fail(f"{error.name} is not installed; see Install in docs/vehicle.md")


def _fail(message: str) -> int:
    sys.stderr.write(f"intersection_classifier: {' '.join(message.split())}\n")
    return 1


def _run(stop: threading.Event) -> int:
    # These imports take a while, so they come after the signal handlers.
    import rclpy  # noqa: PLC0415
    from rclpy.lifecycle import TransitionCallbackReturn  # noqa: PLC0415
    from rclpy.signals import SignalHandlerOptions  # noqa: PLC0415

    from fptv_ros.common.errors import FptvError  # noqa: PLC0415

    from .node import IntersectionClassifier  # noqa: PLC0415
    from .parameter_files import check_parameter_files  # noqa: PLC0415
    from .spinning import spin  # noqa: PLC0415

    try:
        confine(rclpy.get_rmw_implementation_identifier())
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = IntersectionClassifier()
        check_parameter_files(node, sys.argv)
    except (FptvError, RuntimeError) as error:  # rclpy raises the latter for a bad parameter file
        return _fail(str(error))
    try:
        if node.get_parameter("autostart").value:
            for transition in (node.trigger_configure, node.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    return 1
        spin(node, stop)
        return 0
    finally:
        node.on_cleanup(None)
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    raise SystemExit(main())
