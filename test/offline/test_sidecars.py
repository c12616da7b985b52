"""Poses, GPS and calibrations in files beside a video."""

import json
import os
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from towns import STREET, way, write_map

from filming import FOV, film, numbered
from fptv_ros import Camera, Fix, FptvError, Odometry, open_drive
from fptv_ros.common.rigid import OPTICAL
from fptv_ros.offline.survey import Survey
from recording import EPOCH, fix_at
from support import LABELS, TICK, assert_same, finals, fptv, labels

NOON = datetime(2024, 5, 31, 12, tzinfo=timezone.utc)
YAML = """image_width: 1920
image_height: 1080
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [ 900.5,    0.  ,  950.  ,
            0.  ,  901.  ,  530.  ,
            0.  ,    0.  ,    1.  ]
distortion_model: equidistant
distortion_coefficients:
  rows: 1
  cols: 4
  data: [-0.03, 1e-3, 0, 0.000000]
projection_matrix:
  rows: 3
  cols: 4
  data: [700, 0, 960, 0, 0, 700, 540, 0, 0, 0, 1, 0]
"""


def saved(path, lines):
    path.write_text(lines if isinstance(lines, str) else "\n".join(lines))
    return path


def gpx(path, fixes):
    """Write fixes whose stamps count from noon, in a time zone two hours east."""
    start = NOON.astimezone(timezone(timedelta(hours=2)))
    points = "".join(
        f'<trkpt lat="{lat}" lon="{lon}"><time>'
        f"{(start + timedelta(seconds=stamp / 1e9)).isoformat()}</time></trkpt>"
        for stamp, lat, lon, _ in fixes
    )
    head = '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
    return saved(path, f"{head}<trk><trkseg>{points}</trkseg></trk></gpx>")


def of_kind(drive, kind):
    return [event for event in drive.events() if isinstance(event, kind)]


