"""The stretches of road, in D2I, that each network sees."""

from dataclasses import astuple, dataclass

from fptv_ros.common.errors import FptvError
from fptv_ros.common.limits import MAX_WINDOW


@dataclass(frozen=True)
class Windows:
    """T-Net sees [-l2, -l1] and F-Net sees [-l3, l4], in metres from the junction's centre."""

    l1: float = 10.0
    l2: float = 25.0
    l3: float = 10.0
    l4: float = 12.0

    def __post_init__(self) -> None:
        for number, length in enumerate(astuple(self), 1):
            if not 0 <= length <= MAX_WINDOW:
                raise FptvError(f"windows.l{number} is {length}: give 0 to {MAX_WINDOW:g} m")
        if self.l2 <= self.l1:
            raise FptvError(f"windows.l2 ({self.l2}) must be greater than windows.l1 ({self.l1})")
        if self.l3 + self.l4 == 0:
            raise FptvError("windows.l3 and windows.l4 are both 0, which leaves F-Net no frames")

    @property
    def reach(self) -> float:
        """How many metres before the centre the first window opens."""
        return max(self.l2, self.l3)

    def scaled(self, unit: float) -> "Windows":
        """Return the windows for places that are `unit` times as large."""
        return self if unit == 1 else Windows(*(unit * length for length in astuple(self)))
