"""Writes the debug view to a video file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fptv_ros.display.debug import HEIGHT, WIDTH, DebugView
from fptv_ros.junctions.result import Result
from fptv_ros.offline.writers.video import video_writer
from fptv_ros.pipeline import Classifier

FRAME_RATE = 10


@contextmanager
def video_recorder(
    path: Path, view: DebugView, classifier: Classifier
) -> Iterator[Callable[[list[Result]], None]]:
    """Yield a function to call after each camera frame, with the results since the last."""
    with video_writer(path, (WIDTH, HEIGHT), FRAME_RATE) as add:

        def record(results: list[Result]) -> None:
            for result in results:
                view.remember(result)
            add(view.draw(classifier))

        yield record
