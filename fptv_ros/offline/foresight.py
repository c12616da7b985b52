"""Reads a drive a little ahead, so that other cores decode and segment the frames to come."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

from fptv_ros.camera.preview import Foreseen
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import Frame, InOrder, Odometry
from fptv_ros.motion.spacing import is_due
from fptv_ros.motion.synchroniser import Break, Synchroniser
from fptv_ros.motion.track import TrackPoint
from fptv_ros.pipeline import Classifier, Event

WORKERS = min(os.cpu_count() or 1, 4)
STARTED = WORKERS + 1  # frames that are worked on ahead
MAX_FRAMES, MAX_EVENTS = 16, 2000  # that are held back, as at a standstill


class _Scout:
    """Guesses which frames the classifier will sample. A wrong guess only wastes the work."""

    def __init__(self, classifier: Classifier, pool: Executor) -> None:
        self._classifier, self._pool = classifier, pool
        self._synchroniser = Synchroniser(DroppedInput())
        self._last: TrackPoint | None = None

    def take(self, event: Frame | Odometry) -> None:
        if isinstance(event, Frame):
            self._synchroniser.add_frame(event)
        elif any(isinstance(s, Break) for s in list(self._synchroniser.add_odometry(event))):
            self._last = None
        classifier = self._classifier
        spacing = classifier.recipe.spacing * classifier.route.unit
        for point, frame in self._synchroniser.ticks():
            last = self._last
            if not (frame and isinstance(frame.load, Foreseen)):
                continue
            if last is None or (point.distance > last.distance and is_due(point, last, spacing)):
                self._last = point
                work = partial(classifier.sampler.preview, deeply=classifier.looks_ahead)
                frame.load.start(self._pool, work)


def with_foresight(events: Iterable[Event], classifier: Classifier) -> Generator[Event, None, None]:
    """Yield the same events for a classifier, with the work on its frames begun."""
    held: deque[Event] = deque()
    loads: deque[Foreseen] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        scout = _Scout(classifier, pool)
        try:
            for event in events:
                if classifier.odometer:  # No pose is known ahead of its frame.
                    yield from (*held, event)
                    held.clear()
                    continue
                if isinstance(event, Frame) and event.load and not isinstance(event.load, InOrder):
                    loads.append(Foreseen(event.load))
                    event = event._replace(load=loads[-1])  # noqa: PLW2901
                if isinstance(event, Frame | Odometry):
                    scout.take(event)
                held.append(event)
                while held and (not loads or _is_full(loads) or len(held) > MAX_EVENTS):
                    if isinstance(held[0], Frame) and isinstance(held[0].load, Foreseen):
                        loads.popleft()
                    yield held.popleft()
        except FptvError:
            yield from held
            raise
        yield from held


def _is_full(loads: deque[Foreseen]) -> bool:
    return len(loads) > MAX_FRAMES or sum(load.is_started for load in loads) > STARTED
