"""The mount in use: what was set, what TF says, and what the images show of it."""

import math
from collections import deque
from dataclasses import replace
from enum import Enum

from fptv_ros.common.faults import Cause, Fault

from .estimator import Estimator
from .mount import ANGLES, Mount, Origin
from .settings import CameraSettings

MEASURED = ("height", *ANGLES)
NEEDED = ("height", "pitch", "yaw")
MIN_TF_HEIGHT = 0.2  # metres
MAX_BASE_HEIGHT, TF_SLACK = 1.0, 1.3  # metres of a vehicle frame above the road, and a ratio
KEPT_NOTICES = 20
MAX_ANGLE = math.radians(35)
# An estimate must move this far before the mount follows it. A height's is a share.
DEAD_BANDS = {"height": 0.02, "pitch": 0.0026, "yaw": 0.005, "roll": 0.007}
# A value this far from a settled estimate is wrong.
TOLERANCES = {"height": 0.22, "pitch": 0.035, "yaw": 0.07, "roll": 0.07}
UNSETTLED_SLACK = 1.6  # times those, before it has settled


class State(Enum):
    """How far self-calibration has come. The values are the words that users see."""

    ESTIMATING = "estimating"
    SETTLED = "settled"
    FAILED = "failed"


class BadMount(Cause):
    """Why the mount cannot be answered from, or needs a look."""

    ESTIMATING = "the camera is still being calibrated, which takes some metres of straight road"
    NO_DIRECTION = "the images show no steady direction of travel; check the camera"
    NO_ROAD = (
        "no road surface is seen to pass below the camera; check that it is upright and sees "
        "the road, and that odometry is in metres, or set camera.height"
    )
    INVERTED = "the images are upside down; turn them over, or tag the video's rotation"
    ASKEW = "the camera does not face forward, or camera_info is not for these images"
    CONTRADICTED = "camera.{} is set to {:.3g}, but the images show {:.2g}; correct it, or use auto"
    TF_CONTRADICTED = (
        "TF gives a camera {} of {:.3g} deg, but the images show {:.2g}, which is used"
    )
    TF_HEIGHT = (
        "TF gives a camera height of {:.2f} m, but odometry makes it {:.2f}; check that odometry "
        "is in metres"
    )
    KNOCKED = "the camera has moved on its mount, by {:.1f} deg"


class Scale(Cause):
    """What the scale of motion from the camera rests on."""

    SET = "camera (at the set height of {:.2f} m)"
    ASSUMED = (
        "camera (at an assumed height of {:.2f} m; distances scale with it, so give the true one "
        "by --camera-height or camera.height)"
    )