@pytest.fixture(scope="module")
def track(good, tmp_path_factory):
    fixes = [fix_at(step.stamp - EPOCH, *step.place.position[:2]) for step in good.steps[::2]]
    return gpx(tmp_path_factory.mktemp("track") / "dashcam.gpx", fixes)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Four seconds, filmed from 20 s past noon."""

    def date(stream):
        stream.container.metadata["creation_time"] = "2024-05-31T12:00:20Z"

    return film(tmp_path_factory.mktemp("clip") / "clip.mp4", numbered(41), prepare=date)


@pytest.mark.parametrize("axes", ["body", "optical", "optical in a level world"])
@pytest.mark.parametrize("clock", [0, EPOCH])
def test_tum_poses_in_any_axes_and_on_any_clock_are_the_drives(good, video, tmp_path, axes, clock):
    lines = ["# timestamp tx ty tz qx qy qz qw"]
    for step in good.steps:
        place = {"body": step.place, "optical": step.optical}.get(axes, step.place @ OPTICAL)
        stamp = f"{(step.stamp - EPOCH + clock) / 1e9:.3f}"
        lines.append(" ".join(map(str, (stamp, *place.position, *place.quaternion))))
    got = of_kind(open_drive(video, poses=saved(tmp_path / "p.txt", lines)), Odometry)
    wanted = [event for event in good.events if isinstance(event, Odometry)]
    assert [sample.stamp for sample in got] == [sample.stamp for sample in wanted]
    assert np.allclose([s.pose for s in got], [s.pose for s in wanted], atol=1e-6)


def test_optical_poses_are_understood_from_a_standing_start(clip, tmp_path):
    lines = [f"{n / 10} 0 0 {max(n - 20, 0)} 0 0 0 1" for n in range(41)]
    got = of_kind(open_drive(clip, poses=saved(tmp_path / "p.txt", lines)), Odometry)
    assert np.allclose([s.pose[:3] for s in got], [(max(n - 20, 0), 0, 0) for n in range(41)])


def test_a_video_with_kitti_poses_gives_the_folders_results(good, video):
    drive = open_drive(video, fov=FOV, poses=good.folder / "poses.txt", colour=False)
    assert_same(finals(good.replay(drive)), finals(good.results), 0.1)


def test_a_video_with_gps_gives_classes_on_a_map(good, video, track, tmp_path, capsys):
    out = tmp_path / "out.geojson"
    options = "--camera-fov", FOV, "--gps", track, "--junctions", good.junctions, "--geojson", out
    assert fptv(capsys, "replay", video, *options)[0] == 0
    points = json.loads(out.read_text())["features"][1:]
    assert [point["properties"]["class"] for point in points] == LABELS
    for point, frame in zip(points, good.frames, strict=True):
        fix = fix_at(0, *good.steps[frame].place.position[:2])
        assert point["geometry"]["coordinates"] == pytest.approx([fix.lon, fix.lat], abs=2e-5)


def test_a_video_with_gps_is_labelled_with_no_field_of_view(tmp_path, capsys):
    streets = way(STREET, (-50, 0), (90, 0), (250, 0)), way(STREET, (90, 0), (90, 80))
    osm = write_map(tmp_path, streets, home=(49, 8))
    track = gpx(tmp_path / "a.gpx", [fix_at(n * 10**9, 10 * n, 0) for n in range(0, 21, 3)])
    path = film(tmp_path / "a.mp4", numbered(150))
    _, output, _ = fptv(capsys, "label", "--osm", osm, path, "--gps", track, "--gps-offset", 2)
    assert "osm-2,70,left_straight" in output


@pytest.mark.parametrize(
    ("seconds", "offset", "east", "said"),
    [
        (60, None, 200, "20.0 s after its start, by the video's date"),
        (60, 7.0, 70, ""),
        (15, None, 0, "0.0 s after its start, as their clocks differ"),
    ],
)
def test_a_track_is_placed_by_the_offset_the_date_or_its_start(
    clip, tmp_path, caplog, seconds, offset, east, said
):
    track = gpx(tmp_path / "a.gpx", [fix_at(n * 10**9, 10 * n, 0) for n in range(seconds)])
    drive = open_drive(clip, gps=track, gps_offset=offset)
    assert of_kind(drive, Fix)[0] == pytest.approx(fix_at(0, east, 0), abs=1e-9)
    assert Survey(drive).distances[-1] == pytest.approx(40, abs=1)
    assert said in caplog.text
    assert bool(caplog.text) == bool(said)


@pytest.mark.parametrize(
    "text",
    [
        "frame,lat,lon\n0,49,8\n5,0,0\n10,49.0001,8",
        "My drive\nTime;Latitude;Longitude\n1,0;49,0001;8\n0,0;49;8\n",
        "timestamp,lat,lng\n1700000000000,49,8\n1700000001000,49.0001,8",
        "time,lat,lon\n2024-05-31T12:00:00Z,49,8\n2024-05-31T13:00:01+01:00,49.0001,8",
    ],
)
def test_csv_tracks_go_by_frame_or_by_time(clip, tmp_path, caplog, text):
    fixes = of_kind(open_drive(clip, gps=saved(tmp_path / "a.csv", text)), Fix)
    assert fixes == [Fix(0, 49, 8), Fix(10 * TICK, 49.0001, 8)]
    assert "covers 1.0 s of the drive's 4.0 s" in caplog.text


@pytest.mark.parametrize(
    ("seconds", "by_gps"),
    [(range(13), True), ((0, 1, 2, 3, 9, 10, 11, 12), False), (range(5), False)],
)
def test_the_camera_gives_the_motion_where_gps_misses_much(tmp_path, caplog, seconds, by_gps):
    track = gpx(tmp_path / "a.gpx", [fix_at(n * 10**9, 10 * n, 0) for n in seconds])
    drive = open_drive(film(tmp_path / "a.mp4", numbered(121)), gps=track, gps_offset=0)
    assert (drive.has_motion, len(of_kind(drive, Fix))) == (by_gps, len(seconds))
    assert ("comes from the camera" in caplog.text) != by_gps


@pytest.mark.parametrize(
    "header",
    [
        "time,x,y,z,qw,qx,qy,qz",
        "#timestamp, p_x [m], p_y [m], p_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []",
    ],
)
def test_a_header_may_put_the_quaternions_w_first(clip, tmp_path, header):
    def poses(first, turn):
        lines = [first, *(f"{n},0,{n},0,{turn}" for n in range(5))]
        return of_kind(open_drive(clip, poses=saved(tmp_path / "a.csv", lines)), Odometry)

    north = poses("time,x,y,z,qx,qy,qz,qw", "0,0,0.7071,0.7071")
    assert north[-1].pose[:3] == pytest.approx((0, 4, np.pi / 2))
    assert poses(header, "0.7071,0,0,0.7071") == north


def test_a_logger_that_pauses_at_a_stop_still_gives_the_motion(tmp_path):
    fixes = [fix_at(n * 10**9, 10 * (n - 6 * (n > 3)), 0) for n in (0, 1, 2, 3, 9, 10, 11, 12)]
    video = film(tmp_path / "a.mp4", numbered(121))
    assert open_drive(video, gps=gpx(tmp_path / "a.gpx", fixes), gps_offset=0).has_motion


def test_one_fix_within_a_drive_places_nothing(clip, tmp_path, caplog):
    drive = open_drive(clip, gps=saved(tmp_path / "a.csv", "time,lat,lon\n0,49,8\n1000,49.01,8"))
    assert (drive.has_motion, of_kind(drive, Fix)) == (False, [])
    assert "are its times in seconds?" in caplog.text


def test_poses_can_come_through_a_pipe(clip):
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as stream:
        stream.write("t x y z qw qx qy qz\n" + "".join(f"{n} {n} 0 0 1 0 0 0\n" for n in range(5)))
    with os.fdopen(reader):
        poses = of_kind(open_drive(clip, poses=f"/dev/fd/{reader}"), Odometry)
    assert poses[-1].pose[:3] == pytest.approx((4, 0, 0))


def test_a_calibration_gives_the_raw_lens_unless_told_otherwise(clip, tmp_path):
    path = saved(tmp_path / "ost.yaml", YAML)
    fisheye = Camera(1920, 1080, 900.5, 901, 950, 530, "equidistant", (-0.03, 0.001, 0, 0))
    assert of_kind(open_drive(clip, fov=50, camera_info=path), Camera) == [fisheye]
    rectified = open_drive(clip, camera_info=path, rectified=True)
    assert of_kind(rectified, Camera) == [Camera(1920, 1080, 700, 700, 960, 540)]


@pytest.mark.parametrize(
    ("option", "name", "text", "message"),
    [
        ("poses", "p.txt", "0 1 2", r"p\.txt:1: has 3 values"),
        ("poses", "p.txt", "0 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 0", r"p\.txt:2: .* quaternion"),
        ("poses", "p.txt", "1 " * 12, r"p\.txt:1: not a rotation"),
        ("poses", "p.txt", "", "holds no numbers"),
        ("gps", "a.gpx", "<gpx", "not valid GPX"),
        ("gps", "a.gpx", '<gpx><rte><rtept lat="1" lon="1"/></rte></gpx>', "with times"),
        ("gps", "a.csv", "lat,lon\n49,8", "frame or time"),
        ("gps", "a.csv", "frame,lat,lon\n900,49,8\n901,49,8", "covers none"),
        ("gps", "a.csv", "time,lat,lon\n01/02/2024 10:00,49,8", r"a\.csv:2: .* is not a time"),
        ("gps", "a.csv", "time,lat,lon\n45443.5,49,8\n45443.50004,49.0001,8", "must be in seconds"),
        ("camera_info", "c.yaml", "a: [", r"c\.yaml:1: not the YAML"),
        ("camera_info", "c.yaml", "fx: 3", "has no image_width"),
        ("camera_info", "c.yaml", YAML.replace("900.5", "900,5"), "must hold 9 numbers"),
        ("camera_info", "c.yaml", YAML.replace("equidistant", "omni"), "'omni' is not supported"),
    ],
)
def test_a_bad_file_is_named(clip, tmp_path, option, name, text, message):
    with pytest.raises(FptvError, match=message):
        open_drive(clip, **{option: saved(tmp_path / name, text)})


def test_one_drives_poses_are_refused_for_several(good, video, capsys):
    options = "--camera-fov", FOV, "--poses", good.folder / "poses.txt"
    assert (
        "a folder with a file named after each" in fptv(capsys, "replay", video, video, *options)[2]
    )


def test_a_video_becomes_a_bag_of_jpeg_frames_with_its_track(good, video, track, tmp_path, capsys):
    assert fptv(capsys, "bag", video, tmp_path / "bag", "--camera-fov", FOV, "--gps", track)[0] == 0
    bag = open_drive(tmp_path / "bag")
    assert {"image/compressed", "camera_info", "odometry", "fix"} <= set(bag.inputs)
    assert labels(good.replay(bag)) == LABELS


def test_a_bag_cannot_announce_junctions_with_no_poses(good, video, tmp_path, capsys):
    options = "--camera-fov", FOV, "--junctions", good.junctions
    assert "give --poses or --gps" in fptv(capsys, "bag", video, tmp_path / "bag", *options)[2]


def test_a_video_is_evaluated_plain_and_mirrored(good, video, capsys):
    options = "--camera-fov", FOV, "--poses", good.folder / "poses.txt"
    _, output, _ = fptv(capsys, "evaluate", video, *options, "--junctions", good.junctions)
    assert "4/4" in output
