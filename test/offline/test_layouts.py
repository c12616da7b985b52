"""Bags in other people's layouts give what the folder gives."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from fptv_ros import Announcement, FptvError, open_drive
from fptv_ros.camera.mount import Mount
from fptv_ros.common.events import SECOND, Finding, Fix
from fptv_ros.common.rigid import OPTICAL, Rigid
from fptv_ros.offline.replay import play
from fptv_ros.offline.survey import Survey
from recording import Messages, kitti2bag_raw, record
from support import LABELS, assert_same, finals, fptv, labels

M = Messages()
LEFT = "/kitti/left/image_raw/compressed"
NO_K = {"k": np.zeros(9), "distortion_model": "", "d": np.zeros(0)}


@pytest.fixture
def bag(good, tmp_path):
    """Records the good drive's camera, with whatever `motion(step)` adds or replaces."""

    def write(motion, name="a", kind="sqlite3", **timing):
        def layout(step):
            camera = {"/cam/camera_info": M.info(step, good.events[0]), "/cam/image": M.jpeg(step)}
            return {**camera, **motion(step)}

        return record(tmp_path / name, good.steps, layout, kind, **timing)

    return write


def odom(step):
    return {"/odom": M.odometry(step)}


def source_of(drive):
    """Return every source of motion that was taken, in order."""
    findings = (event for event in drive.events() if isinstance(event, Finding))
    names = (f.account.details[0] for f in findings if f.subject == "motion source")
    return list(dict.fromkeys(names))


