"""Keeps count of the road that was driven with no usable frame."""

from collections import Counter, deque
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

from fptv_ros.common.faults import Cause, Fault
from fptv_ros.motion.route import Sample
from fptv_ros.motion.track import TrackPoint

from .pair import MAX_BASELINE

KEPT = 1000


class NoFrame(Cause):
    """Why a stretch of road has no frame."""

    NONE_CAME = "no frames came from the camera"
    TOO_SLOW = f"frames are over {MAX_BASELINE:g} m apart; the camera is too slow for this speed"


class Stretch(NamedTuple):
    """Road between two usable frames that are too far apart."""

    start: int  # stamps
    end: int
    metres: float
    fault: Fault


class Blindness:
    """`stretches` holds the latest ones that are over, and `now` the one that the vehicle is on."""

    def __init__(self) -> None:
        self.stretches: deque[Stretch] = deque(maxlen=KEPT)
        self.now: Stretch | None = None
        self._metres = Counter[Fault]()
        self._seen: TrackPoint | None = None  # where the last usable frame was taken

    @property
    def metres(self) -> Counter[Fault]:
        """The whole run's blind metres, by fault."""
        return self._metres + Counter({self.now.fault: self.now.metres} if self.now else {})

    def update(self, samples: Sequence[Sample]) -> None:
        """Take the route's samples. The verdict on earlier ones may have changed."""
        seen = self._seen or samples[0].point
        if any(sample.stamp == seen.stamp and sample.fault for sample in samples):
            earlier = [s for s in samples if s.picture and s.stamp < seen.stamp]
            seen = (earlier or samples[:1])[-1].point
        # A long stretch outlasts the samples that showed its fault.
        faults = [self.now.fault] if self.now else []
        self.now = None
        for sample in samples:
            if sample.stamp > seen.stamp:
                faults += filter(None, [sample.fault])
                if (gap := sample.distance - seen.distance) > MAX_BASELINE:
                    fault = mode(faults or [NoFrame.TOO_SLOW()])
                    self.now = Stretch(seen.stamp, sample.stamp, gap, fault)
                if sample.picture:
                    self.end()
                    seen, faults = sample.point, []
        self._seen = seen

    def end(self) -> None:
        """End the present stretch, because the camera sees again or the track has broken."""
        if self.now:
            self.stretches.append(self.now)
            self._metres = self.metres
        self.now = self._seen = None
