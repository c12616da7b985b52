"""The one place where the parts are put together, for the node, the library and every command."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import cv2

from .camera.lens import Camera
from .camera.mount import Mount
from .camera.sampler import Sampler
from .camera.settings import CameraSettings
from .camera.standstill import DOUBTFUL, Standstill, Stuck
from .common.dropped import DroppedInput
from .common.events import (
    Announcement,
    Finding,
    Fix,
    Frame,
    FrameIds,
    MotionFromCamera,
    Odometry,
    Skipped,
)
from .common.faults import Fault
from .egomotion.odometer import ASSUMED_HEIGHT, Odometer
from .inference.model import DEFAULT_MODEL, load_model
from .inference.runtimes import PRECISIONS, load_on_runtime
from .inference.runtimes.base import Runtime
from .junctions.announcements import Announcements
from .junctions.file import JunctionFile, read_junctions
from .junctions.horizon import Horizon
from .junctions.outlook import Outlook
from .junctions.passage import route_length
from .junctions.passages import Passages
from .junctions.recipe import Recipe
from .junctions.result import Result
from .junctions.sources.accountable import Accountable
from .junctions.sources.base import Junction, Source, SourceKind
from .junctions.sources.choice import SourceChoice, choose_source
from .junctions.sources.detected import DetectedSource
from .junctions.sources.sequence import CountedSource
from .junctions.tracker import Tracker
from .junctions.windows import Windows
from .motion.route import OffRoute, Route
from .motion.synchroniser import MAX_DELAY, Break, Synchroniser, Tick
from .paper.recipe import PaperRecipe
from .road.recipe import RoadmapRecipe

if TYPE_CHECKING:
    from typing_extensions import Self

Event: TypeAlias = (
    Camera | Mount | Frame | Odometry | MotionFromCamera | Fix | Announcement | Finding | Skipped
)
RECIPES: dict[str, type[PaperRecipe | RoadmapRecipe]] = {
    "paper": PaperRecipe,
    "roadmap": RoadmapRecipe,
}


class Classifier:
    """One run. It takes events as they arrive, and returns results as windows close."""

    def __init__(
        self,
        recipe: Recipe,
        windows: Windows,
        camera: CameraSettings,
        junctions: JunctionFile | None = None,
        source: SourceChoice = "auto",
        *,
        live: bool = False,
        earlier: "Classifier | None" = None,
    ) -> None:
        """`live` says that frames are numbered as they arrive. `successor` gives `earlier`."""
        self.recipe, self.windows, self.camera = recipe, windows, camera
        self._like_this = partial(Classifier, recipe, junctions=junctions, source=source, live=live)
        self.dropped: DroppedInput = earlier.dropped if earlier else DroppedInput()
        self.frame_ids = FrameIds()
        self.findings: dict[str, Fault] = {}
        self.odometer: Odometer | None = None  # where the motion comes from the camera
        self.on_pose: Callable[[Odometry], None] | None = None  # is told of each of those
        self._synchroniser = Synchroniser(self.dropped)
        self.route = Route(route_length(windows))
        self.sampler = Sampler(recipe, camera, self.dropped)
        self._announcements = Announcements(self.dropped)
        tracker = Tracker(recipe.lookout, self.dropped) if recipe.lookout else None
        self._tracker: Tracker | None = earlier._tracker if earlier else tracker
        detector = DetectedSource(self._tracker, windows.l1) if self._tracker else None
        self.source: Source = choose_source(source, junctions, detector, windows.reach)
        if live and junctions and junctions.kind == "frame":
            self.source = CountedSource(junctions)
        if isinstance(self.source, Accountable):
            self.source.dropped = self.dropped
            if earlier:
                self.source.take_over(earlier.source)
        self.passages = Passages(self.source, recipe, windows)
        self._outlook, self._standstill = Outlook(self._tracker), Standstill()
        self._arrived: list[Junction] = []  # It outlasts a listener that raises.

    def push(self, event: Event) -> list[Result]:
        """Take one input, and return the results that it completes."""
        results = list(self._follow(self._reckon(event)))
        # The first camera_info may arrive just after the first image.
        if self.sampler.has_lens or self._synchroniser.waited > MAX_DELAY:
            results += self._follow(self._synchroniser.ticks())
        return results

    def finish(self) -> list[Result]:
        """Close every open window as partial, because the inputs have stopped."""
        results = list(self._follow(self._synchroniser.ticks(patience=0)))
        return [*results, *self.passages.close(self.route)]

    def successor(self, camera: CameraSettings, windows: Windows) -> "Classifier":
        """Return a new run to replace this one, which gives no id of this one's again."""
        if self._tracker:
            self._tracker.restart(rewound=False)
        return self._like_this(windows, camera, earlier=self)

    def on_horizon(self, listener: Callable[[Horizon], None] | None) -> None:
        """Have `push` call `listener` with the junctions ahead, for up to ten frames a second."""
        self._outlook.listener = listener

    @property
    def looks_ahead(self) -> bool:
        """Whether every sample is segmented, and not just those in a window."""
        return bool(self._outlook.listener) or self.source.kind is SourceKind.DETECTOR

    @property
    def is_between_junctions(self) -> bool:
        """Whether a `successor` would lose no junction."""
        expects = self.looks_ahead and self._tracker is not None and self._tracker.expects
        return not (self.passages.open or expects)

    @property
    def skew(self) -> int | None:
        """Nanoseconds by which the last frame's stamp leads the last pose's, once both came."""
        return self._synchroniser.skew

    @property
    def doubt(self) -> Fault | None:
        """Why the junction file or the map can give no junction at present."""
        return self.source.doubt if isinstance(self.source, Accountable) else None

    def _step(self, tick: Tick) -> Iterator[Result]:
        """Run the algorithm for one instant of the drive."""
        if self.route.is_left_by(tick.point):
            self.dropped.add(OffRoute.STRAYED())
            yield from self._restart(rewound=False)
        if self._has_stuck(tick):
            self.dropped.add(Stuck.MOTION())
            if len(self.route.samples) > 1:
                yield from self._restart(rewound=False)
        moved = self.route.advance(tick.point, tick.frame.number if tick.frame else None)
        if moved:
            self.sampler.offer(tick, self.route)
        try:  # The horizon goes first, so that it waits for no routine check, and no window.
            self._arrived += self.source.update(tick, self.route)
            if self._standstill.passes < DOUBTFUL:
                self._outlook.update(tick, self.route, self.passages.junctions_with(self._arrived))
        finally:
            self.sampler.review(self.route)
        junctions, self._arrived = self._arrived, []
        if moved or junctions:
            yield from self.passages.advance(junctions, self.route)

    def _has_stuck(self, tick: Tick) -> bool:
        load = tick.frame.load if tick.frame else None
        if not (load and self.recipe.needs_geometry) or self.odometer:
            return False
        return self._standstill.watch(tick.point, partial(self.sampler.shoot, load, tick.point))

    def _take(self, event: Event) -> Iterable[Tick | Break]:
        """Hand an event to the part that keeps it."""
        match event:
            case Odometry():
                self.frame_ids = FrameIds(event.frame_id, event.child_frame_id)
                for announcement in self._announcements.release(self.frame_ids):
                    self.source.hear(announcement)
                return self._synchroniser.add_odometry(event)
            case Frame():
                self._synchroniser.add_frame(event)
            case Camera():
                self.sampler.camera = event
            case Mount():
                self.sampler.calibration.hear(event)
            case Finding():
                self.findings[event.subject] = event.account
            case Announcement():
                self._announcements.waiting.append(event)
            case Fix():
                self.source.hear(event)
            case Skipped():
                self.dropped.add(event.fault)
        return ()

    def _reckon(self, event: Event) -> Iterator[Tick | Break]:
        """Take an event. Where the motion comes from the camera, a frame brings its own pose."""
        camera, calibration = self.sampler.camera, self.sampler.calibration
        if isinstance(event, MotionFromCamera):
            self.odometer = self.odometer or Odometer(camera, self.camera.fov, self.dropped)
            self.findings["motion source"] = calibration.give_scale(ASSUMED_HEIGHT)
        elif self.odometer and isinstance(event, Frame):
            for made in self.odometer.take(event, calibration.mount):
                if self.on_pose and isinstance(made, Odometry):
                    self.on_pose(made)
                yield from (made,) if isinstance(made, Break) else self._take(made)
        else:
            if self.odometer and isinstance(event, Camera):
                if event == self.odometer.camera:  # It must not undo the distortion that was found.
                    return
                self.odometer.camera = event
            yield from self._take(event)

    def _follow(self, steps: Iterable[Tick | Break]) -> Iterator[Result]:
        for step in steps:
            if isinstance(step, Break):
                yield from self._restart(rewound=step is Break.REWIND)
            else:
                yield from self._step(step)

    def _restart(self, *, rewound: bool) -> Iterator[Result]:
        yield from self.passages.close(self.route)
        self.route, self._arrived = Route(route_length(self.windows)), []
        self.source.restart(rewound=rewound)
        if self._tracker:
            self._tracker.restart(rewound=rewound)
        if rewound:
            self.sampler.rewind()


