"""Drives with their junction files, and the places in them that must stay together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fptv_ros.camera.settings import CameraSettings
from fptv_ros.common.errors import FptvError
from fptv_ros.common.geometry import east_north
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.file import JunctionFile, junctions_for
from fptv_ros.offline.drives.base import Drive
from fptv_ros.offline.locating import locate
from fptv_ros.offline.survey import Spot, Survey

from .variants import MirroredDrive

SAME_PLACE = 20.0  # metres
SHARES = (0.5, 0.2, 0.3)  # training, validation, test
SPLITS = 5


@dataclass(frozen=True)
class LabelledDrive:
    """`places` names each junction's place, which its mirror twin and its revisits share."""

    drive: Drive
    junctions: JunctionFile
    survey: Survey
    spots: dict[str, Spot]
    places: dict[str, str]
    is_mirrored: bool = False

    def mirrored(self) -> "LabelledDrive":
        """Swap left and right in the drive and its labels."""
        flips = self.junctions.kind in ("x,y", "lat,lon")
        entries = [
            replace(
                e,
                exits=e.exits and e.exits.mirrored(),
                position=(e.position[0], -e.position[1]) if flips else e.position,
            )
            for e in self.junctions.entries
        ]
        drive = MirroredDrive(self.drive)
        spots = {name: spot._replace(y=-spot.y) for name, spot in self.spots.items()}
        return LabelledDrive(
            drive,
            replace(self.junctions, entries=entries),
            Survey(drive, camera=self.survey.camera.mirrored()),
            spots,
            self.places,
            is_mirrored=True,
        )

    def by_frame(self) -> "LabelledDrive":
        """Place the junctions by frame, so that they stay put when poses or stamps are changed."""
        entries = [
            replace(entry, position=(self.survey.frame_at(self.spots[entry.id].stamp),))
            for entry in self.junctions.entries
            if entry.id in self.spots
        ]
        entries.sort(key=lambda entry: entry.position)
        return replace(self, junctions=JunctionFile("frame", entries))

    @property
    def scored(self) -> list[Entry]:
        """The entries that have a class and lie on the drive."""
        return [entry for entry in self.junctions.entries if entry.exits and entry.id in self.spots]

    @property
    def unclear(self) -> list[Spot]:
        """Where the drive passes the entries that have no class."""
        entries = self.junctions.entries
        return [self.spots[e.id] for e in entries if not e.exits and e.id in self.spots]

    @property
    def scored_file(self) -> JunctionFile:
        """The scored entries, as a source of junctions."""
        return JunctionFile(self.junctions.kind, self.scored)


def drives_in(data: Path) -> list[Path]:
    """Return the drives of a data folder."""
    folders = sorted([*data.glob("kitti_odometry/sequences/*"), *data.glob("kitti_raw/*/*_sync")])
    return [folder for folder in folders if folder.is_dir()]


def load_labelled(
    drives: Sequence[Drive], junctions: Path, camera: CameraSettings | None = None
) -> list[LabelledDrive]:
    """Return drives with their labels, each followed by its mirror image."""
    if len(drives) > 1 and not junctions.is_dir():
        raise FptvError(
            f"{junctions}: for several drives, give a folder with DRIVE_NAME.csv for each"
        )
    labelled = []
    for drive in drives:
        file, survey = junctions_for(drive.name, junctions), Survey(drive, camera=camera)
        labelled.append(LabelledDrive(drive, file, survey, locate(survey, file), {}))
    if not any(item.scored for item in labelled):
        raise FptvError(f"{junctions}: no junction has a class")
    _name_places(labelled)
    return [twin for item in labelled for twin in (item, item.mirrored())]


def _name_places(labelled: list[LabelledDrive]) -> None:
    """Join junctions that are near by odometry or by GPS, or that are the same map node."""
    visits = [(item, entry.id) for item in labelled for entry in item.scored]
    spots = [item.spots[name] for item, name in visits]
    points = np.array([(spot.x, spot.y) for spot in spots])
    globe = np.array(
        [
            item.survey.lat_lon_at(np.array(spot.stamp))
            if len(item.survey.gps)
            else (np.nan, np.nan)
            for (item, _), spot in zip(visits, spots, strict=True)
        ]
    )
    drives = np.array([id(item) for item, _ in visits])
    nodes = np.array(
        [name.partition("#")[0] if name.startswith("osm-") else "" for _, name in visits]
    )
    groups = np.arange(len(visits))
    for index in range(len(visits)):
        same = (drives == drives[index]) & (np.hypot(*(points - points[index]).T) < SAME_PLACE)
        same |= np.hypot(*east_north(globe, globe[index]).T) < SAME_PLACE
        same |= (nodes == nodes[index]) & (nodes != "")
        groups[np.isin(groups, groups[same])] = groups[same].min()
    for (item, name), group in zip(visits, groups, strict=True):
        item.places[name] = f"{visits[group][0].drive.name}/{visits[group][1]}"


def split_places(places: set[str], seed: int) -> tuple[set[str], set[str], set[str]]:
    """Return one seeded 5:2:3 split into training, validation and test."""
    if len(places) < 4:
        raise FptvError(f"only {len(places)} labelled places; at least 4 are needed to split them")
    shuffled = np.random.default_rng(seed).permutation(sorted(places))
    cuts = np.rint(np.cumsum(SHARES[:2]) * len(places)).astype(int)
    training, validation, test = (set(part.tolist()) for part in np.split(shuffled, cuts))
    return training, validation, test