def jumping_map(step):
    correction = Rigid.from_angles((step.frame.number // 7 * 9.0, 3.0, 0.0), step.frame.number // 7)
    wheel = Rigid.from_angles((1.0, 1.0, 0.3), 0, step.frame.number)
    return {
        "/tf": M.tf(
            step,
            ("/map", "/odom", correction),
            ("/odom", "/base_footprint", step.place),
            ("/base_footprint", "/wheel", wheel),
        )
    }


def lidar_odometry(step):
    lidar = Rigid.from_angles((1.0, 0.2, 1.9), 1.57, 0.1)
    return {
        "/tf_static": M.tf(step, ("base_link", "lidar", lidar)),
        "/odom": M.odometry(step, step.place @ lidar, ("odom", "lidar")),
    }


EXACT = {
    "tf": ("tf", lambda s: {"/tf": M.tf(s, ("world", "imu", s.place))}),
    "tf under a map that jumps": ("tf", jumping_map),
    "tf in optical axes": ("tf", lambda s: {"/tf": M.tf(s, ("world", "camera_left", s.optical))}),
    "odometry in optical axes": ("odometry", lambda s: {"/o": M.odometry(s, s.optical)}),
    "an optical frame in a z-up world": (
        "odometry",
        lambda s: {"/o": M.odometry(s, s.place @ OPTICAL, ("odom", "camera"))},
    ),
    "odometry of a turned lidar": ("odometry", lidar_odometry),
    "pose": ("pose", lambda s: {"/pose": M.pose_stamped(s), "/goal_pose": M.pose_stamped(s)}),
    "everything": (
        "odometry",
        lambda s: {"/fix": M.fix(s), "/v": M.twist(s), **jumping_map(s), **odom(s)},
    ),
    "zero odometry stamps": ("odometry", lambda s: {"/odom": M.unstamped(M.odometry(s))}),
    "zero image stamps": ("odometry", lambda s: {**odom(s), "/cam/image": M.unstamped(M.jpeg(s))}),
    "two IMUs that are not needed": (
        "odometry",
        lambda s: {**odom(s), "/a": M.imu(s), "/b": M.imu(s)},
    ),
}
RECKONED = {
    "twist": ("twist", lambda s: {"/vel": M.twist(s), "/cmd_vel": M.twist(s, turns=False)}),
    "speed and a gyro": ("twist", lambda s: {"/v": M.twist(s, turns=False), "/imu": M.imu(s)}),
    "a pose that never moves": ("odometry", lambda s: {"/odom": M.odometry(s, Rigid())}),
    "a pose of zeros": (
        "odometry",
        lambda s: {"/odom": M.odometry(s, Rigid(quaternion=(0, 0, 0, 0)))},
    ),
    "gps": ("gps", lambda s: {"/fix": M.fix(s)}),
    "gps and an orientation": ("gps", lambda s: {"/fix": M.fix(s), "/i": M.imu(s, rates=False)}),
    "a pose with no orientation": (
        "odometry",
        lambda s: {"/odom": M.odometry(s, Rigid.from_angles(s.place.position, 2.0))},
    ),
}


@pytest.mark.parametrize("layout", EXACT)
def test_poses_in_any_form_give_the_same_scores(good, bag, layout):
    source, motion = EXACT[layout]
    drive = open_drive(bag(motion))
    assert_same(good.replay(drive), good.results)
    assert source_of(drive) == [source]


@pytest.mark.parametrize("layout", RECKONED)
def test_reckoned_motion_gives_the_same_classes(good, bag, layout):
    source, motion = RECKONED[layout]
    drive = open_drive(bag(motion))
    assert labels(good.replay(drive)) == LABELS
    assert source_of(drive) == [source]
    assert Survey(drive).distances[-1] == pytest.approx(good.survey.distances[-1], rel=0.03)


@pytest.mark.parametrize("motion", ["odometry", "tf", "pose", "twist", "gps"])
def test_a_chosen_source_is_used_whatever_else_is_there(bag, motion):
    path = bag(lambda s: {"/f": M.fix(s), "/p": M.pose_stamped(s), **jumping_map(s), **odom(s)})
    assert source_of(open_drive(path, motion=motion)) == [motion]


def test_kitti2bags_raw_layout(good, tmp_path, capsys):
    path = record(tmp_path / "a.bag", good.steps, kitti2bag_raw(M, good.events[0]), "ros1")
    drive = open_drive(path, LEFT)
    assert labels(good.replay(drive)) == LABELS
    assert next(e for e in drive.events() if type(e) is type(good.events[0])) == good.events[0]
    assert fptv(capsys, "bag", path, tmp_path / "b", "--camera", LEFT)[0] == 0
    assert_same(good.replay(tmp_path / "b"), good.results)


def test_kitti2bags_odometry_layout(good, tmp_path):
    def layout(step):
        return {
            "/tf": M.tf(step, ("world", "camera_left", step.optical)),
            "gray/image_rect": M.image(step.stamp, step.frame.load()[..., 0], "camera_gray_left"),
            "gray/camera_info": M.info(step, good.events[0], "camera_gray_left", **NO_K),
        }

    path = record(tmp_path / "a.bag", good.steps, layout, "ros1")
    assert labels(good.replay(open_drive(path, "gray/image_rect"))) == LABELS


def test_no_stamps_no_image_size_and_a_position_in_other_axes_than_its_orientation(good, bag):
    def layout(step):
        right, down, forward = step.optical.position
        place = Rigid((-right, -forward, -down), step.optical.quaternion)
        messages = {
            "/cam/camera_info": M.info(step, good.events[0], width=0, height=0, **NO_K),
            "/cam/image": M.jpeg(step),
            "/odom": M.odometry(step, place, ("map", "odom")),
        }
        return {topic: M.unstamped(message) for topic, message in messages.items()}

    assert labels(good.replay(bag(layout))) == LABELS


@pytest.mark.parametrize(("across", "down", "is_k_binned"), [(1, 2, False), (2, 2, True)])
def test_binned_images(good, bag, across, down, is_k_binned):
    whole = good.events[0]
    size = whole.width // across, whole.height // down

    def layout(step):
        sizes = {"width": whole.width, "height": whole.height}
        camera = whole.resized(*size) if is_k_binned else whole
        return {
            "/cam/camera_info": M.info(step, camera, binning_x=across, binning_y=down, **sizes),
            "/cam/image": M.image(step.stamp, cv2.resize(step.frame.load(), size), "camera"),
            **odom(step),
        }

    assert labels(good.replay(bag(layout))) == LABELS


def test_the_command_says_what_it_found_and_takes_the_override(good, bag, capsys, caplog):
    wrong = replace(good.events[0], fx=900.0).matrix.ravel()
    mount = M.mount(0, "base_link", Mount(1.65, x=0.25))
    mount.transforms[0].child_frame_id = "camera"
    info = {"k": wrong}
    path = bag(
        lambda s: {
            "/tf_static": mount,
            "/cam/camera_info": M.info(s, good.events[0], **info),
            "/v": M.twist(s),
        }
    )
    status, output, _ = fptv(capsys, "replay", path, "--camera-rectified", "--json")
    results = [json.loads(line) for line in output.splitlines()]
    assert (status, [r["class"] for r in results if r["stage"] == "final"]) == (0, LABELS)
    for fact in ("motion source: twist", "calibration: P, as set", "x 0.25 m (from TF)"):
        assert fact in caplog.text


def test_a_junction_announced_in_the_map_frame(good, bag):
    to_map = Rigid.from_angles((500.0, -40.0, 3.0), 2.0)
    centres = [result.centre for result in finals(good.results)]

    def layout(step):
        messages = {**odom(step), "/tf": M.tf(step, ("map", "odom", to_map))}
        if centre := {1: centres[0], good.frames[0] + 15: centres[1]}.get(step.frame.number):
            point = M.xyz("Point", *to_map.apply((centre.x, centre.y, 0.0)))
            header = M.header(step.stamp, "map")
            messages["/junction"] = M.new("geometry_msgs/PointStamped", header=header, point=point)
        return messages

    results = finals(good.pipeline.replay(bag(layout)))
    assert [(r.junction, r.label) for r in results] == list(
        zip(("announced-1", "announced-2"), LABELS, strict=True)
    )
    assert all(r.centre.gap(c) < 1e-6 for r, c in zip(results, centres, strict=True))


@pytest.mark.parametrize(
    ("option", "motion"),
    [
        ("odometry", lambda s: {"/a": M.odometry(s), "/b": M.odometry(s), **jumping_map(s)}),
        ("pose", lambda s: {"/a": M.pose_stamped(s), "/b": M.pose_stamped(s), "/f": M.fix(s)}),
        ("twist", lambda s: {"/a": M.twist(s), "/b": M.twist(s)}),
        ("imu", lambda s: {"/a": M.imu(s), "/b": M.imu(s), "/v": M.twist(s)}),
        ("fix", lambda s: {"/a": M.fix(s), "/b": M.fix(s)}),
    ],
)
def test_two_topics_of_a_kind_are_listed_ready_to_paste(bag, capsys, tmp_path, option, motion):
    path = bag(motion)
    status, _, error = fptv(capsys, "replay", path)
    assert (status, error.partition("choose ")[2]) == (1, f"--{option} /a or --{option} /b\n")
    assert fptv(capsys, "replay", path, *error.split()[-2:])[0] == 0


def test_of_two_gps_topics_beside_odometry_neither_is_guessed(bag, caplog):
    path = bag(lambda s: {**odom(s), "/a": M.fix(s), "/b": M.fix(s)})
    assert not len(Survey(open_drive(path)).gps)
    assert "--fix /a or --fix /b" in caplog.text
    assert len(Survey(open_drive(path, fix="/b")).gps)


def test_fixes_of_zero_before_the_lock_are_dropped(good, bag):
    def layout(step):
        return {
            "/fix": M.fix(step)
            if step.frame.number >= 5
            else M.inputs(Fix(step.stamp, 0, 0))["fix"]
        }

    survey = Survey(open_drive(bag(layout)))
    assert len(survey.gps) == len(good.steps) - 5
    assert survey.distances[-1] == pytest.approx(good.survey.distances[-1], abs=8)


def test_a_refusal_names_what_the_bag_has(bag):
    path = bag(lambda s: {"/imu": M.imu(s), "/tf": M.tf(s, ("base_link", "wheel", Rigid()))})
    with pytest.raises(FptvError, match=r"no odometry.*TwistStamped.*/imu \(sensor_msgs/msg/Imu\)"):
        open_drive(path, motion="twist")
    assert open_drive(path).motion == "camera"


def black(step):
    return M.image(step.stamp, np.zeros((224, 640), np.uint8))


@pytest.mark.parametrize("with_junctions", [False, True])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: {"/cam/image": M.jpeg(s._replace(stamp=s.stamp + 3600 * SECOND))}, "+3600.0 s"),
        (lambda s: {"/cam/image": black(s)}, "black"),
        (
            lambda s: {"/odom": M.odometry(s._replace(linear=(0, 0, 0)), Rigid())},
            "says that it stands",
        ),
    ],
    ids=["two clocks", "a black camera", "no motion"],
)
def test_a_run_that_saw_nothing_says_why_and_fails(
    good, bag, capsys, change, cause, with_junctions
):
    path = bag(lambda step: {**odom(step), **change(step)})
    status, _, error = fptv(
        capsys, "replay", path, *["--junctions", good.junctions] * with_junctions
    )
    assert status == 1
    assert cause in error
    with pytest.raises(FptvError):
        list(good.pipeline.replay(path))


