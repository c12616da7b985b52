"""Scores a model on simulated passages, rendered as frames and sent through the whole pipeline."""

import math

import numpy as np
from tqdm import tqdm

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.arrays import Array
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.exits import CLASSES
from fptv_ros.junctions.file import JunctionFile
from fptv_ros.offline.locating import locate
from fptv_ros.offline.replay import play
from fptv_ros.offline.sim.drive import CAMERA, MOUNT, SimulatedDrive
from fptv_ros.offline.survey import Survey
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case
from .dataset import LabelledDrive
from .horizon import HorizonScore, Truth, watch
from .metrics import accuracy, calibration_error, early_answer, final_answer, summary

CENTRE_ERROR = 5.0  # metres


def labelled(drive: SimulatedDrive) -> LabelledDrive:
    """Return a drive with its own true classes, all of which count as one place."""
    file, survey = JunctionFile("frame", list(drive.entries())), Survey(drive)
    spots = locate(survey, file)
    return LabelledDrive(drive, file, survey, spots, dict.fromkeys(spots, drive.name))


def score_simulated(subject: Assembly, passages: int) -> tuple[list[Table], list[Case]]:
    """Use seeds from 0 up, which no training uses, with the classes in turn."""
    exact, displaced, other_cameras = [], [], []
    for seed in tqdm(range(passages), "passages", disable=None):
        rng = np.random.default_rng([seed, 4])
        direction = rng.uniform(0, math.tau)
        error = CENTRE_ERROR * np.array([math.cos(direction), math.sin(direction)])
        on_centre, off_centre = _passage(subject, seed, CAMERA, MOUNT, [np.zeros(2), error])
        exact.append(on_centre)
        displaced.append(off_centre)
        camera = Camera.from_fov(640, 300, rng.uniform(60, 120))
        mount = Mount(rng.uniform(0.5, 2.6), math.radians(rng.uniform(-5, 5)))
        other_cameras += _passage(subject, seed, camera, mount, [np.zeros(2)])
    conditions = {
        "true centre": exact,
        f"centre {CENTRE_ERROR:g} m off, in any direction": displaced,
        "60 to 120 deg wide, 0.5 to 2.6 m high, pitch to 5 deg": other_cameras,
    }
    rows = [
        (
            name,
            accuracy(cases, early_answer),
            accuracy(cases, final_answer),
            f"{calibration_error([(c.truth, c.final) for c in cases]):.3f}",
        )
        for name, cases in conditions.items()
    ]
    header = "condition", "early", "final", "calibration error"
    return [Table("Simulated passages", header, rows), *summary(exact)], exact


def _passage(
    subject: Assembly, seed: int, camera: Camera, mount: Mount, errors: list[Array]
) -> list[Case]:
    truth = CLASSES[seed % len(CLASSES)]
    drive = SimulatedDrive(seed, [truth], camera, mount)
    centre = drive.world.layout.spine[drive.sites[0].metre]
    entries = [
        Entry(f"{drive.name}/{index}", tuple(centre + error)) for index, error in enumerate(errors)
    ]
    found = {
        (r.junction, r.stage): r
        for r in play(subject.classifier(JunctionFile("x,y", entries)), drive.events())
    }
    return [
        Case(drive.name, drive.name, truth, found.get((e.id, "early")), found.get((e.id, "final")))
        for e in entries
    ]


def score_simulated_horizon(subject: Assembly, passages: int) -> tuple[list[Table], list[Case]]:
    """Score drives that pass one place of each class, among decoys."""
    score = HorizonScore()
    for seed in tqdm(range(math.ceil(passages / len(CLASSES))), "drives", disable=None):
        order = np.random.default_rng([seed, 5]).permutation(len(CLASSES))
        drive = SimulatedDrive(seed, [CLASSES[index] for index in order], decoys=True)
        item, layout = labelled(drive), drive.world.layout
        truths = []
        for entry, site in zip(item.junctions.entries, drive.sites, strict=True):
            if site.exits.is_junction:
                x, y = layout.spine[site.metre].tolist()
                spot = item.spots[entry.id]._replace(x=x, y=y)
                truths.append(Truth(spot, site.exits, layout.bearings(site)))
        score.add(item, watch(subject, item), truths)
    return [score.table("The horizon, simulated,", "each exit's bearing")], []
