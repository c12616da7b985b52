"""The junctions that a user gives: the entries of a file, or a street map."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.common.geometry import EARTH_RADIUS

from .entries import Entry, Kind, read_entries
from .grid import Grid
from .streets.places import Places
from .streets.reading import is_map, read_map


@dataclass(frozen=True)
class JunctionFile:
    """Rows that all give their position in the same way."""

    kind: Kind
    entries: list[Entry]

    @cached_property
    def positions(self) -> Array:
        """The (n, 2) positions of a file of points."""
        return np.array([entry.position for entry in self.entries], float).reshape(-1, 2)

    def near(self, position: Array, radius: float) -> Array:
        """Return the indices of the points within `radius` metres. In degrees, a few more come."""
        return self._grid.within(radius, complex(self._flat(position)))

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self._flat(self.positions))

    def _flat(self, positions: Array) -> Array:
        """Degrees are seen from above the pole, which stretches no distance anywhere."""
        if self.kind == "x,y":
            return np.asarray(positions @ (1, 1j))
        lat, lon = np.radians(positions).T
        return np.asarray(EARTH_RADIUS * np.cos(lat) * np.exp(1j * lon))


@dataclass(frozen=True)
class StreetMap(JunctionFile):
    """An OpenStreetMap extract. It has no entries, because its junctions depend on the route."""

    path: Path
    places: Places

    @staticmethod
    def read(path: Path) -> "StreetMap":
        """Read and check an extract. Drives that use one file at once share one copy."""
        if not path.is_file():
            raise FptvError(f"{path}: no such file")
        status = path.stat()
        key = path, status.st_ino, status.st_size, status.st_ctime_ns
        if (streets := _IN_USE.get(key)) is None:
            streets = _IN_USE[key] = StreetMap("lat,lon", [], path, Places(read_map(path)))
        return streets


_IN_USE: WeakValueDictionary[object, StreetMap] = WeakValueDictionary()


def read_junctions(path: str | Path) -> JunctionFile:
    """Read and check a junction file or a street map."""
    if is_map(Path(path)):
        return StreetMap.read(Path(path))
    return JunctionFile(*read_entries(Path(path)))


def junctions_for(drive: str, junctions: Path) -> JunctionFile:
    """Read a junction file, or the one with a drive's name in a folder of them."""
    return read_junctions(junctions / f"{drive}.csv" if junctions.is_dir() else junctions)
