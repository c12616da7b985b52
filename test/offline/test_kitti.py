import shutil
import time
from datetime import datetime, timedelta, timezone

import cv2
import numpy as np
import pytest

from fptv_ros import Camera, FptvError, Frame, Odometry, open_drive
from fptv_ros.common.geometry import EARTH_RADIUS
from fptv_ros.offline.drives.kitti_odometry import read_odometry_sequence
from fptv_ros.offline.drives.kitti_raw import IMU_TO_CAMERA
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Survey
from support import LABELS, assert_same, finals, labels


@pytest.fixture
def drive(good, tmp_path):
    return shutil.copytree(good.folder, tmp_path / "ma séquence")


@pytest.fixture
def raw(good, tmp_path):
    """The good drive in the raw layout, heading north-east."""
    folder = tmp_path / "2011_09_26" / "2011_09_26_drive_0001_sync"
    shutil.copytree(good.folder / "image_2", folder / "image_02/data")
    (folder / "oxts/data").mkdir(parents=True)
    (folder.parent / "calib_cam_to_cam.txt").write_text(
        (good.folder / "calib.txt").read_text().replace("P2", "P_rect_02")
    )
    start, times = datetime(2011, 9, 26, 13, tzinfo=timezone.utc), ""
    for number, sample in enumerate(event for event in good.events if isinstance(event, Odometry)):
        imu = sample.pose.moved(-IMU_TO_CAMERA[0], -IMU_TO_CAMERA[1])
        point = complex(imu.x, imu.y) * np.exp(0.7j) / EARTH_RADIUS * 180 / np.pi
        values = [
            49 + point.imag,
            8 + point.real / np.cos(np.radians(49)),
            110,
            0,
            imu.pitch,
            imu.yaw + 0.7,
        ]
        (folder / f"oxts/data/{number:010d}.txt").write_text(" ".join(map(str, values + [0] * 24)))
        times += f"{start + timedelta(seconds=number / 10):%Y-%m-%d %H:%M:%S.%f}123\n"
    for part in ("oxts", "image_02"):
        (folder / part / "timestamps.txt").write_text(times)
    return folder


def edit_lines(path, change):
    path.write_text("\n".join(change(path.read_text().splitlines())) + "\n")


def test_png_frames_stray_files_and_an_untidy_path(good, drive):
    for file in list(drive.glob("image_2/*.jpg")):
        cv2.imwrite(str(file.with_suffix(".png")), cv2.imread(str(file)))
        file.unlink()
    for stray in (".DS_Store", "image_2/.DS_Store", "image_2/._000001.png"):
        (drive / stray).write_text("x")
    assert_same(good.replay(f"{drive}/"), good.results)


@pytest.mark.parametrize("index", [0, 1, 3])
def test_any_camera_with_an_untidy_calibration(good, drive, index):
    (drive / "image_2").rename(drive / f"image_{index}")
    edit_lines(
        drive / "calib.txt", lambda lines: ["# rig 2", "", lines[0].replace("P2", f"P{index}"), ""]
    )
    assert_same(good.replay(drive), good.results)


@pytest.mark.parametrize("fault", ["missing", "empty", "unreadable", "blank stamp"])
def test_a_bad_frame_is_skipped_and_later_ones_keep_their_stamps(good, drive, fault):
    file = drive / "image_2/000020.jpg"
    if fault == "missing":
        file.unlink()
    elif fault == "blank stamp":
        edit_lines(drive / "times.txt", lambda lines: [*lines[:20], "", *lines[21:]])
    else:
        file.write_text("" if fault == "empty" else "not an image")
    events, classifier = list(open_drive(drive).events()), good.pipeline.classifier(good.junctions)
    assert labels(play(classifier, events)) == LABELS
    assert classifier.dropped.total == 1
    assert [e[:2] for e in events if isinstance(e, Frame)] == [
        e[:2] for e in good.events if isinstance(e, Frame) and e.number != 20
    ]


