"""Plays a drive through a classifier."""

from collections.abc import Callable, Iterable, Iterator

from fptv_ros.common.errors import DamagedDriveError
from fptv_ros.common.events import Frame
from fptv_ros.junctions.result import Result
from fptv_ros.pipeline import Classifier, Event


def play(
    classifier: Classifier,
    events: Iterable[Event],
    on_frame: Callable[[int, list[Result]], None] | None = None,
) -> Iterator[Result]:
    """Yield results as they come. A damaged drive gives what it can before its error."""
    pending: list[Result] = []
    try:
        for event in events:
            results = classifier.push(event)
            if on_frame:
                pending += results
                if isinstance(event, Frame):
                    on_frame(event.stamp, pending)
                    pending = []
            yield from results
    except DamagedDriveError:
        yield from classifier.finish()
        raise
    yield from classifier.finish()
