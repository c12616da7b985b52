"""Runs the classifier on its own thread, so that inference never blocks the executor."""

import queue
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.events import Finding, Frame, MotionFromCamera, Odometry
from fptv_ros.junctions.result import Result
from fptv_ros.junctions.windows import Windows
from fptv_ros.pipeline import Classifier, Event

from .health import Activity


class Worker:
    """Queues every event. When too many frames wait, new ones lose their pixels.

    One frame is then let in for each that is finished, which sheds them evenly.
    """

    def __init__(
        self,
        classifier: Classifier,
        deliver: Callable[[Classifier, list[Result]], None],
        fail: Callable[[str], None],
        queue_size: int,
        timeout: float,
    ) -> None:
        self.classifier = classifier
        self.activity = Activity.WAITING
        self.shed = self.restarts = 0
        self.latency = 0.0  # seconds from the last frame's arrival to the end of its work
        self._deliver, self._fail, self._timeout = deliver, fail, timeout
        self._tuning = classifier.camera, classifier.windows
        self._queue: queue.SimpleQueue[tuple[float, Event] | None] = queue.SimpleQueue()
        self._slots = threading.Semaphore(queue_size)
        self._stopping = False
        self._standing: dict[tuple[type, str], Event] = {}  # said once, so kept for a restart
        self._thread = threading.Thread(target=self._run, name="classifier", daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        """How many events wait."""
        return self._queue.qsize()

    def submit(self, event: Event) -> None:
        """Queue an event, without blocking."""
        if isinstance(event, Frame) and not self._slots.acquire(blocking=False):
            self.shed += 1
            event = event._replace(load=None)
        self._queue.put((time.monotonic(), event))

    def retune(self, camera: CameraSettings, windows: Windows) -> None:
        """Take new settings as soon as no junction is near."""
        self._tuning = camera, windows

    def stop(self) -> None:
        """Drop what waits, close the open windows, and return when the thread has ended."""
        self._stopping = True
        self._queue.put(None)
        self._thread.join()

    def _run(self) -> None:
        deadline = None  # when silent odometry closes the open windows
        while not self._stopping:
            try:
                item = self._queue.get(timeout=deadline and max(0.0, deadline - time.monotonic()))
            except queue.Empty:
                deadline = None
                self._work(None)
                self.activity = Activity.DRAINED
                continue
            if item:
                arrived, event = item
                self._work(event)
                if isinstance(event, Frame if self.classifier.odometer else Odometry):
                    deadline, self.activity = arrived + self._timeout, Activity.RUNNING
                if isinstance(event, Frame) and event.load:
                    self._slots.release()
                    self.latency = time.monotonic() - arrived
        self._work(None)

    def _work(self, event: Event | None) -> None:
        if not self._attempt(partial(self._take, event)):
            self.restarts += 1
            if event is not None:  # The final results that are owed may still be had.
                self._attempt(partial(self._take, None))
            self._attempt(self._renew)

    def _attempt(self, step: Callable[[], None]) -> bool:
        try:
            step()
        except Exception:  # noqa: BLE001 (a dead thread would leave the node silent)
            self._fail(traceback.format_exc())
            return False
        return True

    def _take(self, event: Event | None) -> None:
        old = self.classifier
        if self._tuning != (old.camera, old.windows) and old.is_between_junctions:
            self._renew()
        results = self.classifier.finish() if event is None else self.classifier.push(event)
        if isinstance(event, Camera | Mount | Finding | MotionFromCamera):
            self._standing[type(event), getattr(event, "subject", "")] = event
        self._deliver(self.classifier, results)

    def _renew(self) -> None:
        self.classifier = self.classifier.successor(*self._tuning)
        for standing in self._standing.values():
            self.classifier.push(standing)
