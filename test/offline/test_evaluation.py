import json
import shutil
from dataclasses import replace

import cv2
import pytest

from fptv_ros import CameraSettings, Exits, Frame, open_drive
from fptv_ros.camera.lens import Camera
from fptv_ros.camera.mount import Mount
from fptv_ros.offline.evaluation import faults
from fptv_ros.offline.evaluation.cases import classify, start
from fptv_ros.offline.evaluation.dataset import SPLITS, drives_in, load_labelled, split_places
from fptv_ros.offline.evaluation.detection import Matches
from fptv_ros.offline.evaluation.horizon import HorizonScore, Miss, watch
from fptv_ros.offline.evaluation.metrics import (
    calibration_error,
    early_answer,
    final_answer,
    wilson,
)
from fptv_ros.offline.evaluation.spoilers import SPOILERS
from fptv_ros.offline.evaluation.variants import PoselessDrive, ReprojectedDrive
from fptv_ros.offline.sim.drive import CAMERA
from support import TRUTH, finals, fptv


def test_wilson_intervals_match_published_values():
    assert wilson(0.5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert wilson(1.0, 20) == pytest.approx((0.8389, 1.0), abs=1e-4)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy(good):
    result = replace(good.results[0], scores=(0.75, 0.25, 0, 0, 0, 0, 0))
    assert calibration_error([(Exits.LEFT, result)] * 3 + [(Exits.RIGHT, result)]) == 0
    assert calibration_error([(Exits.RIGHT, result)]) == 0.75


def test_splits_are_disjoint_seeded_and_5_2_3():
    places = set(map(str, range(20)))
    splits = [split_places(places, seed) for seed in range(SPLITS)]
    for parts in splits:
        assert list(map(len, parts)) == [10, 4, 6]
        assert set.union(*parts) == places
    assert splits[0] == split_places(places, 0) != splits[1]


def test_mirror_twins_and_revisits_share_a_place(good, tmp_path):
    first, second = good.frames
    for name, rows in (
        ("a", f"osm-7,{first},left\nnear,{first + 3},left\nfar,{second},left"),
        ("b", f"osm-7#2,{second},left"),
    ):
        shutil.copytree(good.folder, tmp_path / name)
        (tmp_path / f"{name}.csv").write_text(f"id,frame,class\n{rows}")
    a, mirror, b, _ = load_labelled([open_drive(tmp_path / name) for name in "ab"], tmp_path)
    assert (
        a.places["osm-7"]
        == a.places["near"]
        == mirror.places["osm-7"]
        == b.places["osm-7#2"]
        != a.places["far"]
    )
    assert mirror.scored[0].exits == Exits.RIGHT


def test_a_second_detection_at_one_junction_is_a_false_alarm(good):
    first = finals(good.results)[0]
    matches = Matches()
    again = replace(first, junction="again", frame=first.frame + 2)
    matches.add(load_labelled([open_drive(good.folder)], good.junctions)[0], [again, first], 10)
    assert [(case.truth, case.final) for case in matches.cases] == [
        (TRUTH[0], first),
        (TRUTH[1], None),
    ]
    assert matches.false_alarms == [again]


@pytest.mark.parametrize(
    ("suite", "row", "figure"),
    [
        ("places", -1, "(4/4)"),
        ("detector", 0, "(2/2)"),
        ("horizon", 0, "4 of 4"),
        ("fnet", 1, "straight 1.00"),
        ("windows", 0, "(4/4)"),
        ("cameras", 1, "(2/2)"),
    ],
)
def test_each_suite_scores_the_good_drive(good, capsys, suite, row, figure):
    _, output, _ = fptv(
        capsys, "evaluate", good.folder, "--junctions", good.junctions, "--suite", suite, "--json"
    )
    assert figure in " ".join(map(str, json.loads(output.splitlines()[0])["rows"][row]))


def test_the_faults_suite_tells_a_harmless_fault_from_a_blinding_one(good, capsys, monkeypatch):
    monkeypatch.setattr(faults, "SPOILERS", {n: SPOILERS[n] for n in ("roll 5 deg", "lens cap")})
    arguments = [good.folder, "--junctions", good.junctions, "--suite", "faults", "--json"]
    rolled, (*capped, blind, cause) = json.loads(fptv(capsys, "evaluate", *arguments)[1])["rows"]
    assert rolled == ["roll 5 deg", 2, 0, 0, 0, "2/2", 0, 0, "0%", ""]
    assert (capped, cause) == (["lens cap", 0, 0, 0, 2, "0/2", 0, 0], "no scene")
    assert int(blind.rstrip("%")) >= 98  # all but the road after the last sample


def test_the_simulated_horizon_is_scored_against_true_bearings(capsys):
    arguments = ["--suite", "simulated-horizon", "--passages", 7, "--json"]
    rows = json.loads(fptv(capsys, "evaluate", *arguments)[1])["rows"]
    assert rows[0][-1] == "4 of 4"
    (bearings,) = (row for row in rows if row[0].endswith(", deg"))
    assert float(bearings[-1].split()[0]) < 20


def test_the_simulated_suite_covers_every_class(capsys):
    _, output, _ = fptv(capsys, "evaluate", "--suite", "simulated", "--passages", 7, "--json")
    confusion = json.loads(output.splitlines()[-2])["rows"]
    assert [sum(row[1:]) for row in confusion] == [1] * 7
    assert sum(row[index + 1] for index, row in enumerate(confusion)) >= 6


def test_the_shipped_model_keeps_its_accuracy_on_real_places(data, pipeline):
    drives = load_labelled(list(map(open_drive, drives_in(data))), data / "junctions")
    cases = classify(pipeline, drives)
    assert (len(cases), len({case.place for case in cases})) == (46, 23)
    assert sum(final_answer(case) == case.truth for case in cases) >= 0.84 * 46
    assert sum(early_answer(case) == case.truth for case in cases) >= 0.70 * 46


def test_a_set_yaw_is_mirrored_with_the_drive(good):
    pipeline = good.pipeline.varied(camera=CameraSettings(yaw=12, y=0.5))
    plain, mirror = (
        start(pipeline, item, None)
        for item in load_labelled([open_drive(good.folder)], good.junctions)
    )
    assert plain.sampler.calibration.mount.yaw == -mirror.sampler.calibration.mount.yaw > 0


def test_a_junction_past_the_end_of_a_drive_is_not_counted_as_false(good):
    (item, _), score = load_labelled([open_drive(good.folder)], good.junctions), HorizonScore()
    horizons = watch(good.pipeline, item)
    score.add(item, [horizon for horizon in horizons if horizon.frame < good.frames[1] - 10], [])
    assert score.ranges[20].misses == {Miss.FALSE: 1, Miss.PAST_THE_END: 1}


def test_a_fault_that_moves_the_poses_leaves_points_on_their_junctions(
    good, capsys, monkeypatch, tmp_path
):
    name = "all 0.3 times as large"
    monkeypatch.setattr(faults, "SPOILERS", {name: SPOILERS[name]})
    item = load_labelled([open_drive(good.folder)], good.junctions)[0]
    rows = [
        f"{e.id},{item.spots[e.id].x},{item.spots[e.id].y},{e.exits.label}" for e in item.scored
    ]
    (points := tmp_path / "points.csv").write_text("\n".join(["id,x,y,class", *rows]))
    arguments = [good.folder, "--junctions", points, "--suite", "faults", "--json"]
    assert json.loads(fptv(capsys, "evaluate", *arguments)[1])["rows"][0][:2] == [name, 2]


def test_a_drive_with_no_poses_is_surveyed_at_the_set_height(good):
    drive = PoselessDrive(open_drive(good.folder))
    low, high = (
        load_labelled([drive], good.junctions, CameraSettings(height=height))[0].survey
        for height in (1.0, 2.0)
    )
    assert high.distances[-1] == pytest.approx(2 * low.distances[-1], rel=0.02)


def test_reprojecting_undoes_the_lens_of_the_source(good):
    def picture(drive):
        return next(event for event in drive.events() if isinstance(event, Frame)).load()

    plain, narrow = open_drive(good.folder), Camera.from_fov(160, 60, 60)
    bent = ReprojectedDrive(plain, replace(CAMERA, distortion=(-0.15, 0, 0, 0)), Mount())
    direct, twice = (picture(ReprojectedDrive(each, narrow, Mount())) for each in (plain, bent))
    assert cv2.absdiff(*(cv2.blur(image, (3, 3)) for image in (direct, twice))).mean() < 1
