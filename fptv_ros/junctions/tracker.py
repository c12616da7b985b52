"""Follows each sighted junction from frame to frame, under one id."""

import math
from collections import deque
from dataclasses import dataclass

from fptv_ros.camera.pair import MAX_BASELINE
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.faults import Fault
from fptv_ros.motion.route import Route, Sample

from .horizon import LIKELY, LISTED
from .reliability import calibrated
from .sighting import Glance, Lookout, Sighting

MIN_FRAMES = 3
DOUBTED_GLANCES = 4  # in a row that show no street, after which nothing is detected
MIN_APPROACH = 12.0  # metres from which a junction must have been in view
GATE = 9.0  # metres from a track, within which a sighting is of it
# A map already holds the frames before it, so a track believes a surer sighting at once.
FADING = 0.6  # the weight of a less sure one, or of none
DETAIL = 0.8  # each sighting's weight in where and what the junction is
LOST = 0.05  # the belief at which a track with no id is given up
PASSED = -3.0  # metres ahead, from which nothing more is seen of a junction
FAR = 50.0  # metres
FORGOTTEN = 30.0  # metres driven after that


@dataclass(eq=False)
class Track:
    """`id` is empty until the junction is likely enough to be told of."""

    sighting: Sighting
    id: str = ""
    passed_at: float | None = None  # metres driven
    earlier: float = 0.0  # its probability one sample ago

    def calibrated(self, glance: Glance) -> Sighting:
        """Return the sighting, with probabilities that hold at its range from a glance."""
        return calibrated(self.sighting, self.sighting.centre.gap(glance.pose) / glance.unit)


class Tracker:
    """Looks ahead once for each new sample, when it is asked to."""

    def __init__(self, lookout: Lookout, dropped: DroppedInput) -> None:
        self.tracks: list[Track] = []
        self.glance: Glance | None = None  # None while the camera is blind
        self.is_unsure = False  # whether a junction to be listed was too near the start to track
        self._lookout, self._dropped, self._count = lookout, dropped, 0
        self._faults: deque[Fault | None] = deque(maxlen=DOUBTED_GLANCES)
        self._newest: Sample | None = None
        self._followed = -math.inf  # metres driven at the last sample that the tracks took in

    def restart(self, *, rewound: bool) -> None:
        """Begin a new track of the vehicle's, in which the old positions mean nothing."""
        self.tracks, self.glance, self._newest = [], None, None
        self._faults.clear()
        self._followed = -math.inf
        self._count = 0 if rewound else self._count

    @property
    def expects(self) -> bool:
        """Whether a likely junction is still to be passed."""
        glance, ahead = self.glance, (track for track in self.tracks if track.passed_at is None)
        return glance is not None and any(t.calibrated(glance).probability >= LIKELY for t in ahead)

    def update(self, route: Route) -> None:
        """Catch up with the route."""
        usable = [sample for sample in route.samples if sample.picture]
        if len(usable) < MIN_FRAMES or route.end - usable[-1].distance > MAX_BASELINE:
            self._newest = self.glance = None
        elif usable[-1] is not self._newest:
            self._newest, self.glance = usable[-1], self._lookout.glance(usable, route.unit)
            # A sample that is made anew, or is the newest once more, is no fresh evidence.
            is_fresh = usable[-1].distance > self._followed
            if is_fresh:
                self._followed = usable[-1].distance
                self._faults.append(self.glance.fault)
            if (fault := self.glance.fault) and sum(map(bool, self._faults)) == DOUBTED_GLANCES:
                self._dropped.add(fault)
                self.glance = None
            elif is_fresh:
                self._follow(self.glance, usable[-1].distance, usable[0].distance)

    def _follow(self, glance: Glance, distance: float, first: float) -> None:
        unseen, self.is_unsure = list(self.tracks), False
        for old in unseen:
            if old.passed_at is None:
                old.earlier = old.sighting.probability
        for seen in glance.sightings():
            if (track := _owner(self.tracks, seen, GATE * glance.unit)) is None:
                ahead, new = _ahead(glance, seen), Track(seen)
                if ahead > max(PASSED, MIN_APPROACH + (first - distance) / glance.unit):
                    self.tracks.append(new)
                else:
                    self.is_unsure |= ahead > 0 and new.calibrated(glance).probability >= LISTED
            elif track in unseen:
                unseen.remove(track)
                if track.passed_at is None:
                    track.sighting = _blend(track.sighting, seen)
        for track in self.tracks:
            if track.passed_at is None:
                self._age(track, glance, distance, seen=track not in unseen)
        self.tracks = [track for track in self.tracks if _is_kept(track, glance, distance)]

    def _age(self, track: Track, glance: Glance, distance: float, *, seen: bool) -> None:
        old = track.sighting
        if _ahead(glance, old) < PASSED:
            track.passed_at = distance
        elif not seen:
            track.sighting = old._replace(probability=(1 - FADING) * old.probability)
        if not track.id and track.calibrated(glance).probability >= LISTED:
            self._count += 1
            track.id = f"detected-{self._count}"


def _owner(tracks: list[Track], seen: Sighting, gate: float) -> Track | None:
    """Return the track that a sighting is of. A faded one must be far nearer than a sure one."""
    return min(
        (track for track in tracks if _gap(track.sighting, seen) <= gate),
        key=lambda track: _gap(track.sighting, seen) - gate / 2 * track.sighting.probability,
        default=None,
    )


def _is_kept(track: Track, glance: Glance, distance: float) -> bool:
    """Whether to keep a track. One with an id stays while it is near, however faint it grows."""
    if track.passed_at is not None:
        return distance < track.passed_at + FORGOTTEN * glance.unit
    return (
        track.sighting.centre.gap(glance.pose) < FAR * glance.unit
        if track.id
        else track.sighting.probability > LOST
    )


def _ahead(glance: Glance, sighting: Sighting) -> float:
    return glance.pose.to_local(*sighting.centre[:2])[0] / glance.unit


def _gap(one: Sighting, other: Sighting) -> float:
    return one.centre.gap(other.centre)


def _blend(old: Sighting, new: Sighting) -> Sighting:
    """Mix two sightings. The surer of them has more say in where and what the junction is."""
    probability = new.probability + (1 - FADING) * max(old.probability - new.probability, 0)
    say = DETAIL * new.probability
    share = say / (say + (1 - DETAIL) * old.probability)
    return Sighting(
        old.centre.towards(new.centre, share),
        old.covariance + share * (new.covariance - old.covariance),
        probability,
        old.scores + share * (new.scores - old.scores),
        old.bearings + share * (new.bearings - old.bearings),
    )
