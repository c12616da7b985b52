"""Opens a passage for each junction that a source yields, and tells the source how it ended."""

from collections.abc import Iterable, Iterator

from fptv_ros.motion.route import Route

from .passage import Passage
from .recipe import Recipe
from .result import Result
from .sources.base import Junction, Source
from .windows import Windows


class Passages:
    """`open` holds the passages whose final result is still to come, by junction id."""

    def __init__(self, source: Source, recipe: Recipe, windows: Windows) -> None:
        self.open: dict[str, Passage] = {}
        self._source, self._recipe, self._windows = source, recipe, windows

    def junctions_with(self, new: Iterable[Junction]) -> Iterator[Junction]:
        """Yield the junctions of the open passages, as these would add to them or move them."""
        known = {name: passage.junction for name, passage in self.open.items()}
        yield from (known | {junction.id: junction for junction in new}).values()

    def advance(
        self, junctions: Iterable[Junction], route: Route, *, last: bool = False
    ) -> Iterator[Result]:
        """Open or move these junctions, and let every passage catch up with the route."""
        for junction in junctions:
            if junction.id in self.open:
                self.open[junction.id].junction = junction
            else:
                self.open[junction.id] = Passage(junction, route, self._recipe, self._windows)
        for passage in list(self.open.values()):
            yield from passage.advance(last=last)
            if passage.closed:
                del self.open[passage.junction.id]
                (self._source.closed if passage.answered else self._source.missed)(passage.junction)

    def close(self, route: Route) -> Iterator[Result]:
        """Close every window, because the route has ended."""
        if route.points:
            yield from self.advance(self._source.flush(route), route, last=True)
