"""Scores motion from the camera against the poses of drives, which are withheld from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fptv_ros.common.arrays import Array
from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND, Odometry
from fptv_ros.junctions.result import Result
from fptv_ros.offline.drives.base import Drive
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Survey
from fptv_ros.offline.table import Table
from fptv_ros.pipeline import Assembly

from .cases import Case
from .dataset import LabelledDrive
from .detection import TOLERANCES, Matches
from .variants import PoselessDrive

STRETCH = 100.0  # metres; a shorter drive is one stretch
# A turn is road that bends one way by at least the first each metre, and by the second in all.
MIN_CURVATURE, MIN_TURN = np.radians([0.5, 25.0])
SMOOTHING = 5  # metres
STOPPED = 0.1  # metres a second
MIN_STOP = 2 * SECOND
HEADER = (
    "drive",
    "stretches",
    "distance, median",
    "worst",
    "turns",
    "heading, median",
    "worst",
    "stopped",
    "added",
)


class Errors:
    """Of `distances` as shares, `headings` in degrees, and `stops` as seconds and metres added."""

    def __init__(self, truth: Survey, seen: Survey) -> None:
        origin, driven = truth.stamps[0], np.maximum.accumulate(truth.distances)
        self.name, times = truth.name, truth.stamps - origin
        metres, headings = (
            np.interp(times, seen.stamps - origin, values)
            for values in (seen.distances, seen.headings)
        )
        marks = np.arange(0, driven[-1] + 1e-6, min(STRETCH, max(driven[-1], 1.0)))
        self.distances = np.diff(np.interp(marks, driven, metres)) / np.diff(marks) - 1
        along = np.arange(0, driven[-1] + 1)
        true, found = (np.interp(along, driven, values) for values in (truth.headings, headings))
        off = np.degrees(found - true)
        self.headings = np.array([off[end] - off[start] for start, end in _turns(true)])
        is_slow = np.abs(np.diff(truth.distances)) * SECOND < STOPPED * np.diff(times)
        self.stops = [
            ((times[end] - times[start]) / SECOND, np.ptp(metres[start : end + 1]))
            for start, end in _runs(is_slow)
            if times[end] - times[start] >= MIN_STOP
        ]


def score_motion(
    subject: Assembly, drives: Sequence[Drive], labelled: Sequence[LabelledDrive] = ()
) -> tuple[list[Table], list[Case]]:
    """Run with no poses and no junction file. Detection is scored on the `labelled` drives."""
    truths = [Survey(drive, seen=()) for drive in drives]
    if poseless := [truth.name for truth in truths if truth.by_camera]:
        raise FptvError(f"{poseless[0]}: has no poses to compare with; give --poses")
    errors, matches = [], Matches()
    for drive, truth in zip(drives, truths, strict=True):
        blind, poses = PoselessDrive(drive), list[Odometry]()
        classifier = subject.classifier(source="detector" if labelled else "topic")
        classifier.on_pose = poses.append
        results = list(play(classifier, blind.events()))
        seen = Survey(blind, poses)
        errors.append(Errors(truth, seen))
        for item in (item for item in labelled if item.drive is drive):
            matches.add(item, [_by_frame(result, seen) for result in results], TOLERANCES[0])
    rows = [_row(each.name, [each]) for each in errors] + [_row("all", errors)] * (len(errors) > 1)
    tables = [Table(f"Errors of the camera's motion, by {STRETCH:g} m and by turn", HEADER, rows)]
    if labelled:
        right = sum(bool(case.final and case.final.exits == case.truth) for case in matches.cases)
        row = len(matches.cases), len(matches.errors), right, len(matches.false_alarms)
        header = "junctions", "found", "right class", "false alarms", "at unclear places"
        title = f"Detection with the poses withheld, within {TOLERANCES[0]:g} m"
        tables.append(Table(title, header, [(*row, matches.unclear)]))
    return tables, matches.cases


def _by_frame(result: Result, seen: Survey) -> Result:
    """Give a result a frame, since its position means nothing among the true poses."""
    return replace(result, frame=seen.frame_at(seen.spot_of(result).stamp))


def _row(name: str, errors: Sequence[Errors]) -> tuple[object, ...]:
    distances = np.concatenate([each.distances for each in errors]) * 100
    headings = np.concatenate([each.headings for each in errors])
    seconds, metres = np.reshape([stop for each in errors for stop in each.stops], (-1, 2)).sum(0)
    stops = (f"{seconds:.0f} s", f"{metres:.2f} m") if seconds else ("", "")
    return name, *_sum_up(distances, "%"), *_sum_up(headings, " deg"), *stops


def _sum_up(errors: Array, unit: str) -> tuple[int, str, str]:
    """Return the count, the median size, and the worst with its sign."""
    if not len(errors):
        return 0, "", ""
    sizes = np.abs(errors)
    return len(errors), f"{np.median(sizes):.1f}{unit}", f"{errors[sizes.argmax()]:+.1f}{unit}"


def _turns(headings: Array) -> Iterator[tuple[int, int]]:
    """Yield the first and last metre of each turn, from the heading at each metre."""
    padded = np.pad(headings, (SMOOTHING // 2, SMOOTHING // 2), "edge")
    curvature = (padded[SMOOTHING:] - padded[:-SMOOTHING]) / SMOOTHING
    for side in (1, -1):
        for start, end in _runs(side * curvature > MIN_CURVATURE):
            if abs(headings[end] - headings[start]) >= MIN_TURN:
                yield start, end


def _runs(flags: Array) -> list[list[int]]:
    """Return the start of each run of true flags, and the index after its end."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())
