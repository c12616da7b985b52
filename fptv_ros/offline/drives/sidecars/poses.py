"""Pose files, in TUM's format or KITTI's."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import Odometry
from fptv_ros.common.rigid import Rigid
from fptv_ros.motion.readings import Link
from fptv_ros.motion.sources.base import Rig
from fptv_ros.motion.sources.pose import PoseSource
from fptv_ros.offline.drives.lines import parse_matrix, parse_numbers, read_records

from .series import Series
from .times import parse_stamp

TUM, KITTI = 8, 12  # numbers on a line
_PART = re.compile(r"\b(?:q|rot|orientation)[\w.]*([wxyz])\b")  # a quaternion's column


def read_pose_file(path: Path) -> Series[Rigid]:
    """Read lines of `time x y z qx qy qz qw`, or a 3x4 matrix for each frame."""
    header, lines = read_records(path)
    records = [(re.findall(r"[^\s,;]+", line), where) for line, where in lines]
    count = len(records[0][0])
    rows, w_first = {}, "".join(_PART.findall(header.lower())).endswith("wxyz")
    for number, (words, where) in enumerate(records):
        if words and (len(words) != count or count not in (TUM, KITTI)):
            raise FptvError(
                f"{where}: has {len(words)} values; every line must be `time x y z qx qy qz qw` "
                "(TUM), or every line a 3x4 matrix (KITTI), with decimal points"
            )
        if len(words) == KITTI:
            rows[number] = _from_matrix(parse_matrix(" ".join(words), where))
        elif words:
            x, y, z, *turn = parse_numbers(" ".join(words[1:]), TUM - 1, where)
            a, b, c, w = (*turn[1:], turn[0]) if w_first else turn
            if not (rigid := Rigid.checked((x, y, z), (a, b, c, w))):
                raise FptvError(f"{where}: the last four numbers are not a unit quaternion")
            rows[parse_stamp(words[0], where)] = rigid
    return Series(path, rows, by_frame=count == KITTI)


def to_odometry(poses: Sequence[tuple[int, Rigid]]) -> list[Odometry]:
    """Return poses in REP 103 axes, whichever they are in."""
    source, links = PoseSource(Rig()), [Link(stamp, "", "", rigid) for stamp, rigid in poses]
    for link in links:  # This finds the axes, so that they are right from a standing start.
        source.take(link)
    return [sample for link in links for sample in source.take(link)]


def _from_matrix(numbers: list[float]) -> Rigid:
    matrix = np.reshape(numbers, (3, 4))
    turn, (x, y, z) = matrix[:, :3], matrix[:, 3].tolist()
    vector = cv2.Rodrigues(turn)[0].ravel()
    angle = math.hypot(*vector)
    a, b, c = (vector * np.sinc(angle / math.tau) / 2).tolist()
    return Rigid((x, y, z), (a, b, c, math.cos(angle / 2)))