@pytest.mark.parametrize("fewer", ["images", "poses"])
def test_unequal_counts_use_the_common_part(good, drive, fewer, caplog):
    files = sorted(drive.glob("image_2/*"))
    if fewer == "images":
        files[-1].unlink()
    else:
        edit_lines(drive / "poses.txt", lambda lines: lines[:-1])
    assert_same(good.replay(drive), good.results)
    assert f"using the first {len(files) - 1}" in caplog.text


def test_the_raw_layout_gives_the_same_classes_and_manoeuvres(good, raw):
    results = good.replay(raw)
    assert_same(results, good.results, 0.02)
    assert [r.manoeuvre for r in results] == [r.manoeuvre for r in good.results]
    assert finals(results)[1].turn == pytest.approx(finals(good.results)[1].turn, abs=0.01)


def test_oxts_stamps_stand_in_for_the_cameras(good, raw):
    expected = good.replay(raw)
    (raw / "image_02/timestamps.txt").unlink()
    assert good.replay(raw) == expected


@pytest.mark.parametrize("zone", ["UTC", "JST-9", "PST8PDT"])
def test_stamps_keep_their_nanoseconds_in_any_time_zone(raw, zone):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        stamp = open_drive(raw).stamps[0]
    time.tzset()
    assert stamp == 1_317_042_000_000_000_123


def test_junctions_by_latitude_and_longitude(good, raw, tmp_path):
    fixes = open_drive(raw).fixes
    file = tmp_path / "globe.csv"
    file.write_text(
        "id,lat,lon\n" + "".join(f"j{n},{fixes[n][0]},{fixes[n][1]}\n" for n in good.frames)
    )
    results = finals(good.pipeline.replay(raw, file))
    assert labels(results) == LABELS
    assert [result.frame for result in results] == pytest.approx(good.frames, abs=3)


def test_an_extract_drive_is_refused_with_the_cause(raw):
    with pytest.raises(FptvError, match="unrectified"):
        open_drive(raw.rename(raw.with_name("2011_09_26_drive_0001_extract")))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("poses.txt", "1 2 3", r"poses\.txt:1"),
        ("times.txt", "0\nnan", r"times\.txt:2"),
        ("times.txt", "-1", r"times\.txt:1"),
        ("calib.txt", "P2: " + "0 " * 12, r"calib\.txt:1"),
        ("calib.txt", "", "no line for P2"),
    ],
)
def test_a_bad_file_is_named(drive, name, text, message):
    (drive / name).write_text(text)
    with pytest.raises(FptvError, match=message):
        open_drive(drive)


def test_a_sequence_with_no_poses_is_a_drive_with_no_motion(good, drive):
    (drive / "poses.txt").unlink()
    opened = read_odometry_sequence(drive, None)
    assert not opened.has_motion
    frames = [event[:2] for event in good.events if isinstance(event, Frame)]
    assert [event[:2] for event in opened.events() if isinstance(event, Frame)] == frames


def test_real_poses_follow_rep_103(data):
    camera, *events = open_drive(data / "kitti_odometry/sequences/00").events()
    poses = [event.pose for event in events if isinstance(event, Odometry)]
    assert camera == Camera(1241, 376, 718.856, 718.856, 607.1928, 185.2157)
    assert poses[50].x > 40  # It drives forward, and then turns right.
    assert poses[150].yaw == pytest.approx(-1.5, abs=0.1)
    assert poses[150].y < -10


def test_a_raw_drive_can_be_driven_by_its_gps_and_a_sequence_cannot(good, data):
    path = data / "kitti_raw/2011_09_26/2011_09_26_drive_0005_sync"
    by_pose, by_gps = (Survey(open_drive(path, motion=motion)) for motion in ("auto", "gps"))
    assert by_gps.distances[-1] == pytest.approx(by_pose.distances[-1], rel=0.03)
    assert by_gps.path[0].tolist() == [0, 0] != by_pose.path[0].tolist()
    with pytest.raises(FptvError, match="has no gps"):
        open_drive(good.folder, motion="gps")
