"""The commands, on drives whose motion comes from the camera."""

import json

import cv2
import numpy as np
import pytest

from filming import FOV, film
from fptv_ros import Odometry, open_drive
from fptv_ros.offline.evaluation.motion import Errors
from fptv_ros.offline.evaluation.spoilers import Spoiler, SpoiltDrive
from fptv_ros.offline.survey import Survey
from fptv_ros.offline.writers.bag import write_drive
from support import LABELS, fptv, labels


def test_a_video_needs_only_its_field_of_view(good, video, tmp_path, capsys, caplog):
    report = tmp_path / "report.html"
    given = "--camera-fov", FOV, "--junctions", good.junctions, "--report", report, "--json"
    status, output, errors = fptv(capsys, "replay", video, *given)
    lines = [json.loads(line) for line in output.splitlines()]
    assert status == 0
    assert [line["class"] for line in lines if line["stage"] == "final"] == LABELS
    assert "assumed height" in errors + caplog.text
    assert LABELS[0] in report.read_text()


def test_a_video_of_noise_fails(tmp_path, capsys):
    noise = np.random.default_rng(0).integers(0, 255, (40, 56, 160, 3), np.uint8)
    path = film(tmp_path / "noise.mp4", [cv2.resize(image, (640, 224)) for image in noise])
    status, output, errors = fptv(capsys, "replay", path, "--camera-fov", FOV, "--json")
    assert (status, output) == (1, "")
    assert "no road passing by" in errors


def test_a_bag_with_only_a_camera(good, tmp_path):
    write_drive(tmp_path / "bag", good.changed(Odometry, lambda _: None), 1.65)
    assert open_drive(tmp_path / "bag").motion == "camera"
    assert labels(good.replay(tmp_path / "bag")) == LABELS


def test_calibration_gives_the_angles_but_no_height(good, capsys):
    status, output, _ = fptv(capsys, "calibrate", good.bag, "--motion", "camera", "--json")
    values = json.loads(output)
    assert (status, values.pop("height")) == (0, None)
    assert values == pytest.approx({"pitch": 0, "yaw": 0, "roll": 0}, abs=1.5)


def test_the_motion_suite(good, video, capsys):
    options = "--suite", "motion", "--json", "--camera-height", 1.65
    status, output, _ = fptv(capsys, "evaluate", good.folder, *options)
    (table,) = map(json.loads, output.splitlines())
    row = dict(zip(table["header"], table["rows"][0], strict=True))
    assert (status, row["stretches"]) == (0, 1)
    assert float(row["distance, median"].rstrip("%")) < 5
    status, _, errors = fptv(capsys, "evaluate", video, "--camera-fov", FOV, *options)
    assert status == 1
    assert "--poses" in errors


def test_errors_are_measured_by_stretch_and_by_turn(good):
    def spoil(pose):
        return pose._replace(x=1.2 * pose.x, y=1.2 * pose.y, yaw=0.9 * pose.yaw)

    errors = Errors(good.survey, Survey(SpoiltDrive(open_drive(good.folder), Spoiler(pose=spoil))))
    assert errors.distances == pytest.approx([0.2], abs=0.01)
    turned = np.degrees(np.ptp(good.survey.headings))
    assert np.abs(errors.headings).max() == pytest.approx(0.1 * turned, rel=0.3)
