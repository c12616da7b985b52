"""KITTI raw drives: `DATE/DATE_drive_NNNN_sync/`, with the calibration in `DATE/`."""

import re
from datetime import datetime, timezone
from pathlib import Path

import numpy as np

from fptv_ros.common.errors import FptvError
from fptv_ros.common.events import SECOND
from fptv_ros.common.files import read_text
from fptv_ros.common.geometry import Pose, east_north

from .frame_list import FrameList
from .kitti import find_frames, numbered_files, read_camera
from .lines import checked_stamp, parse_numbers, read_lines

IMU_TO_CAMERA = (1.08, -0.32)  # metres ahead and to the left, for camera 0
OXTS_FIELDS = 30
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.(\d{1,9}))?", re.ASCII)


def read_raw_drive(path: Path, camera: str | None) -> FrameList:
    """Open a drive folder. Its poses are moved from the IMU to the camera."""
    folder = path.resolve()
    if folder.name.endswith("_extract"):
        raise FptvError(f"{path}: an unrectified, unsynchronised drive; use the _sync download")
    index, files = find_frames(path, "image_0{}/data", camera)
    places = [
        root / "calib_cam_to_cam.txt" for root in (path, path.absolute().parent, folder.parent)
    ]
    calibration = next((place for place in places if place.exists()), places[-1])
    lens, left = read_camera(calibration, f"P_rect_0{index}", files)
    times = path / f"image_0{index}" / "timestamps.txt"
    lines = read_lines(times if times.exists() else path / "oxts" / "timestamps.txt")
    stamps = [_parse_stamp(line, where) if line else None for line, where in lines]

    packets = {
        number: parse_numbers(text, OXTS_FIELDS, str(file))[:6]
        for number, file in numbered_files(path / "oxts" / "data", (".txt",)).items()
        if number < len(stamps) and (text := read_text(file).strip())
    }
    if not packets:
        raise FptvError(f"{path / 'oxts' / 'data'}: no OXTS files, so the drive has no poses")
    origin = np.array(next(iter(packets.values()))[:3])
    poses: list[Pose | None] = [None] * (max(packets) + 1)
    fixes: list[tuple[float, float, float] | None] = [None] * len(poses)
    for number, (lat, lon, altitude, _, pitch, yaw) in packets.items():
        x, y = east_north(np.array([lat, lon]), origin[:2]).tolist()
        imu = Pose(x, y, yaw, altitude - float(origin[2]), pitch)
        poses[number] = imu.moved(*IMU_TO_CAMERA).moved(0, left)
        fixes[number] = lat, lon, altitude
    return FrameList(folder.name, lens, files, stamps, poses, fixes)


def _parse_stamp(line: str, where: str) -> int:
    """KITTI gives no time zone. Taking UTC keeps stamps the same on every machine."""
    match = _STAMP.fullmatch(line)
    try:
        moment = datetime.fromisoformat(match[1] if match else "").replace(tzinfo=timezone.utc)
    except ValueError as error:
        raise FptvError(f"{where}: expected a time such as 2011-09-26 13:04:32.345") from error
    fraction = (match and match[2]) or ""
    return checked_stamp(int(moment.timestamp()) * SECOND + int(fraction.ljust(9, "0")), where)