class Calibration:
    """A set value wins, but is checked. One from TF serves until the estimate has settled.

    `fault` says why no answer may come from the mount, and `notices` what the user should know.
    """

    def __init__(self, settings: CameraSettings) -> None:
        self.mount, self.estimator = Mount(), Estimator()
        self.origins = dict.fromkeys((*MEASURED, "x", "y"), Origin.ASSUMED)
        self.notices: deque[Fault] = deque(maxlen=KEPT_NOTICES)
        self.gives_scale = False  # The height is then no more than what the motion assumed.
        self._settings = settings
        self._heard: Mount | None = None
        self._contradiction: Fault | None = None
        self._before_knock: Mount | None = None
        for name in self.origins:
            if (value := getattr(settings, name)) is not None:
                self._use(name, math.radians(value) if name in ANGLES else value, Origin.SET)

    @property
    def state(self) -> State:
        """Whether the images have confirmed or supplied the mount."""
        if (fault := self.fault) and fault.cause is not BadMount.ESTIMATING:
            return State.FAILED
        return State.SETTLED if self.estimator.is_settled else State.ESTIMATING

    @property
    def fault(self) -> Fault | None:
        """Why the mount is not known, or is known to be wrong."""
        values = self.estimator.values
        if self.estimator.uprightness.is_inverted:
            return BadMount.INVERTED()
        if any(abs(values.get(name, 0)) > MAX_ANGLE for name in ANGLES):
            return BadMount.ASKEW()
        needed = (name for name in NEEDED if self._can_show(name))
        if all(self.origins[name] is not Origin.ASSUMED for name in needed):
            return self._contradiction
        if not self.estimator.is_overdue:
            return BadMount.ESTIMATING()
        return BadMount.NO_ROAD() if "pitch" in values else BadMount.NO_DIRECTION()

    def hear(self, mount: Mount) -> None:
        """Take what TF says. Its height is above the vehicle frame, which may be off the road."""
        self._heard = mount
        for name, origin in self.origins.items():
            usable = name != "height" or mount.height >= MIN_TF_HEIGHT
            if usable and self._can_show(name) and origin in (Origin.ASSUMED, Origin.TF):
                self._use(name, getattr(mount, name), Origin.TF)

    def give_scale(self, usual: float) -> Fault:
        """Hold the height at the set or the usual one, for motion from the camera. Say which."""
        self.gives_scale = True
        if self.origins["height"] is Origin.SET:
            return Scale.SET(self.mount.height)
        self._use("height", usual, Origin.ASSUMED)
        return Scale.ASSUMED(usual)

    @property
    def shown(self) -> dict[str, float]:
        """The values that the images have shown so far."""
        return {n: value for n, value in self.estimator.values.items() if self._can_show(n)}

    def afresh(self) -> "Calibration":
        """Return a calibration that has been told the same, and has seen nothing."""
        other = Calibration(self._settings)
        if self.gives_scale:
            other.give_scale(self.mount.height)
        if self._heard:
            other.hear(self._heard)
        return other

    def knocked(self, since: int) -> None:
        """Forget the angles, because the direction of travel has moved in the image."""
        self._before_knock = self._before_knock or self.mount
        self.estimator, self._contradiction = Estimator(since), None
        for name in ("pitch", "yaw"):
            if self.origins[name] is not Origin.SET:
                self.origins[name] = Origin.ASSUMED

    def adopt(self) -> None:
        """Bring the mount up to date with the estimate."""
        settled, wrong = self.estimator.is_settled, []
        for name, value in self.shown.items():
            origin, gap = self.origins[name], _gap(name, value, getattr(self.mount, name))
            quoted = name, in_units(name, getattr(self.mount, name)), in_units(name, value)
            is_wrong = gap > TOLERANCES[name] * (1 if settled else UNSETTLED_SLACK)
            if origin is Origin.SET:
                wrong += [BadMount.CONTRADICTED(*quoted)] * is_wrong
            elif origin is Origin.TF and not (settled or is_wrong):
                continue
            elif origin is Origin.ASSUMED or gap > DEAD_BANDS[name]:
                if origin is Origin.TF and name in ANGLES and is_wrong:
                    self.notices.append(BadMount.TF_CONTRADICTED(*quoted))
                if origin is Origin.TF and name == "height" and not _fits(self.mount.height, value):
                    self.notices.append(BadMount.TF_HEIGHT(self.mount.height, value))
                self._use(name, value, Origin.ESTIMATED)
        self._contradiction = (self._contradiction or wrong[0]) if wrong else None
        if settled and self._before_knock:
            self._report_knock(self._before_knock)

    def _report_knock(self, before: Mount) -> None:
        gaps = {n: abs(self.estimator.values[n] - getattr(before, n)) for n in ("pitch", "yaw")}
        if any(gap > TOLERANCES[name] * 0.75 for name, gap in gaps.items()):
            self.notices.append(BadMount.KNOCKED(math.degrees(max(gaps.values()))))
        self._before_knock = None

    def _can_show(self, name: str) -> bool:
        return name != "height" or not self.gives_scale

    def _use(self, name: str, value: float, origin: Origin) -> None:
        self.mount, self.origins[name] = replace(self.mount, **{name: value}), origin


def has_drifted(one: Mount, other: Mount) -> bool:
    """Whether frames that were prepared for one mount are of no use with another."""
    gaps = (_gap(n, getattr(one, n), getattr(other, n)) / DEAD_BANDS[n] for n in MEASURED)
    return max(gaps) > 3


def in_units(name: str, value: float) -> float:
    """Return a value of the mount as users give it: in metres or degrees."""
    return math.degrees(value) if name in ANGLES else value


def _fits(by_tf: float, height: float) -> bool:
    """Whether a height above the road can be TF's, which is above the vehicle frame."""
    return by_tf / TF_SLACK < height < (by_tf + MAX_BASE_HEIGHT) * TF_SLACK


def _gap(name: str, one: float, other: float) -> float:
    return abs(math.log(one / other) if name == "height" else one - other)
