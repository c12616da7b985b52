"""Text files that hold one record on each line."""

import math
from itertools import takewhile
from pathlib import Path

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import read_text
from fptv_ros.common.limits import MAX_COORDINATE

MAX_STAMP = 2**31 * 10**9  # ROS stamps hold 32-bit seconds


def read_lines(path: Path) -> list[tuple[str, str]]:
    """Return each line, up to the last that holds anything, with its place for messages."""
    lines = read_text(path).rstrip().split("\n")
    return [(line.strip(), f"{path}:{number}") for number, line in enumerate(lines, 1)]


def read_records(path: Path) -> tuple[str, list[tuple[str, str]]]:
    """Return a file's header, and its other lines with their places, less comments.

    A blank line is kept.
    """
    lines = read_lines(path)
    header = [*takewhile(_is_heading, (text for text, _ in lines))]
    if not (records := [line for line in lines[len(header) :] if not line[0].startswith("#")]):
        raise FptvError(f"{path}: holds no numbers")
    return "\n".join(header), records


def _is_heading(line: str) -> bool:
    return line.startswith("#") or not any(map(str.isdecimal, line))


def parse_numbers(text: str, count: int, where: str) -> list[float]:
    """Return a line of exactly `count` finite numbers."""
    try:
        numbers = [*map(float, text.split())]
    except ValueError:
        numbers = []
    if len(numbers) != count or not math.hypot(*numbers) < 10 * MAX_COORDINATE:
        raise FptvError(f"{where}: expected {count} finite number{'s' * (count > 1)}")
    return numbers


def parse_matrix(text: str, where: str) -> list[float]:
    """Return a line that holds a pose as a 3x4 matrix, row by row."""
    numbers = parse_numbers(text, 12, where)
    x, y, z = (numbers[axis::4] for axis in range(3))
    sides = [math.hypot(*axis) ** 2 - 1 for axis in (x, y, z)]
    corners = [math.dist(*pair) ** 2 / 2 - 1 for pair in ((x, y), (y, z), (z, x))]
    if max(map(abs, sides + corners)) > 0.02:
        raise FptvError(f"{where}: not a rotation and a position, as a 3x4 matrix row by row")
    return numbers


def checked_stamp(stamp: int, where: str) -> int:
    """Return a stamp that a ROS header can hold."""
    if not 0 <= stamp < MAX_STAMP:
        raise FptvError(f"{where}: the time is out of range")
    return stamp
