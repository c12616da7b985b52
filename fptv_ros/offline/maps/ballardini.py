"""Imports the label lists of Ballardini et al. (Sensors 21(18):6269, 2021)."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from fptv_ros.common.errors import FptvError
from fptv_ros.common.files import read_text
from fptv_ros.junctions.entries import Entry
from fptv_ros.junctions.exits import BY_LABEL
from fptv_ros.offline.survey import Survey

CODES = (
    "straight",
    "right",
    "left",
    "left_straight",
    "straight_right",
    "left_right",
    "left_straight_right",
)
LEAD = 12.0  # metres from the end of a typical labelled approach on to the centre
MAX_FRAME_GAP = 3
RAW_DRIVES = {  # for each odometry sequence, with the raw frame at which it starts
    "00": ("2011_10_03_drive_0027", 0),
    "01": ("2011_10_03_drive_0042", 0),
    "02": ("2011_10_03_drive_0034", 0),
    "03": ("2011_09_26_drive_0067", 0),
    "04": ("2011_09_30_drive_0016", 0),
    "05": ("2011_09_30_drive_0018", 0),
    "06": ("2011_09_30_drive_0020", 0),
    "07": ("2011_09_30_drive_0027", 0),
    "08": ("2011_09_30_drive_0028", 1100),
    "09": ("2011_09_30_drive_0033", 0),
    "10": ("2011_09_30_drive_0034", 0),
}
_LINE = re.compile(r'"?(.*[/\\])(\d+)\.\w+"?\s*;\s*([0-6])', re.ASCII)


def import_labels(path: Path, survey: Survey) -> list[Entry]:
    """Turn each run of labelled approach frames into one junction, `LEAD` metres past its end."""
    folder, first = RAW_DRIVES.get(survey.name, (survey.name, 0))
    frames = defaultdict(set)
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if match := _LINE.fullmatch(line.strip()):
            if folder in match[1]:
                frames[CODES[int(match[3])]].add(int(match[2]) - first)
        elif line.strip():
            raise FptvError(
                f"{path}:{number}: expected `image path;class`, with a class from 0 to 6"
            )
    if not frames:
        raise FptvError(f"{path}: has no labels for {folder}")
    numbers = survey.frames[:, 1]
    distances = np.interp(survey.frames[:, 0], survey.stamps, survey.distances)
    entries = []
    for label, members in frames.items():
        for end in members - {
            frame - gap for frame in members for gap in range(1, MAX_FRAME_GAP + 1)
        }:
            centre = np.interp(end, numbers, distances) + LEAD
            if numbers[0] <= end and centre <= distances[-1]:
                frame = int(numbers[np.abs(distances - centre).argmin()])
                entries.append(
                    Entry(f"{survey.name}-{frame}", (frame,), BY_LABEL[label], "ballardini")
                )
    return sorted(entries, key=lambda entry: entry.position)
