"""The rows of a junction file: CSV with an id, a position and, optionally, a class."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TextIO

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import has_lock
from fptv_ros.common.limits import MAX_COORDINATE, MAX_JUNCTIONS
from fptv_ros.common.tables import Row, read_table, write_table

from .exits import BY_LABEL, Exits

Kind = Literal["frame", "stamp", "x,y", "lat,lon"]
KINDS: tuple[Kind, ...] = ("frame", "stamp", "x,y", "lat,lon")  # the first present is used
SAME_DEGREES = 1e-4


@dataclass(frozen=True)
class Entry:
    """One row. `position` is a frame number, nanoseconds, metres or degrees."""

    id: str
    position: tuple[float, ...]
    exits: Exits | None = None
    source: str = ""
    where: str = ""


def read_entries(path: Path) -> tuple[Kind, list[Entry]]:
    """Return how a file gives positions, and its checked rows in the order of those."""
    header, rows = read_table(path, "id")
    kind = next((kind for kind in KINDS if set(kind.split(",")) <= set(header)), None)
    if kind is None:
        raise FptvError(f"{path}: no position; add the columns {' or '.join(KINDS)}")
    first = list(islice(rows, 1))
    if kind == "x,y" and any(map(_repeats_degrees, first)):
        kind = "lat,lon"
    entries: dict[str, Entry] = {}
    for row in chain(first, rows):
        name = row.text("id")
        if not name:
            raise row.error("the id is empty")
        if name.lower().rstrip(":") in ("total", "sum"):
            raise row.error(f"{name!r} looks like a spreadsheet's total; delete or rename the row")
        if name in entries:
            raise row.error(f"id {name!r} is repeated from {entries[name].where}")
        if len(entries) == MAX_JUNCTIONS:
            raise row.error(f"more than the limit of {MAX_JUNCTIONS} junctions")
        entries[name] = Entry(
            name, _position(row, kind), _exits(row), row.text("source"), row.where
        )
    rough = sorted(entries.values(), key=lambda entry: entry.position[0])  # Floats sort faster.
    return kind, sorted(rough, key=lambda entry: (entry.position, entry.id))


def write_junctions(stream: TextIO, entries: Iterable[Entry]) -> None:
    """Write entries whose position is a frame."""
    rows = ((e.id, int(e.position[0]), e.exits.label if e.exits else "", e.source) for e in entries)
    write_table(stream, ("id", "frame", "class", "source"), rows)


def _repeats_degrees(row: Row) -> bool:
    """Whether x and y are only the longitude and latitude again, as QGIS exports them."""
    with suppress(FptvError):
        (x, y), (lat, lon) = _position(row, "x,y"), _position(row, "lat,lon")
        return bool(has_lock(lat, lon)) and math.hypot(x - lon, y - lat) < SAME_DEGREES
    return False


def _position(row: Row, kind: Kind) -> tuple[float, ...]:
    if kind == "frame":
        return (row.frame(),)
    if kind == "stamp":
        return (round(row.number("stamp", 2**32) * SECOND),)
    limits = (MAX_COORDINATE, MAX_COORDINATE) if kind == "x,y" else (90, 180)
    return tuple(
        float(row.number(name, limit)) for name, limit in zip(kind.split(","), limits, strict=True)
    )


def _exits(row: Row) -> Exits | None:
    if not (text := row.text("class")):
        return None
    label = re.sub(r"[\s-]+", "_", text.lower())
    if label not in BY_LABEL:
        raise row.error(f"unknown class {text!r}; use {', '.join(BY_LABEL)}, or none")
    return BY_LABEL[label]
