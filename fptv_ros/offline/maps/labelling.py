"""Labels a drive's junctions, bends and straight stretches from a street map and GPS."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.exits import Exits
from fptv_ros.junctions.file import StreetMap
from fptv_ros.junctions.streets.arms import UNKNOWN, angle
from fptv_ros.offline.drives.sidecars.gps import read_track
from fptv_ros.offline.survey import Survey

from .journey import MAX_BLIND, Journey, Visit
from .plain_road import plain_road

MIN_COVERED = 0.5
COMPARED = np.array([-25, 0, 25])  # metres from a place, where the track is held against the map
CONTRADICTION = math.radians(35)  # between their turns, which is more than noise explains
SOURCE = "openstreetmap"


def read_gps(path: Path) -> tuple[Array, Array]:
    """Return the frames and degrees of a `frame,lat,lon` file."""
    if not (track := read_track(path)).by_frame:
        raise FptvError(f"{path}: goes by time, so give its video or images too, or add `frame`")
    frames, positions = zip(*sorted(track.rows.items()), strict=True)
    return np.array(frames), np.array(positions)


def fixes_by_frame(survey: Survey) -> tuple[Array, Array]:
    """Return the fixes that were taken while the camera ran, with the fractional frame of each."""
    stamps, numbers = survey.frames[np.argsort(survey.frames[:, 0])].T
    frames = np.interp(survey.gps_stamps - stamps[0], stamps - stamps[0], numbers, -1, -1)
    if not (frames >= 0).any():
        raise FptvError(
            f"{survey.name}: no GPS fix was taken while the camera ran; check the clocks"
        )
    return frames[frames >= 0], survey.gps[frames >= 0]


def label_drive(osm: Path, frames: Array, lat_lon: Array) -> list[Entry]:
    """Return entries in driving order. A place whose class is unclear has none."""
    journey = Journey(StreetMap.read(osm), frames, lat_lon)
    if journey.covered < MIN_COVERED:
        raise FptvError(
            f"{osm}: does not cover the drive; only {journey.covered:.0%} of it is on a street"
        )
    journey.warn()
    visits = sorted([*journey.visits(), *_stretches(journey)], key=lambda visit: visit.time)
    return [Entry(name, (round(time),), exits or None, SOURCE) for name, time, exits in visits]


def _stretches(journey: Journey) -> Iterator[Visit]:
    """Yield the plain road's places, with no class where the track contradicts the map."""
    for walk in journey.walks:
        found = list(plain_road(journey.places, walk))
        stations = np.array([station for station, _ in found])[:, None] + COMPARED
        metres = np.interp(stations, walk.stations, walk.metres)
        lines = zip(walk.points_at(stations), journey.trace.points_at(metres), strict=True)
        for (_, exits), metre, (mapped, driven) in zip(found, metres[:, 1], lines, strict=True):
            frame, blind = journey.trace.passing(mapped[1], metre)
            if blind <= MAX_BLIND:
                name = f"{'straight' if exits is Exits.STRAIGHT else 'bend'}-{round(frame)}"
                agrees = abs(angle(*np.diff(mapped)) - angle(*np.diff(driven))) < CONTRADICTION
                yield Visit(name, frame, exits if agrees else UNKNOWN)
