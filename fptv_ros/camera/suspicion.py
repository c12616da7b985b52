"""Weighs evidence over time, and remembers over which stretches it found against the camera."""

from collections import deque
from dataclasses import dataclass

from fptv_ros.common.faults import Fault

KEPT_SPANS = 8
STRONG = 0.3  # Evidence this heavy holds its frames back until the next has been weighed.


@dataclass
class _Span:
    fault: Fault
    start: int
    end: int | None = None


class Suspicion:
    """A running sum that convicts at 1 and acquits at 0.

    Either verdict reaches back to the stamp at which the evidence began to point that way.
    """

    def __init__(self) -> None:
        self.level, self._turned = 0.0, 0
        self._pending: Fault | None = None
        self._spans: deque[_Span] = deque(maxlen=KEPT_SPANS)

    @property
    def fault(self) -> Fault | None:
        """The present conviction."""
        return self._spans[-1].fault if self._spans and self._spans[-1].end is None else None

    @property
    def is_calm(self) -> bool:
        """Whether nothing is held against the latest frames."""
        return not (self._pending or self.fault)

    def add(self, weight: float, since: int, fault: Fault) -> None:
        """Take evidence from a stamp on: positive for the fault, and negative against it."""
        convicted = self.fault is not None
        if self.level == float(convicted):
            self._turned = since
        self._pending = fault if weight >= STRONG else None
        self.level = min(1.0, max(0.0, self.level + weight))
        if self.level == 1 and not convicted:
            self._spans.append(_Span(fault, self._turned))
        elif self.level == 0 and convicted:
            self._spans[-1].end = self._turned

    def fault_at(self, stamp: int) -> Fault | None:
        """Return the conviction that covers a stamp."""
        for span in self._spans:
            if span.start <= stamp and (span.end is None or stamp < span.end):
                return span.fault
        return self._pending if stamp > self._turned else None
