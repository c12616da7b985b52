"""GPS tracks, as GPX or CSV."""

from pathlib import Path
from typing import TypeAlias

import gpxpy
from gpxpy.gpx import GPXException

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import read_text
from fptv_ros.common.geometry import has_lock
from fptv_ros.common.tables import read_table

from .series import Series
from .times import parse_stamp, stamp_at

Position: TypeAlias = tuple[float, float]  # latitude and longitude
LAT, LON = ("lat", "latitude"), ("lon", "longitude", "lng", "long")
WHEN = ("frame", "time", "stamp", "timestamp")  # the first present is used


def read_track(path: Path) -> Series[Position]:
    """Read a track. Fixes from before the receiver had a lock are left out."""
    series = _read_gpx(path) if path.suffix.lower() == ".gpx" else _read_csv(path)
    if not series.rows:
        raise FptvError(f"{path}: has no rows with a position")
    return series


def _read_gpx(path: Path) -> Series[Position]:
    try:
        points = list(gpxpy.parse(read_text(path)).walk(only_points=True))
    except (GPXException, ValueError) as error:
        raise FptvError(f"{path}: not valid GPX: {error}") from error
    if not any(point.time for point in points):
        raise FptvError(f"{path}: has no track points with times; a planned route will not do")
    if wild := next((p for p in points if abs(p.latitude) > 90 or abs(p.longitude) > 180), None):
        raise FptvError(f"{path}: the position {wild.latitude}, {wild.longitude} is out of range")
    rows = {
        stamp_at(point.time): (point.latitude, point.longitude)
        for point in points
        if point.time
        and point.type_of_gpx_fix != "none"
        and has_lock(point.latitude, point.longitude)
    }
    return Series(path, rows, by_frame=False)


def _read_csv(path: Path) -> Series[Position]:
    header, table = read_table(path, *LAT, "frame")
    lat, lon, when = (next((n for n in names if n in header), "") for names in (LAT, LON, WHEN))
    if not (lon and when):
        raise FptvError(f"{path}: needs the columns lat and lon, and frame or time")
    rows = {}
    for row in table:
        if {row.text(lat).lower(), row.text(lon).lower()} - {"", "nan"}:
            position = float(row.number(lat, 90)), float(row.number(lon, 180))
            if has_lock(*position):
                key = row.frame() if when == "frame" else parse_stamp(row.text(when), row.where)
                rows[key] = position
    return Series(path, rows, by_frame=when == "frame")
