"""Turns a junction file's frame numbers into stamps, which a lost frame does not shift."""

from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path

from fptv_ros.common.events import SECOND
from fptv_ros.common.tables import write_table
from fptv_ros.junctions.file import read_junctions
from fptv_ros.junctions.streets.reading import is_map
from fptv_ros.offline.drives.base import Drive
from fptv_ros.offline.locating import locate
from fptv_ros.offline.survey import Spot, Survey


def by_stamp(file: Path, drive: Drive, folder: Path) -> Path:
    """Return a junction file, or its like in `folder` if it goes by frame."""
    if is_map(file) or (junctions := read_junctions(file)).kind != "frame":
        return file
    return write_stamps(locate(Survey(drive, seen=()), junctions), folder)


def write_stamps(spots: Mapping[str, Spot], folder: Path) -> Path:
    """Write a junction file in a folder, and return its path."""
    path = folder / "junctions.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        rows = ((name, Decimal(spot.stamp) / SECOND) for name, spot in spots.items())
        write_table(stream, ("id", "stamp"), rows)
    return path
