"""Looks at frames in pairs, to calibrate the camera and to judge whether it can see."""

from collections.abc import Callable
from functools import partial
from operator import lt

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.faults import Fault
from fptv_ros.motion.route import Route
from fptv_ros.motion.spacing import is_due
from fptv_ros.motion.track import TrackPoint

from .blockage import Blockage, column_bearings
from .bonnet import Bonnet
from .calibration import Calibration, has_drifted
from .mount import MaskedMount
from .pair import MAX_BASELINE, Pair
from .shot import COARSE, Shot
from .trust import Trust, without_odometry
from .vigilance import Vigilance

FIRST_SPACING = 0.7  # metres between shots, until the height is known
SPACING = 1.25  # camera heights
MIN_SPACING = 0.3  # metres
BONNET_PERIOD = 8  # shots between tracings, once all is settled


class Inspector:
    """`mount` is the calibration's, with the bonnet and any blocked columns left out."""

    def __init__(self, calibration: Calibration) -> None:
        self.calibration, self.trust = calibration, Trust()
        self._bonnet, self._blockage, self._vigilance = Bonnet(), Blockage(), Vigilance()
        self._clear: tuple[float, ...] = tuple(self._bonnet.edge.tolist())
        self._previous: Shot | None = None
        self._owed: Callable[[], None] | None = None
        self._count = 0

    @property
    def mount(self) -> MaskedMount:
        """What frames are to be prepared for."""
        return self.calibration.mount.masked(self._clear)

    @property
    def fault(self) -> Fault | None:
        """Why the present frames are not to be used."""
        return self._blame(self.trust.fault)

    @property
    def calm_mount(self) -> MaskedMount | None:
        """The mount, unless anything is in doubt. While it stays the same, no verdict changes."""
        return self.mount if self.trust.is_calm and not self.calibration.fault else None

    def fault_at(self, stamp: int) -> Fault | None:
        """Return why the frame at a stamp is not to be used, by all that is known now."""
        return self._blame(self.trust.fault_at(stamp))

    def is_stale(self, stamp: int, mount: MaskedMount) -> bool:
        """Whether the frame at a stamp, prepared for a mount, should be prepared again."""
        covered = stamp >= self._blockage.since and any(map(lt, self._clear, mount.clear))
        return covered or has_drifted(mount, self.calibration.mount)

    def restart(self) -> None:
        """Begin a new track, on which distances start again."""
        self._previous = None

    def wants(self, point: TrackPoint, spacing: float) -> bool:
        """Whether a frame between samples is needed: at the start, or for a low camera."""
        estimator = self.calibration.estimator
        if self._previous is None:
            return False
        if "height" in estimator.values or estimator.is_overdue:
            needed = SPACING * self.calibration.mount.height
        else:
            needed = FIRST_SPACING
        return needed < 0.6 * spacing and is_due(point, self._previous.point, needed)

    def add(self, shot: Shot, route: Route) -> None:
        """Take the shot from the end of the route. A routine check is left to `catch_up`."""
        before = self._previous
        if before and shot.point.distance - before.point.distance < MIN_SPACING:
            return
        self._previous = shot
        if not self._is_quiet:
            self._vigilance.doubt()
        if not (before and before.grey.shape == shot.grey.shape):
            self._find_bonnet(shot)
            return
        had_doubts = self._has_doubts
        is_wide = shot.point.distance - before.point.distance > MAX_BASELINE
        self.trust.weigh_gap(before.point.stamp, is_wide=is_wide)
        if self._vigilance.wants(before, shot):
            self._owed = partial(self._inspect, before, shot, route.driven_since(before.point))
            if had_doubts or self.calibration.fault or not self._vigilance.is_alike:
                self.catch_up()

    def catch_up(self) -> bool:
        """Look at the pair that `add` left, and return whether there was one."""
        owed, self._owed = self._owed, None
        if owed:
            owed()
        return owed is not None

    @property
    def _has_doubts(self) -> bool:
        """Whether anything is held against the camera, or it may have been knocked."""
        return not self.trust.is_clean or self.calibration.estimator.direction.is_aside

    @property
    def _is_quiet(self) -> bool:
        """Whether the mount is settled, and nothing has hinted at a fault."""
        estimator = self.calibration.estimator
        is_known = estimator.is_settled and estimator.is_overdue
        return is_known and not self._has_doubts and not self._blockage.is_suspected

    def _blame(self, distrust: Fault | None) -> Fault | None:
        calibration = self.calibration
        if calibration.estimator.uprightness.is_inverted:  # All else follows from it.
            return calibration.fault
        return (
            without_odometry(distrust) if calibration.gives_scale else distrust
        ) or calibration.fault

    def _inspect(self, before: Shot, shot: Shot, driven: float) -> None:
        self._find_bonnet(shot)
        if MIN_SPACING <= driven <= MAX_BASELINE:
            estimator, mount = self.calibration.estimator, self.calibration.mount
            forward = estimator.direction.forward
            self._compare(Pair(before, shot, driven, mount, forward, finely=estimator.wants_detail))

    def _find_bonnet(self, shot: Shot) -> None:
        self._count += 1
        self._bonnet.add(shot.reduced(COARSE), self.calibration.mount)
        if not self.calibration.estimator.is_settled or self._count % BONNET_PERIOD == 0:
            self._bonnet.locate()

    def _compare(self, pair: Pair) -> None:
        self.trust.weigh_motion(pair, self.calibration.estimator)
        if pair.stride:
            self._find_blockage(pair, pair.stride.pixels)
            self._calibrate(pair)

    def _find_blockage(self, pair: Pair, tracks: Array) -> None:
        self._blockage.add(pair.before.point.stamp, pair.driven, tracks)
        bearings = column_bearings(pair.after.camera, self.calibration.mount)
        blocked = self._blockage.columns(bearings)
        self._clear = tuple(np.where(blocked, 0.0, self._bonnet.edge).tolist())
        self.trust.weigh_view(self._blockage.since, bearings[~blocked])

    def _calibrate(self, pair: Pair) -> None:
        estimator = self.calibration.estimator
        if not estimator.can_use(pair):
            return
        if knock := estimator.knock(pair):
            self.calibration.knocked(knock)
            return
        plane = estimator.fit.plane
        soundings = estimator.update(pair, self._clear)
        if soundings and plane:
            self.trust.weigh_speed(pair.before.point.stamp, soundings, plane)
        self.calibration.adopt()
