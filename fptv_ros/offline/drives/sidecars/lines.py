"""Text files that hold one record on each line."""

from itertools import dropwhile
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.offline.drives.kitti import read_lines


def read_records(path: Path) -> list[tuple[str, str]]:
    """Return the lines with their places, less comments and a header. A blank line is kept."""
    lines = (line for line in read_lines(path) if not line[0].startswith("#"))
    records = list(dropwhile(lambda line: not any(map(str.isdecimal, line[0])), lines))
    if not records:
        raise FptvError(f"{path}: holds no numbers")
    return records
