"""What a file says at each frame or time, and how that is put on a drive's clock."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.motion.track import MAX_GAP

MIN_OVERLAP = 0.9  # of the shorter of a file and a drive, for a clock to be theirs
MIN_COVERED = 0.001  # of a drive. Times in days cover less.
Value = TypeVar("Value")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Series(Generic[Value]):
    """`rows` is keyed by frame number, or else by the file's own stamps."""

    path: Path
    rows: dict[int, Value]
    by_frame: bool

    def timed(
        self, frames: Mapping[int, int], created: int | None, offset: float | None, option: str
    ) -> list[tuple[int, Value]]:
        """Return the rows in order, on the clock of a drive whose `frames` have these stamps.

        `created` is the date of its first frame. `offset` is the user's, given by `option`.
        """
        first, last = min(frames.values()), max(frames.values())
        if not self.by_frame:
            shift = first - self._start(first, last, created, offset, option)
            rows = {stamp + shift: value for stamp, value in self.rows.items()}
        elif offset is None:
            rows = {frames[number]: v for number, v in self.rows.items() if number in frames}
        else:
            raise FptvError(f"{self.path}: goes by frame and has no times, so {option} is no use")
        covered = min(last, max(rows)) - max(first, min(rows)) if rows else 0
        if covered <= 0:
            raise FptvError(f"{self.path}: covers none of the drive's {len(frames)} frames")
        if not self.by_frame and covered < MIN_COVERED * (last - first):
            raise FptvError(
                f"{self.path}: lasts {(max(rows) - min(rows)) / SECOND:g} s, and the drive "
                f"{(last - first) / SECOND:g} s; times must be in seconds, or dates"
            )
        if covered < last - first - MAX_GAP:
            seconds = covered / SECOND, (last - first) / SECOND
            log.warning("%s covers %.1f s of the drive's %.1f s", self.path, *seconds)
        return sorted(rows.items())

    def _start(
        self, first: int, last: int, created: int | None, offset: float | None, option: str
    ) -> int:
        """Return the first frame's time on the file's clock."""
        begin, end, length = min(self.rows), max(self.rows), last - first
        if offset is not None:
            if not -length < offset * SECOND < end - begin:
                span = f"{(end - begin) / SECOND:.1f} s"
                raise FptvError(f"{self.path}: lasts {span}, so {option} {offset:g} is outside it")
            return begin + round(offset * SECOND)

        def fits(start: int) -> bool:
            overlap = min(start + length, end) - max(start, begin)
            return overlap >= MIN_OVERLAP * min(length, end - begin)

        if fits(first):
            return first
        start = created if created is not None and fits(created) else begin
        log.warning(
            "%s: the first frame is taken to be %.1f s after its start, %s; %s sets that",
            self.path,
            (start - begin) / SECOND,
            "by the video's date" if start == created else "as their clocks differ",
            option,
        )
        return start
