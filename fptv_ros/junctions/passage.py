"""One junction's way through the windows, from the approach to its final result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from fptv_ros.common.faults import Cause, Fault
from fptv_ros.common.geometry import wrap
from fptv_ros.motion.route import Route, Sample

from .recipe import Reading, Recipe
from .result import GIVEN_COVARIANCE, Result, Stage, as_scores
from .sources.base import MAX_MISS, Junction
from .windows import Windows

MIN_USABLE = 0.4  # the share of a window's samples that must be good
MIN_FRAMES = 2
NEAREST_SIGHT = 5.0  # A camera closer than this many metres no longer sees the centre.
SEARCH_BEHIND = 40.0  # metres, for a junction that is announced late


class Unanswered(Cause):
    """Why a passage has no class, where no frame is to blame."""

    NOT_PASSED = "the vehicle did not pass through the junction"
    FEW_FRAMES = "too few frames on the approach"


def route_length(windows: Windows) -> float:
    """Return how many metres of route a passage may look back over."""
    return windows.reach + max(windows.l4 + 10, SEARCH_BEHIND)


class Passage:
    """Feeds each network the frames of its own window, as they arrive."""

    def __init__(self, junction: Junction, route: Route, recipe: Recipe, windows: Windows) -> None:
        self.junction = junction
        self.closed = False
        self._route, self._recipe, self._on_streets = route, recipe, windows
        is_ahead = route.now.pose.to_local(junction.x, junction.y)[0] > MAX_MISS
        self._since = route.end - (0 if is_ahead else SEARCH_BEHIND)
        self._centre = route.end  # metres driven at the centre
        self._early: Result | None = None
        self._approach: Reading | None = None
        self._fnet = recipe.start_fnet()
        self._fed: Sample | None = None
        self._steps = 0

    @property
    def d2i(self) -> float:
        """The distance to the intersection in metres, negative before it."""
        return self._route.now.distance - self._centre

    @property
    def _windows(self) -> Windows:
        return self._on_streets.scaled(self._route.unit)

    @property
    def _last_sight(self) -> float:
        return self._recipe.tnet.last_sight(self._windows)

    @property
    def answered(self) -> bool:
        """Whether any result has been given."""
        return self._early is not None

    def advance(self, *, last: bool = False) -> Iterator[Result]:
        """Catch up with the route. With `last`, close whatever window is open."""
        junction, route, windows = self.junction, self._route, self._windows
        self._centre, miss = (
            route.locate(junction.x, junction.y, self._since)
            if junction.distance is None
            else (junction.distance, 0.0)
        )
        d2i = route.end - self._centre
        if miss > MAX_MISS or d2i < -2 * self._on_streets.reach - SEARCH_BEHIND:
            self.closed = True
            if self._early and junction.foreseen:
                yield self._unknown("final", Unanswered.NOT_PASSED())
            return
        if self._early is None and (d2i >= -windows.l1 or (last and d2i >= -windows.l2)):
            self._early = self._read_early()
            if junction.foreseen:
                yield self._early
        self._feed()
        if self._early and (d2i >= windows.l4 or last):
            final = self._read_final(self._early)
            if junction.foreseen or (final.exits and final.exits.is_junction):
                yield final
        self.closed = last or d2i >= windows.l4

    def _window(self, before: float, after: float) -> list[Sample]:
        return self._route.between(self._centre - before, self._centre + after)

    def _sights(self, until: float) -> list[Sample]:
        centre = self._centre
        return self._route.sights(centre, centre - self._windows.l2, centre + until)

    def _feed(self) -> None:
        for sample in self._sights(self._last_sight):
            self._recipe.tnet.observe(sample)
        for sample in _usable(self._window(self._windows.l3, self._windows.l4)):
            if self._fed and sample.distance <= self._fed.distance:
                continue
            if self._fed:
                self._fnet.step(self._fed, sample)
                self._steps += 1
            self._fed = sample

    def _read_early(self) -> Result:
        until = -self._windows.l1
        if fault := _shortfall(self._window(self._windows.l2, until)):
            return self._unknown("early", fault)
        used = self._sights(until)
        self._approach = self._read(used, until)
        if self._approach.fault:
            return self._unknown("early", self._approach.fault)
        scores = as_scores(self._approach.scores)
        return replace(
            self._blank("early", used[-1].stamp),
            scores=scores,
            tnet=scores,
            ground_map=self._approach.ground_map,
            view=used[-1].pixels,
        )

    def _read_final(self, early: Result) -> Result:
        windows, reading, stamp = self._windows, self._approach, early.stamp
        if self._last_sight > -windows.l1:
            nearest = min(windows.l1, NEAREST_SIGHT * self._route.unit)
            if fault := _shortfall(self._window(windows.l2, -nearest)):
                return self._unknown("final", fault)
            used = self._sights(self._last_sight)
            reading, stamp = self._read(used, self._last_sight), used[-1].stamp
        if reading is None or reading.fault:
            return self._unknown("final", reading.fault if reading else early.fault)
        inside = self._window(windows.l3, windows.l4)
        motion = self._fnet.scores() if self._steps and not _shortfall(inside) else None
        result = self._blank("final", max(stamp, self._fed.stamp if self._fed else stamp))
        return replace(
            result,
            partial=result.partial or motion is None,
            scores=as_scores(
                reading.scores if motion is None else self._recipe.fuse(reading.scores, motion)
            ),
            tnet=as_scores(reading.scores),
            fnet=None if motion is None else as_scores(motion),
            ground_map=reading.ground_map,
            view=early.view,
        )

    def _read(self, samples: list[Sample], until: float) -> Reading:
        place = self._route.place(
            self.junction.x, self.junction.y, self._centre, self._centre + until
        )
        return self._recipe.tnet.read(samples, place)

    def _blank(self, stage: Stage, stamp: int) -> Result:
        route, junction, centre = self._route, self.junction, self._centre
        until = centre + (self._windows.l4 if stage == "final" else -self._windows.l1)
        return Result(
            junction=junction.id,
            stage=stage,
            frame=route.frame_at(centre) if junction.frame is None else junction.frame,
            stamp=stamp,
            centre=route.place(junction.x, junction.y, centre, until).centre,
            covariance=GIVEN_COVARIANCE if junction.covariance is None else junction.covariance,
            distance=centre,
            mapped=junction.mapped,
            turn=wrap(
                route.pose_at(until).yaw - route.pose_at(min(centre - self._windows.l3, until)).yaw
            ),
            partial=route.start > centre - self._windows.l2 or route.end < until,
        )

    def _unknown(self, stage: Stage, fault: Fault | None) -> Result:
        return replace(self._blank(stage, self._route.now.stamp), fault=fault)


def _usable(samples: list[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample.picture]


def _shortfall(samples: list[Sample]) -> Fault | None:
    """Say why a window holds too little evidence, or nothing if it holds enough."""
    if len(_usable(samples)) >= max(MIN_FRAMES, MIN_USABLE * len(samples)):
        return None
    faults = Counter(sample.fault for sample in samples if sample.fault)
    return faults.most_common(1)[0][0] if faults else Unanswered.FEW_FRAMES()
