"""Answers "why is nothing coming out?". Time is passed in, so none of this needs ROS."""

from collections import deque
from dataclasses import dataclass, field
from enum import Enum, IntEnum

from fptv_ros.common.events import SECOND
from fptv_ros.display.emptiness import is_skewed
from fptv_ros.motion.choice import sources_for
from fptv_ros.motion.names import CAMERA

SILENCE = 1.25  # seconds; with the report period, a stopped input is named within 2 s
REPORT_PERIOD = 0.5
NOTHING_SEEN = "nothing seen"  # the key that says why, once a run that used no frame has drained
MEMORY = 5.0  # seconds for which a passing fault stays in the report


class Level(IntEnum):
    """As in `DiagnosticStatus`."""

    OK = 0
    WARN = 1
    ERROR = 2


class Activity(Enum):
    """What the node is doing. Programs read the value from the diagnostics key `activity`."""

    WAITING = "waiting"  # for its first pose
    RUNNING = "running"
    DRAINED = "drained"  # The inputs have stopped, and every window has been closed.


@dataclass
class Stream:
    """Arrivals on one input. Times are steady-clock seconds, and stamps are nanoseconds."""

    count: int = 0
    lost: int = 0  # as the middleware reports
    stamp: int = 0
    publishers: int = 0
    qos: str = "no publisher"
    qos_problem: str = ""
    arrivals: deque[float] = field(default_factory=lambda: deque(maxlen=20))

    def arrived(self, now: float, stamp: int | None = None) -> None:
        """Count a message."""
        self.count += 1
        self.stamp = self.stamp if stamp is None else stamp
        self.arrivals.append(now)

    def age(self, now: float) -> float:
        """Return the seconds since the last message."""
        return now - self.arrivals[-1] if self.arrivals else float("inf")

    def describe(self, now: float) -> str:
        """Return the rate, age and losses in words."""
        if not self.arrivals:
            return f"nothing received; {self.qos}"
        span = max(self.arrivals[-1], now - SILENCE) - self.arrivals[0]
        rate = (len(self.arrivals) - 1) / span if span else 0.0
        age = f"{self.age(now):.2f} s old"
        return f"{self.count} received, {rate:.1f} Hz, {age}, {self.lost} lost; {self.qos}"


class Health:
    """Collects what is wrong, worst first."""

    def __init__(self, inputs: list[str], now: float, motion_source: str = "auto") -> None:
        self.streams = {name: Stream() for name in inputs}
        self._poses, self._by_camera = Stream(), motion_source == CAMERA
        self.motion_name: str | None = None
        self._motion_inputs = [kind.reads for _, kind in sources_for(motion_source)]
        self._started = now
        self._faults: dict[str, tuple[float, Level, str]] = {}
        self._clock = -1, now  # the last ROS time, and when it changed

    def note(self, kind: str, now: float, level: Level, text: str) -> None:
        """Report a passing fault for a few seconds."""
        self._faults[kind] = now, level, text

    @property
    def camera(self) -> Stream:
        """Whichever image input is in use."""
        return max(
            self.streams["image"], self.streams["image/compressed"], key=lambda stream: stream.count
        )

    @property
    def motion(self) -> Stream:
        """The poses, from whichever source, or the images where they give the motion."""
        return self.camera if self._by_camera else self._poses

    @property
    def skew(self) -> float:
        """Seconds by which the camera's stamps lead the odometry's."""
        return (self.camera.stamp - self.motion.stamp) / SECOND

    def problems(
        self, now: float, *, sim_time: int | None, needs: list[str]
    ) -> list[tuple[Level, str]]:
        """List what is wrong. `needs` names the optional inputs that must have been heard."""
        found = [
            (Level.ERROR, f"{name}: {s.qos_problem}")
            for name, s in self.streams.items()
            if s.qos_problem
        ]
        if (count := self.camera.publishers) > 1:
            found.append((Level.WARN, f"{count} cameras publish on one topic ({self.camera.qos})"))
        if sim_time is not None and sim_time != self._clock[0]:
            self._clock = sim_time, now
        if now - self._started > SILENCE:
            if sim_time is not None and now - self._clock[1] > SILENCE:
                found.append((Level.ERROR, "use_sim_time is set, but /clock is not advancing"))
            found += [(Level.ERROR, text) for text in self._input_problems(now, needs)]
        found += [
            (level, text) for at, level, text in list(self._faults.values()) if now - at < MEMORY
        ]
        return sorted(found, key=lambda problem: -problem[0])

    def _motion_offers(self) -> str:
        """Say what each input that could give motion has brought."""
        streams = ((name, self.streams[name]) for name in self._motion_inputs)
        return "; ".join(
            f"{n}: {s.qos}" + ", but no motion in it" * bool(s.count) for n, s in streams
        )

    def _input_problems(self, now: float, needs: list[str]) -> list[str]:
        found = []
        motion = "odometry" + f" from {self.motion_name}" * (
            self.motion_name not in (None, "odometry")
        )
        streams = {"camera image": self.camera} | ({} if self._by_camera else {motion: self.motion})
        for name, stream in streams.items():
            if not stream.count:
                why = stream.qos if stream is self.camera else self._motion_offers()
                found.append(f"no {name} received ({why})")
            elif stream.age(now) > SILENCE:
                found.append(f"{name} stopped {stream.age(now):.1f} s ago")
        if not found and is_skewed(self.camera.stamp - self.motion.stamp):
            found.append(f"clock skew: camera stamps are {self.skew:+.1f} s from odometry stamps")
        hints = {
            "camera_info": ", and camera.fov is not set",
            "fix": ", which a street map and lat,lon junctions need",
        }
        return found + [
            f"no {name} received{hints.get(name, '')}"
            for name in needs
            if not self.streams[name].count
        ]
