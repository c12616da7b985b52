"""KITTI odometry sequences: `sequences/NN/` with any poses in `poses/NN.txt`."""

from pathlib import Path

from fptv_ros.common.events import SECOND
from fptv_ros.common.geometry import Pose

from .frame_list import FrameList
from .kitti import find_frames, read_camera
from .lines import checked_stamp, parse_matrix, parse_numbers, read_lines


def read_odometry_sequence(path: Path, camera: str | None) -> FrameList:
    """Open a sequence folder."""
    index, files = find_frames(path, "image_{}", camera)
    lens, left = read_camera(path / "calib.txt", f"P{index}", files)
    stamps = [
        checked_stamp(round(parse_numbers(line, 1, where)[0] * SECOND), where) if line else None
        for line, where in read_lines(path / "times.txt")
    ]
    folder = path.absolute() if path.name not in ("", "..") else path.resolve()
    places = [path / "poses.txt"] + [
        root.parent.parent / "poses" / f"{root.name}.txt" for root in (folder, path.resolve())
    ]
    file = next((place for place in places if place.exists()), None)
    poses = [pose and pose.moved(0, left) for pose in read_poses(file)] if file else None
    return FrameList(folder.name, lens, files, stamps, poses)


def read_poses(path: Path) -> list[Pose | None]:
    """Read camera poses, and change their axes from right-down-forward to forward-left-up."""
    poses: list[Pose | None] = []
    for line, where in read_lines(path):
        if line:
            matrix = parse_matrix(line, where)
            position, forward = ((z, -x, -y) for x, y, z in (matrix[3::4], matrix[2::4]))
        poses.append(Pose.facing(position, forward) if line else None)
    return poses
