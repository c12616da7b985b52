"""Writes the debug view to a video file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fptv_ros.common.events import SECOND
from fptv_ros.display.debug import HEIGHT, WIDTH, DebugView
from fptv_ros.junctions.result import Result
from fptv_ros.offline.writers.video import video_writer
from fptv_ros.pipeline import Classifier

FRAME_RATE = 10  # A faster camera's frames are thinned to it.
PERIOD = SECOND // FRAME_RATE


@contextmanager
def video_recorder(
    path: Path, view: DebugView, classifier: Classifier
) -> Iterator[Callable[[int, list[Result]], None]]:
    """Yield a function to call after each camera frame, with its stamp and new results."""
    with video_writer(path, (WIDTH, HEIGHT), FRAME_RATE) as add:
        due = None

        def record(stamp: int, results: list[Result]) -> None:
            nonlocal due
            for result in results:
                view.remember(result)
            if due is None or not PERIOD / 2 < due - stamp < 2 * PERIOD:
                due = (stamp if due is None or abs(due - stamp) > PERIOD else due) + PERIOD
                add(view.draw(classifier))

        yield record
