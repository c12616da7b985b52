"""What runs while the node is active: the subscriptions, the worker and the diagnostics."""

import time
import traceback
from collections.abc import Collection
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from fptv_ros.junctions.result import Result
from fptv_ros.messages.reception import Reception
from fptv_ros.pipeline import Classifier

from .diagnostics import Diagnostics
from .health import REPORT_PERIOD, Health, Level
from .intake import Intake
from .loaded import Loaded
from .outputs import Outputs
from .topics import INPUTS
from .worker import Worker


class Activation:
    """Closing `stack` ends it. The classifier outlives it, so that no id is given twice."""

    def __init__(
        self,
        node: Node,
        loaded: Loaded,
        outputs: Outputs,
        overrides: Collection[str],
        stack: ExitStack,
    ) -> None:
        self._node, self._loaded, self._outputs = node, loaded, outputs
        self._trace = ""
        settings = loaded.settings
        self._health = Health(list(INPUTS), time.monotonic(), settings["motion_source"])
        self._diagnostics = Diagnostics(node, self._health, loaded)
        stack.callback(self._diagnostics.close)
        self._worker = Worker(
            loaded.classifier,
            self._deliver,
            self._fail,
            settings["queue_size"],
            settings["input_timeout"],
        )
        stack.callback(self._stop)
        self._reception = Reception(
            settings["motion_source"],
            rectified=settings.rectified,
            needs_gps="fix" in loaded.needs,
            colour=loaded.needs_colour,
        )
        self.retune()
        self._intake = Intake(
            node, self._reception, self._health, overrides, self._worker.submit, self._fail
        )
        stack.callback(self._intake.close)
        self._intake.adapt()
        # On a steady clock, reports go on when /clock does not.
        clock = Clock(clock_type=ClockType.STEADY_TIME)
        timer = node.create_timer(REPORT_PERIOD, self._report, clock=clock)
        stack.callback(node.destroy_timer, timer)

    def retune(self) -> None:
        """Follow the camera's and the windows' parameters."""
        settings = self._loaded.settings
        self._reception.camera.setting = settings.rectified
        self._worker.retune(settings.camera, self._loaded.windows)

    def _stop(self) -> None:
        self._worker.stop()
        self._loaded.classifier = self._worker.classifier

    def _deliver(self, classifier: Classifier, results: list[Result]) -> None:
        self._outputs.publish(classifier, results)
        for result in results:
            self._diagnostics.remember(result)

    def _report(self) -> None:
        for step in (self._intake.adapt, lambda: self._diagnostics.publish(self._worker)):
            try:
                step()
            except Exception:  # noqa: BLE001 (it would end the executor, and so the node)
                self._fail(traceback.format_exc())

    def _fail(self, trace: str) -> None:
        if trace != self._trace:
            self._trace = trace
            self._node.get_logger().error(trace)
        text = f"recovering from {trace.splitlines()[-1]}"
        self._health.note("crash", time.monotonic(), Level.ERROR, text)