class Assembly:
    """A loaded model with its settings, which starts any number of runs, one at a time."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        *,
        camera: CameraSettings | None = None,
        windows: Windows | None = None,
        runtime: str = "auto",
        threads: int = 1,
        precision: str = PRECISIONS[0],
    ) -> None:
        cv2.setNumThreads(threads)
        self._running = runtime, threads, precision
        self._use(model)
        self.camera, self.windows = camera or CameraSettings(), windows or self.model.windows

    def classifier(
        self,
        junctions: str | Path | JunctionFile | None = None,
        source: SourceChoice = "auto",
        *,
        live: bool = False,
    ) -> Classifier:
        """Return a classifier to `push` events into."""
        if isinstance(junctions, str | Path):
            junctions = read_junctions(junctions) if junctions else None
        return Classifier(self.recipe, self.windows, self.camera, junctions, source, live=live)

    def varied(
        self, camera: CameraSettings | None = None, windows: Windows | None = None
    ) -> "Self":
        """Return the same networks under other settings."""
        other = copy.copy(self)
        other.camera, other.windows = camera or self.camera, windows or self.windows
        return other

    def with_model(self, model: str | Path) -> "Self":
        """Return other networks under the same settings."""
        other = copy.copy(self)
        other._use(model)
        return other

    def _use(self, model: str | Path) -> None:
        self.model = load_model(model)
        self.recipe, self.runtime = load_on_runtime(self._load, *self._running)

    def _load(self, runtime: Runtime) -> Recipe:
        if self.model.recipe not in RECIPES:
            raise self.model.error(f"unknown recipe {self.model.recipe!r}")
        return RECIPES[self.model.recipe](self.model, runtime)
