"""Finds where a drive passes the junctions of a file or a map."""

import logging

import numpy as np

from fptv_ros.common.errors import FptvError
from fptv_ros.common.geometry import EARTH_RADIUS, east_north
from fptv_ros.junctions.entries import Entry, Kind
from fptv_ros.junctions.file import JunctionFile, StreetMap
from fptv_ros.junctions.sources.base import MAX_MISS

from .maps.journey import Journey
from .survey import Spot, Survey

CELL = 20.0  # metres; a track is looked up once for each square that it crosses

log = logging.getLogger(__name__)


def _find(survey: Survey, kind: Kind, entry: Entry) -> Spot | None:
    """Return where the drive passes a junction, if it does."""
    if kind == "frame":
        numbers = survey.frames[:, 1]
        index = np.abs(numbers - entry.position[0]).argmin()
        inside = numbers.min() <= entry.position[0] <= numbers.max()
        return survey.spot_at(survey.frames[index, 0]) if inside else None
    if kind == "stamp":
        inside = survey.stamps[0] <= entry.position[0] <= survey.stamps[-1]
        return survey.spot_at(int(entry.position[0])) if inside else None
    point = np.array(entry.position)
    stamps, offsets = (
        (survey.stamps, survey.path - point)
        if kind == "x,y"
        else (survey.gps_stamps, east_north(survey.gps, point))
    )
    gaps = np.hypot(*offsets.T)
    return survey.spot_at(stamps[gaps.argmin()]) if gaps.min() <= MAX_MISS else None


def _candidates(survey: Survey, junctions: JunctionFile) -> list[Entry]:
    """Return the entries that the drive may pass, without trying every point of a large file."""
    if junctions.kind in ("frame", "stamp"):
        return junctions.entries
    track = survey.path if junctions.kind == "x,y" else survey.gps
    size = CELL if junctions.kind == "x,y" else np.degrees(CELL / EARTH_RADIUS)
    cells = np.unique(np.round(track / size), axis=0) * size
    near = {index for cell in cells for index in junctions.near(cell, MAX_MISS + CELL).tolist()}
    return [junctions.entries[index] for index in sorted(near)]


def _on_map(survey: Survey, streets: StreetMap) -> dict[str, Spot]:
    if not len(survey.gps):
        raise FptvError(f"{streets.path}: a map needs GPS, and {survey.name} has none")
    start = int(survey.gps_stamps[0])
    journey = Journey(streets, survey.gps_stamps - start, survey.gps)
    journey.warn()
    return {visit.id: survey.spot_at(start + round(visit.time)) for visit in journey.visits()}


def check_on_drive(survey: Survey, junctions: JunctionFile) -> None:
    """Refuse junctions that a drive does not pass, as far as is known before it is played."""
    if not (survey.by_camera and junctions.kind == "x,y"):
        locate(survey, junctions)


def locate(survey: Survey, junctions: JunctionFile) -> dict[str, Spot]:
    """Find every junction. A map or a file of points may cover more streets than one drive does."""
    if isinstance(junctions, StreetMap):
        return _on_map(survey, junctions)
    kind, entries = junctions.kind, junctions.entries
    if kind == "lat,lon" and entries and not len(survey.gps):
        raise FptvError(f"{entries[0].where}: positions are lat,lon, but {survey.name} has no GPS")
    found = ((entry.id, _find(survey, kind, entry)) for entry in _candidates(survey, junctions))
    spots = {name: spot for name, spot in found if spot}
    if len(spots) < len(entries) and survey.whole:
        absent = next(entry for entry in entries if entry.id not in spots)
        message = f"{absent.where}: {absent.id!r} is off the drive {survey.name}"
        if kind in ("frame", "stamp") or not spots:
            raise FptvError(
                f"{message}, whose frames are {survey.frames[0, 1]} to {survey.frames[-1, 1]}"
            )
        log.warning("%s (%d of %d junctions are)", message, len(entries) - len(spots), len(entries))
    return spots
