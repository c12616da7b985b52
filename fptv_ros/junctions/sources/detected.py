"""Junctions that the camera finds, with no map."""

from collections.abc import Iterator

from fptv_ros.junctions.sighting import Sighting
from fptv_ros.junctions.tracker import Track, Tracker
from fptv_ros.motion.route import Route
from fptv_ros.motion.synchroniser import Tick

from .base import Junction, Source, SourceKind

# A track's probability before it is corrected by range, now and one sample ago. From this near,
# most that it is less sure of are driveways, and one frame alone must not open a window.
SURE, SURE_EARLIER = 0.75, 0.55
FORESEEN = 5.0  # metres. A junction that is first believed any nearer has no early result.


class DetectedSource(Source):
    """Yields a tracked junction when its early result is due, so one that fades gives none."""

    def __init__(self, tracker: Tracker, early: float) -> None:
        """`early` is how many metres before the centre the early result is given."""
        self._tracker, self._early = tracker, early
        self._yielded: dict[str, tuple[Sighting, bool]] = {}  # with whether it was foreseen
        self._done: set[str] = set()

    @property
    def kind(self) -> SourceKind:
        """Where junctions come from."""
        return SourceKind.DETECTOR

    def update(self, tick: Tick, route: Route) -> Iterator[Junction]:
        """Yield the junctions that have come near enough, or have moved since."""
        self._tracker.update(route)
        tracks = {track.id: track for track in self._tracker.tracks if track.id}
        self._done &= tracks.keys()
        for name, track in tracks.items():
            seen = track.sighting
            before, foreseen = self._yielded.get(name, (None, False))
            if before is None:
                if name in self._done or not self._is_due(track, route):
                    continue
                ahead, _ = route.now.pose.to_local(*seen.centre[:2])
                foreseen = ahead / route.unit >= min(FORESEEN, self._early / 2)
            if seen is not before:
                self._yielded[name] = seen, foreseen
                yield Junction(
                    name, *seen.centre[:2], foreseen=foreseen, covariance=seen.covariance
                )

    def _is_due(self, track: Track, route: Route) -> bool:
        is_sure = track.sighting.probability >= SURE and track.earlier >= SURE_EARLIER
        is_near = track.sighting.centre.gap(route.now.pose) / route.unit <= self._early
        return is_sure and is_near and self._tracker.glance is not None

    def closed(self, junction: Junction) -> None:
        """Never yield a junction again once it has had its final result."""
        self._yielded.pop(junction.id, None)
        self._done.add(junction.id)

    def missed(self, junction: Junction) -> None:
        """Let a junction that was never reached be yielded again."""
        self._yielded.pop(junction.id, None)

    def restart(self, *, rewound: bool) -> None:
        """Begin a new track."""
        self._yielded.clear()
        self._done.clear()