def test_a_speed_with_no_rate_of_turn_is_reported(bag, capsys, caplog):
    fptv(capsys, "replay", bag(lambda s: {"/v": M.twist(s, turns=False)}))
    assert "rate of turn is always zero" in caplog.text


DELAYS = {
    "a slow camera": lambda topic, _: 1.5 * topic.startswith("/cam"),
    "odometry merged in later": lambda topic, _: 3600 * (topic == "/odom"),
    "odometry in bursts": lambda topic, step: (
        (topic == "/odom") * (5 - step.frame.number % 50 / 10)
    ),
}


@pytest.mark.parametrize(("delay", "kind"), zip(DELAYS, ("ros1", "mcap", "sqlite3"), strict=True))
def test_topics_that_were_recorded_late_go_by_their_stamps(good, bag, delay, kind):
    path = bag(odom, "a.bag" if kind == "ros1" else "a", kind, delay=DELAYS[delay])
    assert_same(good.replay(path), good.results)


def test_damage_to_a_bag_that_goes_by_its_stamps_comes_last(good, bag):
    path = bag(odom, delay=DELAYS["a slow camera"])
    metadata = path / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("  - a.db3\n", "  - a.db3\n  - b.db3\n"))
    results = []
    with pytest.raises(FptvError, match=r"b\.db3 is missing"):
        results.extend(good.pipeline.replay(path, good.junctions))
    assert_same(results, good.results)


