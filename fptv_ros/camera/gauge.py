"""Tells a small vehicle on narrow paths from one on streets, by the width of the road."""

from collections import deque
from collections.abc import Callable
from statistics import median

from .mount import USUAL_HEIGHT

LOW = 1.0  # metres. A higher camera is on a road vehicle.
PATH, STREET = 3.2, 4.2  # metres of width, under and over which the verdict changes
FIRST, KEPT = 3, 15  # widths
PERIOD = 4  # shots for each width, once the first are in


class Gauge:
    """On narrow paths, all lengths shrink with the camera's height, to look as streets do."""

    def __init__(self) -> None:
        self._widths: deque[float] = deque(maxlen=KEPT)  # in camera heights
        self._shots, self._is_path = 0, False

    def unit(self, height: float) -> float:
        """Return the metres that stand for one metre of a street."""
        return height / USUAL_HEIGHT if self._is_path and height < LOW else 1.0

    def offer(self, height: float, measure: Callable[[], float | None]) -> None:
        """Take a shot. `measure` gives its road's width in camera heights, if it shows one."""
        self._shots += height < LOW
        if height >= LOW or (self._shots > KEPT and self._shots % PERIOD):
            return
        if width := measure():
            self._widths.append(width)
        if len(self._widths) >= FIRST:
            self._is_path = median(self._widths) * height < (STREET if self._is_path else PATH)
