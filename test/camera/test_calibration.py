import math
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from fptv_ros import Camera, CameraSettings, Frame, Odometry, open_drive
from fptv_ros.camera.calibration import BadMount, State
from fptv_ros.camera.mount import Mount, Origin
from fptv_ros.offline.evaluation.spoilers import scaled
from fptv_ros.offline.replay import play
from fptv_ros.offline.sim.drive import CAMERA, SimulatedDrive
from support import LABELS, TRUTH, finals, labels

TALL = Camera.from_fov(640, 360, 82)


@cache
def drive_with(mount, camera=CAMERA):
    """The good drive through another mount, with each frame rendered once."""
    events = SimulatedDrive(11, TRUTH, camera, mount, gaps=(45, 50)).events()
    return [e._replace(load=cache(e.load)) if isinstance(e, Frame) else e for e in events]


def run(good, events, **settings):
    classifier = good.pipeline.varied(camera=CameraSettings(**settings)).classifier(good.junctions)
    return list(play(classifier, events)), classifier.sampler.calibration


@pytest.mark.parametrize(
    ("height", "pitch", "yaw", "roll"), [(0.8, 0, 0, 0), (2.6, 5, 0, 0), (1.3, -3, 6, 5)]
)
def test_the_whole_mount_is_found_with_no_setting(good, height, pitch, yaw, roll):
    events = drive_with(Mount(height, *np.radians([pitch, yaw, roll]).tolist()), TALL)
    results, calibration = run(good, events)
    mount = calibration.mount
    assert calibration.state is State.SETTLED
    assert mount.height == pytest.approx(height, rel=0.08)
    assert np.degrees([mount.pitch, mount.yaw, mount.roll]) == pytest.approx(
        [pitch, yaw, roll], abs=1
    )
    assert labels(results) == LABELS


@pytest.mark.parametrize("setting", [{"height": 2.6}, {"pitch": 5}, {"yaw": -9}, {"roll": 9}])
def test_a_set_value_that_the_images_contradict_gives_no_answer(good, setting):
    results, calibration = run(good, good.events, **setting)
    assert calibration.state is State.FAILED
    assert labels(results) == ["unknown"] * 2
    assert f"camera.{next(iter(setting))} is set to" in results[-1].reason


def test_a_right_set_value_is_kept_and_confirmed(good):
    results, calibration = run(good, good.events, height=1.6, pitch=0.0)
    assert (calibration.state, calibration.mount.height) == (State.SETTLED, 1.6)
    assert labels(results) == LABELS


def test_a_height_from_tf_gives_way_in_silence_and_a_wrong_angle_with_a_notice(good):
    results, calibration = run(good, [Mount(0.9, math.radians(4), x=0.1), *good.events])
    assert calibration.mount.height == pytest.approx(1.65, rel=0.08)
    assert (calibration.origins["height"], calibration.origins["x"]) == (
        Origin.ESTIMATED,
        Origin.TF,
    )
    assert [(n.cause, n.details[0]) for n in calibration.notices] == [
        (BadMount.TF_CONTRADICTED, "pitch")
    ]
    assert labels(results) == LABELS


@pytest.mark.parametrize("scale", [2.24, 0.6])
def test_odometry_in_other_units_is_noticed_by_tf_s_height(good, scale):
    events = good.changed(Odometry, lambda sample: sample._replace(pose=scaled(scale)(sample.pose)))
    _, calibration = run(good, [Mount(1.65, x=0.1), *events])
    assert [notice.cause for notice in calibration.notices] == [BadMount.TF_HEIGHT]


def test_a_knock_is_noticed_and_followed(good):
    knocked, when = drive_with(Mount(pitch=math.radians(4))), 2 * (good.frames[0] + 3)
    results, calibration = run(good, [*good.events[:when], *knocked[when:]])
    assert [notice.cause for notice in calibration.notices] == [BadMount.KNOCKED]
    assert math.degrees(calibration.mount.pitch) == pytest.approx(4, abs=0.5)
    assert finals(results)[1].label == LABELS[1]


@pytest.mark.parametrize("finish", ["matt", "white", "glossy"])
def test_a_bonnet_is_found_and_left_out(good, finish):
    rows, columns = np.ogrid[: CAMERA.height, : CAMERA.width]
    edge = 0.78 + 0.15 * (2 * columns / CAMERA.width - 1) ** 2
    covered = (rows > edge * CAMERA.height)[..., None]

    def paint(image):
        glossy = cv2.blur(image[::-1], (9, 5)) // 2
        return np.where(covered, {"matt": 50, "white": 220}.get(finish, glossy), image)

    classifier = good.pipeline.classifier()
    events = good.changed(Frame, lambda f: f._replace(load=lambda: paint(f.load())))
    assert labels(play(classifier, events)) == LABELS
    clear = np.array(classifier.sampler.inspector.mount.clear)
    assert clear == pytest.approx(edge[0, 10::20] - 0.03, abs=0.04)


def test_an_open_view_has_no_bonnet(good):
    classifier = good.pipeline.classifier(good.junctions)
    list(play(classifier, good.events))
    assert set(classifier.sampler.inspector.mount.clear) == {1.0}


@pytest.mark.parametrize(
    ("folder", "scale", "height"),
    [
        ("kitti_odometry/sequences/09", 1, 1.65),
        ("kitti_odometry/sequences/03", 0.5 / 1.65, 0.5),
        ("kitti_odometry/sequences/00", 2.5 / 1.65, 2.5),
        ("other_cars/nuscenes-0061/sequences/00", 1, 1.51),
    ],
)
def test_real_heights_are_found_within_60_m(data, pipeline, folder, scale, height):
    classifier = pipeline.classifier(source="topic")
    for event in open_drive(data / folder).events():
        if isinstance(event, Odometry):
            pose = event.pose._replace(x=event.pose.x * scale, y=event.pose.y * scale)
            classifier.push(event._replace(pose=pose))
        elif classifier.route.now.distance < 60:
            classifier.push(event)
    assert classifier.sampler.calibration.mount.height == pytest.approx(height, rel=0.08)
    assert classifier.sampler.inspector.trust.fault is None


def test_a_lens_that_was_never_calibrated_is_named(good):
    events = good.changed(Camera, lambda camera: replace(camera, fx=1.0, fy=1.0))
    assert "focal length of 1 pixels" in good.play(events)[0].reason


@pytest.mark.parametrize("by_file", [True, False])
def test_a_small_robot_on_narrow_paths_gets_a_cars_results_at_its_own_scale(good, by_file):
    scale, horizons = 0.3, []
    events = good.changed(
        Odometry, lambda o: o._replace(pose=o.pose._replace(x=o.pose.x * scale, y=o.pose.y * scale))
    )
    junctions = good.junctions if by_file else None
    classifier = good.pipeline.classifier(junctions)
    classifier.on_horizon(horizons.append)
    results = finals(play(classifier, events))
    assert labels(results) == LABELS
    for small, large in zip(
        results, finals(good.pipeline.replay(good.folder, junctions)), strict=True
    ):
        assert np.divide(small.centre[:2], scale) == pytest.approx(large.centre[:2], abs=4)
    assert horizons[-1].ground_map.cell == pytest.approx(0.6 * scale, rel=0.1)


def test_a_low_camera_on_streets_keeps_their_scale(good):
    classifier = good.pipeline.classifier(good.junctions)
    units = [(classifier.push(e), classifier.route.unit)[1] for e in drive_with(Mount(0.5), TALL)]
    assert classifier.sampler.calibration.mount.height == pytest.approx(0.5, rel=0.08)
    assert set(units) == {1.0}