def test_one_late_camera_info_serves_from_the_start(good, tmp_path):
    def layout(step):
        last = {"/cam/camera_info": M.info(step, good.events[0])} if step is good.steps[-1] else {}
        return {"/cam/image": M.jpeg(step), **odom(step), **last}

    assert_same(good.replay(record(tmp_path / "a", good.steps, layout)), good.results)


@pytest.mark.parametrize(("status", "is_used"), [(0, True), (-1, False), (-2, True)])
def test_a_fix_whose_status_was_never_set_is_used(bag, status, is_used):
    def motion(step):
        fix = M.fix(step)
        return {**odom(step), "/fix": replace(fix, status=replace(fix.status, status=status))}

    assert any(isinstance(event, Fix) for event in open_drive(bag(motion)).events()) == is_used


def test_gps_that_never_locks_is_named(bag):
    def motion(step):
        fix = M.fix(step)
        return {"/fix": replace(fix, status=replace(fix.status, status=-1))}

    with pytest.raises(FptvError, match="the GPS had no fix"):
        open_drive(bag(motion))


def test_compressed_depth_is_no_second_camera(bag):
    path = bag(lambda step: {**odom(step), "/depth/image/compressedDepth": M.jpeg(step)})
    assert open_drive(path).inputs["image/compressed"] == "/cam/image"


@pytest.mark.parametrize(
    ("place", "names"),
    [
        (lambda step: step.place, ("world", "camera")),
        (lambda step: step.place @ OPTICAL, ("world", "camera_flu")),
        (lambda step: step.optical, ("world_flu", "camera_flu")),
    ],
)
def test_an_optical_frame_is_not_named_for_points_that_have_x_forward(good, bag, place, names):
    x, y = finals(good.results)[0].centre[:2]

    def motion(step):
        point = Announcement(step.stamp, *((-y, 0, x) if names[0] != "world" else (x, y, 0))[:2])
        message = M.inputs(point._replace(frame_id="world"))["junction"]
        message.point.z = x * (names[0] != "world")
        return {"/o": M.odometry(step, place(step), ("world", "camera")), "/junction": message}

    classifier = good.pipeline.classifier()
    (final,) = finals(play(classifier, open_drive(bag(motion)).events()))[:1]
    assert classifier.frame_ids == names
    assert (final.junction, final.label) == ("announced-1", LABELS[0])


def announced(good, step, frame, point, stamp=None):
    """Announce the first junction from 25 frames before it. `point` takes the metres to it."""
    if step.frame.number != good.frames[0] - 25:
        return {}
    ahead = np.hypot(*np.subtract(finals(good.results)[0].centre[:2], step.place.position[:2]))
    heard = Announcement(step.stamp if stamp is None else stamp, 0, 0, frame)
    message = M.inputs(heard)["junction"]
    return {"/junction": replace(message, point=M.xyz("Point", *point(ahead)))}


def assert_at_the_first_junction(good, path):
    (final,) = finals(good.pipeline.replay(path))
    assert (final.junction, final.label) == ("announced-1", LABELS[0])
    assert final.frame == pytest.approx(good.frames[0], abs=3)


@pytest.mark.parametrize(
    ("child", "frame", "point"),
    [
        ("", "base_link", lambda ahead: (ahead, 0, 0)),
        ("camera", "camera", lambda ahead: (0, 0, ahead)),
        ("camera", "camera_flu", lambda ahead: (ahead, 0, 0)),
    ],
)
def test_a_junction_is_announced_from_a_vehicle_with_optical_poses(good, bag, child, frame, point):
    def motion(step):
        pose = M.odometry(step, step.optical, ("world", child))
        return {"/o": pose, **announced(good, step, frame, point)}

    assert_at_the_first_junction(good, bag(motion))


def test_wild_and_zero_stamps_keep_their_turn_in_a_bag_that_goes_by_stamps(good, bag):
    def motion(step):
        wild = step._replace(stamp=step.stamp + 3600 * SECOND * (step.frame.number == 9))
        return {**odom(wild), **announced(good, step, "base_link", lambda m: (m, 0, 0), stamp=0)}

    assert_at_the_first_junction(good, bag(motion, delay=DELAYS["a slow camera"]))
