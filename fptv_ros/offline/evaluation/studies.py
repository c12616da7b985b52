"""How accuracy on real drives depends on the windows and the camera, and how F-Net does alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.common.errors import FptvError
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.exits import MANOEUVRES, Exits
from fptv_ros.junctions.file import JunctionFile
from fptv_ros.offline.replay import play
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case, classify, pair_up, start
from .dataset import LabelledDrive
from .metrics import accuracy, confusion, early_answer, final_answer, tally
from .variants import ReprojectedDrive

SWEEP = {"l1": (5, 15, 20), "l2": (15, 35), "l3": (2, 20), "l4": (2, 6, 20)}
SLIDE = 2.0  # metres between F-Net's windows
CLEARLY_STRAIGHT, CLEARLY_TURNING = math.radians(10), math.radians(45)
SETTLING_DISTANCE = 100.0  # metres
CAMERAS = (  # width, height, field of view, pitch, k1
    (640, 360, 60, 0, 0.0),
    (640, 480, 80, 5, -0.2),
    (1280, 720, 70, -3, -0.1),
    (1920, 1080, 60, -5, -0.2),
    (1920, 1080, 80, 3, -0.15),
)


def sweep_windows(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Move one window edge at a time."""
    rows = []
    for change in [
        {},
        *({name: float(value)} for name, values in SWEEP.items() for value in values),
    ]:
        try:
            windows = replace(subject.windows, **change)
        except FptvError:
            continue
        cases = classify(subject.varied(windows=windows), drives)
        lengths = (f"{length:g}" for length in vars(windows).values())
        rows.append((*lengths, accuracy(cases, early_answer), accuracy(cases, final_answer)))
    return [
        Table("Accuracy by window, in metres", ("L1", "L2", "L3", "L4", "early", "final"), rows)
    ], []


def score_fnet(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Slide F-Net's window along each drive, and score the windows whose manoeuvre is clear."""
    pairs = []
    for item in drives:
        marks = JunctionFile("stamp", list(_marks(item, subject.windows.reach, subject.windows.l4)))
        for result in play(start(subject, item, marks), item.drive.events()):
            if (
                result.stage == "final"
                and not CLEARLY_STRAIGHT <= abs(result.turn) <= CLEARLY_TURNING
            ):
                pairs.append((Exits.of_turn(result.turn), result.manoeuvre))
    rows = [
        (way.label, tally([said == way for truth, said in pairs if truth == way]))
        for way in MANOEUVRES
    ]
    title = f"F-Net on windows every {SLIDE:g} m; they overlap, so the intervals are too narrow"
    return [Table(title, ("manoeuvre", "recall"), rows), confusion("F-Net", pairs, MANOEUVRES)], []


def _marks(item: LabelledDrive, before: float, after: float) -> Iterator[Entry]:
    due = before
    for stamp, distance in zip(item.survey.stamps.tolist(), item.survey.distances, strict=True):
        if due <= distance <= item.survey.distances[-1] - after:
            due += SLIDE
            yield Entry(str(stamp), (stamp,))


def score_cameras(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Table], list[Case]]:
    """Re-project the drives to other cameras, whose pitch the classifier must find for itself."""
    plain = [item for item in drives[::2] if item.scored]
    cases, recorded = _run_watching_pitch(subject, plain)
    rows = [("as recorded", accuracy(cases, final_answer), "")]
    for width, height, fov, pitch, k1 in CAMERAS:
        camera = replace(Camera.from_fov(width, height, fov), distortion=(k1, k1**2 / 2, 0, 0, 0))
        mount = Mount(pitch=math.radians(pitch))
        seen = [replace(item, drive=ReprojectedDrive(item.drive, camera, mount)) for item in plain]
        cases, found = _run_watching_pitch(subject, seen)
        error = max(abs(new - old - pitch) for new, old in zip(found, recorded, strict=True))
        name = f"{width}x{height}, {fov} deg, pitch {pitch}, k1 {k1}"
        rows.append((name, accuracy(cases, final_answer), f"{error:.2f} deg"))
    header = (
        "camera",
        "final accuracy",
        f"worst error in the added pitch at {SETTLING_DISTANCE:g} m",
    )
    return [Table("Real drives through other cameras", header, rows)], []


def _run_watching_pitch(
    subject: Assembly, drives: Sequence[LabelledDrive]
) -> tuple[list[Case], list[float]]:
    cases, pitches = [], []
    for item in drives:
        classifier = start(subject, item, item.scored_file)
        results, pitch = [], 0.0
        for event in item.drive.events():
            results += classifier.push(event)
            if classifier.route.now.distance <= SETTLING_DISTANCE:
                pitch = classifier.sampler.calibration.mount.pitch
        cases += pair_up(item, results + classifier.finish())
        pitches.append(math.degrees(pitch))
    return cases, pitches
