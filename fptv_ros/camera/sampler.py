"""Chooses frames by metres driven, and turns them into samples."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

from fptv_ros.common.arrays import Array
from fptv_ros.common.dropped import DroppedInput
from fptv_ros.common.errors import BadMessageError
from fptv_ros.motion.route import Picture, Route, Sample
from fptv_ros.motion.spacing import is_due
from fptv_ros.motion.synchroniser import Tick
from fptv_ros.motion.track import TrackPoint

from .blindness import Blindness, NoFrame
from .calibration import Calibration
from .exposure import ExposureCheck
from .gauge import Gauge
from .inspector import Inspector
from .lens import Camera, shrink
from .lens_choice import lens_for
from .mount import MaskedMount, Mount
from .preview import Foreseen, Preview
from .settings import CameraSettings
from .shot import Shot

ASSUMED_FOV = 80.0  # degrees, for a recipe that never looks at it


class Preparation(Protocol):
    """What a recipe asks of the camera."""

    spacing: float  # metres between sampled frames
    needs_geometry: bool  # whether the lens and the mount matter

    @property
    def detail(self) -> tuple[float, float]:
        """The focal lengths, across and down, past which finer pixels add nothing."""

    def prepare(self, image: Array, camera: Camera, mount: Mount) -> Picture:
        """Reduce a frame to what the networks need."""

    def anticipate(self, picture: Picture) -> Picture:
        """Do now, on any thread, what the networks will ask of a picture."""

    def road_width(self, image: Array, camera: Camera, mount: Mount) -> float | None:
        """Return the width of the road ahead in camera heights, if the recipe sees one."""


class _Kept(NamedTuple):
    shot: Shot
    mount: MaskedMount  # that its picture was prepared for
    unit: float = 1.0
    ready: tuple[MaskedMount | None, Picture | None] = None, None  # from a preview


class Sampler:
    """Keeps the first good frame in each `recipe.spacing` metres.

    A sample is made anew when later frames correct the mount, or change the verdict on it.
    """

    def __init__(
        self, recipe: Preparation, settings: CameraSettings, dropped: DroppedInput
    ) -> None:
        self.camera: Camera | None = None
        self.blindness = Blindness()
        self.used = 0  # frames that became pictures
        self._recipe, self._settings, self._dropped = recipe, settings, dropped
        self._exposure, self.inspector = ExposureCheck(), Inspector(Calibration(settings))
        self._gauge = Gauge()
        self._kept: WeakKeyDictionary[Sample, _Kept] = WeakKeyDictionary()

    @property
    def calibration(self) -> Calibration:
        """The mount, and where its values came from."""
        return self.inspector.calibration

    @property
    def has_lens(self) -> bool:
        """Whether there is no calibration to wait for."""
        return bool(self.camera or self._settings.fov or not self._recipe.needs_geometry)

    @property
    def unit(self) -> float:
        """The metres that stand for one metre of a street: less than 1 on narrow paths."""
        return self._gauge.unit(self.calibration.mount.height)

    def shot_of(self, sample: Sample) -> Shot | None:
        """Return the reduced frame that a sample was made from, if it was kept."""
        kept = self._kept.get(sample)
        return kept.shot if kept else None

    def rewind(self) -> None:
        """Forget what was learnt, so that each lap of a bag gives the same results."""
        self._exposure, self.inspector = ExposureCheck(), Inspector(self.calibration.afresh())
        self._gauge = Gauge()

    def preview(self, image: Array, *, deeply: bool) -> Preview:
        """Work on a frame ahead of its turn, on any thread. `deeply` also runs the segmenter."""
        if not self._recipe.needs_geometry:
            return Preview(image)
        try:
            lens = self._lens_for(image)
        except BadMessageError:  # The lens may yet come.
            return Preview(image)
        reduced = shrink(image, lens, *self._recipe.detail)
        is_steady = self.calibration.estimator.is_settled  # Until then, each frame moves the mount.
        if not (deeply and is_steady and (mount := self.inspector.calm_mount)):
            return Preview(image, lens, reduced)
        mount = self._on_street(mount)
        picture = self._recipe.anticipate(self._recipe.prepare(*reduced, mount))
        return Preview(image, lens, reduced, mount, picture)

    def offer(self, tick: Tick, route: Route) -> None:
        """Add the tick's frame to the route, or the reason that there is none, if one is due."""
        point, samples, load = tick.point, route.samples, tick.frame and tick.frame.load
        spacing = self._recipe.spacing * route.unit
        due = not samples or is_due(point, samples[-1].point, spacing)
        if not samples:
            self.blindness.end()
            self.inspector.restart()
        elif load and not due and not (samples[-1].picture or samples[-1] in self._kept):
            due = bool(samples.pop())  # A bad frame gives way to the next one in its slot.
        if not (due or (load and self.inspector.wants(point, spacing))):
            return
        if tick.frame and not load:  # It was shed, and the next frame takes its place.
            return
        calm = self.inspector.calm_mount
        sample = self._sample(route, load)
        self._revise(route, calm)
        if due:
            samples.append(self._revised(sample))
            self.blindness.update(samples)

    def shoot(self, load: Callable[[], Array], point: TrackPoint) -> Shot:
        """Decode a frame that is no sample."""
        return Shot(*shrink(image := load(), self._lens_for(image), *self._recipe.detail), point)

    def review(self, route: Route) -> None:
        """Finish the checks that `offer` put off, and mend the samples by what they show."""
        calm = self.inspector.calm_mount
        if self.inspector.catch_up():
            self._revise(route, calm)
            self.blindness.update(route.samples)

    def _revise(self, route: Route, calm: MaskedMount | None) -> None:
        """Make the samples anew, unless the mount is still `calm` and the unit is as it was."""
        unit, route.unit = route.unit, self.unit
        if calm is None or calm != self.inspector.calm_mount or unit != route.unit:
            route.samples[:] = map(self._revised, route.samples)

    def _sample(self, route: Route, load: Callable[[], Array] | None) -> Sample:
        mount, point = self.calibration.mount, route.now
        sample = Sample(point.stamp, point.distance, point.pose.moved(mount.x, mount.y))
        if load is None:
            return replace(sample, fault=NoFrame.NONE_CAME())
        try:
            self._look(
                sample, load.preview() if isinstance(load, Foreseen) else Preview(load()), route
            )
        except BadMessageError as error:
            sample.fault = error.fault
            self._dropped.add(error.fault)
        return sample

    def _lens_for(self, image: Array) -> Camera:
        return lens_for(image.shape[1], image.shape[0], self.camera, self._settings.fov)

    def _on_street(self, mount: MaskedMount) -> MaskedMount:
        return mount if self.unit == 1 else replace(mount, height=mount.height / self.unit)

    def _look(self, sample: Sample, seen: Preview, route: Route) -> None:
        self._exposure.check(image := seen.image)
        if self._recipe.needs_geometry:
            if (lens := self._lens_for(image)) != seen.lens:
                seen = Preview(image)
            shot = Shot(*(seen.reduced or shrink(image, lens, *self._recipe.detail)), route.now)
            self.inspector.add(shot, route)
            mount = self.inspector.mount
            self._kept[sample] = _Kept(shot, mount, ready=(seen.mount, seen.picture))
            if not self.inspector.fault:
                measure = partial(self._recipe.road_width, shot.grey, shot.camera, mount)
                self._gauge.offer(mount.height, measure)
        else:
            camera = Camera.from_fov(image.shape[1], image.shape[0], ASSUMED_FOV)
            sample.picture = self._recipe.prepare(image, camera, self.calibration.mount)
            self.used += 1

    def _revised(self, sample: Sample) -> Sample:
        kept, inspector = self._kept.get(sample), self.inspector
        if kept is None:
            return sample
        if sample.stamp < self.calibration.estimator.since:  # from before the camera was moved
            return sample
        mount, fault = inspector.mount, inspector.fault_at(sample.stamp)
        is_fresh = (
            sample.picture
            and (kept.unit < 1) == (self.unit < 1)
            and not inspector.is_stale(sample.stamp, kept.mount)
        )
        if fault == sample.fault and (fault or is_fresh):
            return sample
        shot, on_street, (made_for, picture) = kept.shot, self._on_street(mount), kept.ready
        if fault:
            picture = None
        elif made_for != on_street:
            picture = self._recipe.prepare(shot.grey, shot.camera, on_street)
        self.used += bool(picture) - bool(sample.picture)
        revised = replace(sample, picture=picture, fault=fault)
        self._kept[revised] = _Kept(shot, mount, self.unit)
        return revised
